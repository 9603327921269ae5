"""Footage for timing: real people at any size and in any number, in frames that are not in cache."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from harec_edge import open_source
from harec_edge.features.inputs import Frame
from harec_export import read_dataset

FPS = 30
_FRAMES = 50
_LEAST_BYTES = 300e6  # well past any cache
_GRAIN_STEP = 23  # rows; noise that slid by only a few would be taken for a moving camera
_LEAD_IN = 15  # frames of the empty scene

LAYOUTS: dict[str, Callable[[Frame], Frame]] = {
    "BGR": lambda frame: frame,
    "four channels": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA),
    "grey": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY),
    "YUV420": lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420),
}


class FrameLoop:
    """An empty scene, then frames with people, played forwards and backwards for as long as wanted."""

    def __init__(self, empty: Frame, frames: Sequence[Frame], once: int = 0) -> None:
        """The first `once` frames are no part of the loop."""
        self._opening, frames = [*[empty] * _LEAD_IN, *frames[:once]], frames[once:]
        self._copies = [np.array(frames) for _ in range(math.ceil(_LEAST_BYTES / len(frames) / empty.nbytes))]

    def play(self, count: int) -> list[tuple[Frame, float]]:
        shown = itertools.chain(self._opening, self._laps())
        return [(frame, index / FPS) for index, frame in enumerate(itertools.islice(shown, count))]

    def _laps(self) -> Iterator[Frame]:
        for lap, frames in enumerate(itertools.cycle(self._copies * 2)):
            yield from frames[:0:-1] if lap % 2 else frames[:-1]


def from_weizmann(
    data: Path, size: tuple[int, int], layout: str = "BGR", people: int = 1, noise: float = 2
) -> FrameLoop:
    """One walker, several people doing jumping jacks side by side, or nobody, with a sensor's noise."""
    empty, walk = _walker(data)
    frames = walk if people else [empty] * _FRAMES
    if people > 1:
        clips = read_dataset(data / "weizmann/clips.csv")
        jacks = [
            _around_the_actor(_decode(clip.path), 640 // people) for clip in clips if clip.label == "jack"
        ][:people]
        frames = [
            _in_two_rows([jack[_bounce(index, len(jack))] for jack in jacks]) for index in range(_FRAMES)
        ]
        empty = frames[0]
    return _as_filmed(empty, frames, size, layout, noise)


def motionless(data: Path, size: tuple[int, int]) -> FrameLoop:
    """The same walker, who then stops. Only the sensor's noise goes on."""
    empty, walk = _walker(data)
    return _as_filmed(empty, [*walk, *[walk[-1]] * _FRAMES], size, "BGR", 2, once=len(walk))


def from_pets(data: Path, size: tuple[int, int]) -> FrameLoop:
    """A busy square. Filmed at 7 fps and played at 30, so everyone hurries."""
    frames = _decode(next((data / "pets09").glob("*.mp4")))
    return _as_filmed(np.median(frames[::40], axis=0).astype(np.uint8), frames[:250], size, "BGR", 0)


def _walker(data: Path) -> tuple[Frame, list[Frame]]:
    """The empty scene, and the middle of a walk across it."""
    clips = read_dataset(data / "weizmann/clips.csv")
    walk = _decode(next(clip.path for clip in clips if clip.label == "walk"))
    return np.median(walk, axis=0).astype(np.uint8), walk[(len(walk) - _FRAMES) // 2 :][:_FRAMES]


def _as_filmed(
    empty: Frame, frames: Sequence[Frame], size: tuple[int, int], layout: str, noise: float, once: int = 0
) -> FrameLoop:
    width, height = size
    grain = (
        np.random.default_rng(0)
        .normal(0, noise, (height + _GRAIN_STEP * (len(frames) + 1), width, 3))
        .round()
        .astype(np.int8)
    )
    filmed = [
        LAYOUTS[layout](
            cv2.add(cv2.resize(frame, size), grain[_GRAIN_STEP * index :][:height], dtype=cv2.CV_8U)
        )
        for index, frame in enumerate([empty, *frames])
    ]
    return FrameLoop(filmed[0], filmed[1:], once)


def _decode(path: Path) -> list[Frame]:
    with open_source(path) as source:
        return [frame for frame, _ in source]


def _bounce(index: int, length: int) -> int:
    return length - 1 - abs(index % (2 * length - 2) - (length - 1))


def _around_the_actor(frames: Sequence[Frame], width: int) -> list[Frame]:
    movement = np.ptp(frames, axis=0).max(axis=2) > 60
    y, x = np.argwhere(movement).mean(axis=0)
    return [cv2.getRectSubPix(frame, (width, 120), (x, y)) for frame in frames]


def _in_two_rows(tiles: Sequence[Frame]) -> Frame:
    half = len(tiles) // 2
    return np.vstack([np.hstack(tiles[:half]), np.hstack(tiles[half:])])
