"""Frames as cameras give them, and calls that must be refused."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from harec_edge import HarecError, Model, Recognizer
from harec_edge._core import DESCRIPTOR_SIZES
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from support.scenes import room

EVERY_DESCRIPTOR = FeatureSettings(tuple(Block(name, normalise=True) for name in DESCRIPTOR_SIZES))


@pytest.fixture(scope="module")
def builtin():
    return Model()


def run(model, frames, change=np.asarray, **options):
    recognizer = Recognizer(model, **options)
    return [recognizer.predict(change(frame), time) for frame, time in frames]


def tinted(grey):
    return np.dstack([grey // 2, grey, 255 - grey // 3])


def padded(frame):
    return np.pad(frame, [(0, 0), (3, 10), (0, 0)][: frame.ndim])[:, 3:-10]


def read_only(frame):
    return np.broadcast_to(frame, frame.shape)


def bottom_up(frame):
    return frame[::-1, ::-1].copy()[::-1, ::-1]


SAME_PICTURE = [padded, read_only, bottom_up, np.asfortranarray]


@pytest.mark.parametrize("change", [*SAME_PICTURE, lambda frame: frame[:, :, None]])
def test_grey_layouts_agree(builtin, walk, change):
    assert run(builtin, walk[:20], change) == run(builtin, walk[:20])


@pytest.mark.parametrize(
    "change",
    [
        *SAME_PICTURE,
        lambda frame: frame[:, :, ::-1],
        lambda frame: frame[:, :, ::-1].copy(),
        lambda frame: np.dstack([frame, frame[::-1, :, 0]]),
    ],
)
def test_colour_layouts_agree(builtin, walk, change):
    frames = [(tinted(frame), time) for frame, time in walk[:20]]
    expected = run(builtin, frames)
    assert expected[-1].label is not None
    assert run(builtin, frames, change) == expected


def test_yuv420_is_its_luma(builtin, walk):
    expected = run(builtin, walk[:20])
    assert (
        run(builtin, walk[:20], lambda frame: np.pad(frame, [(0, 120), (0, 0)]), pixel_format="yuv420")
        == expected
    )
    with_padding = run(
        builtin,
        walk[:20],
        lambda frame: np.pad(frame, [(0, 120), (0, 64)]),
        pixel_format="yuv420",
        size=(320, 240),
    )
    assert with_padding == expected


GOOD = room()
REFUSED = [
    ({"frame": None}, TypeError, "got None"),
    ({"frame": [[1, 2]]}, TypeError, "got list"),
    ({"frame": GOOD.astype(np.float32)}, TypeError, "uint8.*got float32"),
    ({"frame": GOOD[:0]}, ValueError, "got 320x0"),
    ({"frame": GOOD[0]}, ValueError, r"got \(320,\)"),
    ({"frame": np.stack([GOOD] * 3)}, ValueError, "planar"),
    ({"frame": np.dstack([GOOD] * 3)[None]}, ValueError, "one frame at a time"),
    ({"frame": np.broadcast_to(np.uint8(0), (60000, 60000, 3))}, ValueError, "got 60000x60000"),
    ({"timestamp": float("nan")}, ValueError, "finite.*timestamp"),
    ({"timestamp": 10**400}, ValueError, "finite.*timestamp"),
    ({"timestamp": "noon"}, TypeError, "timestamp.*got str"),
    ({"boxes": [(1, 2, 3)]}, ValueError, r"got shape \(1, 3\)"),
    ({"boxes": [(0.1, 0.2, 0.3, 0.6)]}, ValueError, "in pixels"),
    ({"boxes": [(1, 2, 3, float("nan"))]}, ValueError, "nan"),
    ({"boxes": "all"}, TypeError, "got str"),
    ({"boxes": np.broadcast_to(np.ones(4), (10**9, 4))}, ValueError, "at most 1000"),
    ({"mask": GOOD[:100]}, ValueError, r"\(240, 320\), got \(100, 320\)"),
    ({"mask": "mask.png"}, TypeError, "got str"),
]


def test_a_refused_call_names_its_cause_and_changes_nothing(direction, walk):
    recognizer, results = Recognizer(direction), []
    for frame, time in walk:
        for wrong, kind, message in REFUSED:
            with pytest.raises(HarecError, match=message) as caught:
                recognizer.predict(**{"frame": GOOD, "timestamp": time + 100} | wrong)
            assert isinstance(caught.value, kind)
        results.append(recognizer.predict(frame, time))
    assert results == run(direction, walk)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": 0}, "fps, got 0"),
        ({"fps": "30"}, "fps, got str"),
        ({"pixel_format": "yuyv"}, "got 'yuyv'"),
        ({"size": (640, 480)}, "pixel_format='yuv420'"),
        ({"pixel_format": "yuv420", "size": 640}, "width, height"),
        ({"ignore": "left"}, "ignore"),
        ({"thresholds": {"fly": 0.5}}, "among left, right.*got 'fly'"),
        ({"thresholds": {"left": 80}}, "0 to 1"),
        ({"thresholds": 0.8}, "got float"),
    ],
)
def test_wrong_options_are_named(direction, options, message):
    with pytest.raises(HarecError, match=message):
        Recognizer(direction, **options)


@st.composite
def pictures(draw, shape):
    dtype = draw(st.sampled_from([np.uint8] * 8 + [bool, np.int8, np.uint16, np.float32, object]))
    steps = [draw(st.sampled_from([1, 1, -1, 2])) for _ in shape]
    whole = (
        np.random.default_rng(draw(st.integers(0, 3))).integers(0, 256, np.abs(steps) * shape).astype(dtype)
    )
    return whole[tuple(slice(None, None, step) for step in steps)]


@st.composite
def calls(draw):
    sides = draw(st.sampled_from([(16, 16), (17, 33), (64, 48), (16, 300), (301, 16), (15, 40), (0, 20)]))
    channels = draw(st.sampled_from([(), (), (3,), (4,), (1,), (2,), (3, 1)]))
    number = st.floats(-50, 350) | st.floats()
    return {
        "frame": draw(pictures(sides + channels)),
        "boxes": draw(
            st.none() | arrays.arrays(float, (3, 4), elements=number) | st.just([(5, 1, 20, 400)] * 40)
        ),
        "mask": draw(st.none() | pictures(sides)),
    }


@pytest.mark.slow_under_emulation
@given(st.lists(st.tuples(calls(), st.sampled_from([0.2, 0.2, 0.05, 0, -1, 600]) | st.floats()), max_size=5))
def test_any_call_is_answered_sanely_or_refused(sequence):
    stream, time = FeatureStream(EVERY_DESCRIPTOR, None), 0.0
    for call, step in sequence:
        for repeat in range(4):
            time += step
            frame = call["frame"] if repeat % 2 else call["frame"][::-1]
            try:
                seen = stream.push(frame, time, boxes=call["boxes"], mask=call["mask"])
            except HarecError:
                continue
            height, width = frame.shape[:2]
            assert stream.foreground().shape == (height, width)
            for _, (x, y, across, down) in seen.people:
                assert 0 <= x < x + across <= width and 0 <= y < y + down <= height
            assert seen.features is None or np.isfinite(seen.features).all()
