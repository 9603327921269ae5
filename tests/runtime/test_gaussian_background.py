import numpy as np
import pytest

from harec_edge._core import Descriptor
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from support import paper_references as plain

STEP_S = 0.04


def plain_foregrounds(frames):
    mean, variance = frames[:3].mean(axis=0), frames[:3].var(axis=0)
    yield from np.zeros_like(frames[:3])
    for frame in frames[3:]:
        difference = frame - mean
        differs = np.abs(difference) > 2.5 * np.sqrt(np.maximum(variance, 36))
        rate = 1 - np.exp(-STEP_S / np.where(differs, 20, 1))
        mean = mean + rate * difference
        variance = (1 - rate) * (variance + rate * difference**2)
        yield differs.astype(np.uint8)


@pytest.mark.parametrize(
    ("height", "width", "layout"), [(17, 33, "padded"), (31, 16, "reversed"), (23, 67, "packed")]
)
def test_silhouettes_come_from_one_gaussian_a_pixel(height, width, layout):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(40, height, width)) * np.linspace(0, 9, width)
    frames = (rng.uniform(60, 130, (height, width)) + noise + 0.3 * np.arange(40)[:, None, None]).astype(
        np.uint8
    )
    for index in range(5, 40):
        frames[index, 3:14, index // 5 : index // 5 + 7] = 220

    settings = FeatureSettings((Block("radial", "latest"),), STEP_S, STEP_S, "gaussian", cropped=True)
    stream = FeatureStream(settings, None, fps=1 / STEP_S)
    compared = 0
    for frame, foreground in zip(frames, plain_foregrounds(frames), strict=True):
        features = stream.push(plain.LAYOUTS[layout](frame)).features
        if features is not None and foreground.any():
            expected = Descriptor("radial").describe(frame, (0, 0, width, height), foreground, 0.0)
            np.testing.assert_allclose(features[0], expected, atol=1e-6)
            compared += 1
    assert compared > 25
