"""The motion grid, the trajectory and the windows against plain references."""

import numpy as np
import pytest

from harec_edge import Block, FeatureSettings, HarecError, _core, describe, describe_mask
from harec_edge.features.settings import DEFAULT_SETTINGS
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import builtin_body
from support import motion_references as plain
from support.scenes import room

NO_SILHOUETTE = np.zeros((1, 1), np.uint8)


def drifting(channels, count):
    """Views with awkward sizes and strides, each moved from the last."""
    whole = np.dstack([room(420, 330, seed) for seed in range(channels)])
    frames = [whole[300 + step : 1 + step : -1, 2 * step : 397 + 2 * step] for step in range(count)]
    return [frame[:, :, 0] if channels == 1 else frame for frame in frames]


def assert_close(received, expected):
    np.testing.assert_allclose(received, expected.ravel(), atol=3e-3 * np.abs(expected).max())


@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("box", [(50.3, 40.7, 13, 31), (101.2, 20.9, 77.7, 201.3), (0.1, 200.3, 150.7, 97.1)])
def test_the_motion_grid_agrees_with_its_reference(channels, box):
    frames = drifting(channels, 2)
    before, after = (plain.cut(frame, plain.region_around(box, frame)) for frame in frames)
    for name, expected in plain.motion_grid(before, after, 0.05).items():
        descriptor = _core.Descriptor(name)
        assert not descriptor.describe(frames[0], box, NO_SILHOUETTE, 0).any()
        assert_close(descriptor.describe(frames[1], box, NO_SILHOUETTE, 0.05), expected)


@pytest.mark.parametrize("shift", [(5, 0), (-7, 3), (2, -9), (0, 70)])
def test_a_reused_patch_equals_a_fresh_one(shift):
    frames, first = drifting(1, 3), np.array([100.3, 20.7, 60, 100])
    step = np.divide(plain.region_around(first, frames[0])[2:], (plain.WIDTH, plain.HEIGHT))
    moved = first + np.r_[step * shift * 1.0000001 + 1e-3 * np.sign(shift), 0, 0]
    reusing, fresh = _core.Descriptor("flow"), _core.Descriptor("flow")
    reusing.describe(frames[0], first, NO_SILHOUETTE, 0)
    reusing.describe(frames[1], moved, NO_SILHOUETTE, 0.1)
    fresh.describe(frames[1], moved, NO_SILHOUETTE, 0)
    received, expected = (each.describe(frames[2], moved, NO_SILHOUETTE, 0.1) for each in (reusing, fresh))
    np.testing.assert_allclose(received, expected, atol=0.02 * expected.max())


def test_descriptors_do_not_depend_on_gain():
    def grid(change):
        descriptor, box = _core.Descriptor("change"), (100, 50, 80, 160)
        return [
            descriptor.describe(change(frame), box, NO_SILHOUETTE, 0.1 * index)
            for index, frame in enumerate(drifting(1, 2))
        ][1]

    limited_range = grid(lambda frame: (16.5 + frame * (219 / 255)).astype(np.uint8))
    assert np.linalg.norm(limited_range - grid(np.asarray)) < 0.04 * np.linalg.norm(limited_range)


def test_the_trajectory_is_in_body_lengths_a_second():
    descriptor, frame = _core.Descriptor("trajectory"), room()
    descriptor.describe(frame, (100, 50, 40, 100), NO_SILHOUETTE, 0)
    values = descriptor.describe(frame, (80, 55, 50, 100), NO_SILHOUETTE, 0.1)
    np.testing.assert_allclose(values, [-1.5, 1.5, 0.5, 0.5, 1, np.log(0.5), 1], rtol=1e-5)


@pytest.mark.parametrize("name", ["trajectory", "coarse-change"])
def test_windows_weigh_each_look_by_its_time(name):
    blocks = (
        Block(name, "latest"),
        Block(name, window_s=0.9, part=0, parts=3, weight=2),
        Block(name, window_s=0.9, part=2, parts=3, normalise=True),
        Block(name, "deviation", window_s=0.6),
    )
    stream = FeatureStream(FeatureSettings(blocks, 0.01, 0.01), None)
    times_ms = np.cumsum([0, 310, 40, 170, 33, 95, 250, 61, 140, 29, 77, 200])
    frames = drifting(1, len(times_ms))
    seen = [
        stream.push(frame, time / 1000, boxes=[(100 + index**2 // 3, 50, 60, 120)])
        for index, (frame, time) in enumerate(zip(frames, times_ms, strict=True))
    ]
    looks, oldest, newest, deviation = np.split(
        np.concatenate([each.features for each in seen[1:]]), 4, axis=1
    )
    by_millisecond = np.repeat(looks, np.diff(times_ms), axis=0)
    for row in (3, 10):  # before the window has filled, and after
        history = by_millisecond[: times_ms[row + 1]]
        first, _, last = np.repeat(history[-900:], 3, axis=0).reshape(3, -1, looks.shape[1]).mean(axis=1)
        assert_close(oldest[row], 2 * first)
        assert_close(newest[row], np.sign(last) * np.sqrt(np.abs(last) / (1 + np.abs(last).sum())))
        assert_close(deviation[row], history[-600:].std(axis=0))


def test_describe_gives_the_streams_features_by_name(walk):
    arrays, stream = describe(walk[:24]), FeatureStream(DEFAULT_SETTINGS, builtin_body())
    rows = [seen.features for seen in (stream.push(*each) for each in walk[:24]) if seen.described]
    np.testing.assert_array_equal(arrays["features"], np.concatenate(rows))
    assert {len(values) for values in arrays.values()} == {len(rows)}
    assert (arrays["radial"].shape[1], arrays["contour"].shape[1], arrays["sector-flow"].shape[1]) == (
        156,
        180,
        144,
    )


def test_describe_uses_supplied_masks(walk):
    frames = [frame for frame, _ in walk[10:22]]
    masks = [frame != room() for frame in frames]
    arrays = describe(frames, masks=masks, fps=15)
    expected = describe_mask(masks[round(arrays["time"][-1] * 15)])
    np.testing.assert_allclose(arrays["contour"][-1], expected["contour"], atol=1e-5)
    with pytest.raises(HarecError, match="fewer masks"):
        describe(frames, masks=masks[:3])
