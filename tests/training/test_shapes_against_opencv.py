import cv2
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harec_edge._core import Descriptor
from support import paper_references as plain

masks = given(
    st.integers(1, 70), st.integers(1, 70), st.integers(0, 9999), st.sampled_from(list(plain.LAYOUTS))
)
quick = settings(max_examples=100, deadline=None, derandomize=True)


def shape_of(name, mask):
    return Descriptor(name).describe(np.zeros((16, 16), np.uint8), (0, 0, 16, 16), mask, 0.0)


@quick
@masks
@example(291, 390, 1, "padded")
def test_each_bins_moments_are_opencvs(height, width, seed, layout):
    mask = plain.random_mask(height, width, seed)
    values = shape_of("radial", plain.LAYOUTS[layout](mask)).reshape(12, 13)
    bins, _, radius = plain.radial_bins(mask)
    for part, received in zip(bins, values, strict=True):
        if not part.any():
            continue
        moments = cv2.moments(part.astype(np.uint8), binaryImage=True)
        np.testing.assert_allclose(received[2], moments["m00"] / radius**2, rtol=1e-6)
        np.testing.assert_allclose(received[6:], cv2.HuMoments(moments).ravel(), rtol=1e-4, atol=1e-12)

        spread = np.array([[moments["mu20"], -moments["mu11"]], [-moments["mu11"], moments["mu02"]]])
        (minor, major), axes = np.linalg.eigh(spread / moments["m00"] + np.eye(2) / 12)
        np.testing.assert_allclose(received[3], np.sqrt(1 - minor / major), atol=1e-5)
        if major > 1.001 * minor:
            angle = np.radians(received[5])
            assert abs(axes[:, 1] @ [-np.sin(angle), np.cos(angle)]) < 1e-5


@quick
@masks
def test_the_contour_is_opencvs_outer_border(height, width, seed, layout):
    mask = plain.random_mask(height, width, seed)
    expected = np.zeros(180)
    if mask.any():
        x, y = np.array(max(plain.regions(mask), key=len)).T
        largest = np.zeros_like(mask)
        largest[y, x] = 1
        (outline,), _ = cv2.findContours(largest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        expected = plain.resampled_distances(outline[:, 0])
    np.testing.assert_allclose(shape_of("contour", plain.LAYOUTS[layout](mask)), expected, atol=1e-6)
