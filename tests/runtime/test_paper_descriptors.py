import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harec_edge._core import Descriptor
from support import paper_references as plain

FRAME = np.zeros((16, 16), np.uint8)
BOX = (0, 0, 16, 16)
ONE_PIXEL = np.full((1, 1), 255, np.uint8)


def shape_of(name, mask):
    return Descriptor(name).describe(FRAME, BOX, mask, 0.0)


def flow_of(before, after, box, elapsed=0.04):
    descriptor = Descriptor("sector-flow")
    assert not descriptor.describe(before, box, ONE_PIXEL, 0.0).any()
    return descriptor.describe(after, box, ONE_PIXEL, elapsed)


def texture(height, width, right=0.0, down=0.0):
    y, x = np.mgrid[:height, :width] - np.array([down, right])[:, None, None]
    return (120 + 50 * np.sin(x / 4) + 50 * np.cos(y / 5 + np.sin(x / 17))).astype(np.uint8)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(1, 37), st.integers(1, 37), st.integers(0, 999), st.sampled_from(list(plain.LAYOUTS)))
def test_radial_geometry_matches_a_pixel_by_pixel_version(height, width, seed, layout):
    mask = plain.random_mask(height, width, seed)
    values = shape_of("radial", plain.LAYOUTS[layout](mask)).reshape(12, 13)
    assert np.isfinite(values).all()
    bins, centre, radius = plain.radial_bins(mask)
    for part, received in zip(bins, values, strict=True):
        if not part.any():
            assert not received.any()
            continue
        corners = plain.corner_distances(part, centre) / radius
        expected = [corners.mean(), corners.var(), part.sum() / radius**2, plain.perimeter(part) / radius]
        np.testing.assert_allclose(received[[0, 1, 2, 4]], expected, rtol=1e-5, atol=1e-6)
        assert 0 <= received[3] < 1
        assert -90 < received[5] <= 90


def test_radial_drops_regions_under_a_tenth_of_the_silhouette():
    body = np.zeros((30, 30), np.uint8)
    body[2:20, 3:8] = 1
    nine, ten = body.copy(), body.copy()
    nine[25, 10:19] = ten[25, 10:20] = 1
    np.testing.assert_array_equal(shape_of("radial", nine), shape_of("radial", body))
    assert not np.allclose(shape_of("radial", ten), shape_of("radial", body))


def test_contour_of_a_rectangle_runs_counter_clockwise_from_its_top_left():
    mask = np.zeros((40, 21), np.uint8)
    mask[3:34, 5:16] = 255
    mask[10:14, 8:11] = 0
    mask[0, 19:] = 255
    outline = [(5, y) for y in range(3, 33)] + [(x, 33) for x in range(5, 15)]
    outline += [(15, y) for y in range(33, 3, -1)] + [(x, 3) for x in range(15, 5, -1)]
    expected = plain.resampled_distances(np.array(outline))
    for layout in plain.LAYOUTS.values():
        np.testing.assert_allclose(shape_of("contour", layout(mask)), expected, atol=1e-6)


@pytest.mark.parametrize(("name", "size"), [("radial", 156), ("contour", 180)])
def test_an_empty_silhouette_gives_zeros_and_one_pixel_finite_values(name, size):
    assert shape_of(name, np.zeros((9, 7), np.uint8)).tolist() == [0] * size
    assert np.isfinite(shape_of(name, ONE_PIXEL)).all()


@pytest.mark.parametrize("layout", plain.LAYOUTS)
def test_sector_flow_matches_plain_horn_schunck(layout):
    before, after = texture(131, 143), texture(131, 143, right=0.8, down=-0.4)
    after[40:70, 30:50] = before[42:72, 31:51]
    inside = np.s_[5:125, 7:127]
    expected = plain.sector_flow(before[inside].astype(float), after[inside].astype(float))
    received = flow_of(plain.LAYOUTS[layout](before), plain.LAYOUTS[layout](after), (7, 5, 120, 120))
    np.testing.assert_allclose(received, expected, atol=1e-5)


@pytest.mark.parametrize("box", [(3, 2, 37, 91), (10.5, 0.25, 250, 171)])
def test_sector_flow_points_the_way_the_picture_moves_whatever_the_gain(box):
    before, after = texture(181, 263), texture(181, 263, right=0.5, down=-0.5)
    values = flow_of(before, after, box)
    assert values[:72].mean() > 0.02
    assert values[72:].mean() < -0.02
    assert values @ flow_of(before // 2 + 16, after // 2 + 16, box) > 0.99


def test_sector_flow_is_zero_without_movement_or_a_previous_look():
    picture = texture(50, 50)
    assert not flow_of(picture, picture, BOX).any()
    assert not flow_of(picture, texture(50, 50, right=1), BOX, elapsed=0.0).any()


def test_a_box_that_jitters_on_a_still_picture_is_no_flow():
    descriptor = Descriptor("sector-flow")
    for box in [(3, 2, 30, 40), (5, 1, 33, 38), (4, 4, 28, 41)]:
        assert not descriptor.describe(texture(50, 50), box, ONE_PIXEL, 0.04).any()
