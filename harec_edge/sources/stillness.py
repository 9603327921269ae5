"""The signs that something moves: in two pictures, in one packet decoded alone, and in the packets' sizes."""

from enum import Enum, auto
from typing import Any, TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from harec_edge.sources.picture import luma

Cells: TypeAlias = NDArray[np.int16]  # the mean brightness of small squares

_MOST_CELLS = 40_000
_LARGEST_CELL = 8  # a JPEG shrinks no further as it is decoded, and four of them fill a macroblock
_CELLS_PER_SIGN = 3600  # a third of the smallest person that the core follows
_LEAST_CHANGE = 4  # grey levels,
_LEVEL_SHARE = 24  # and one part in this many of the cell's own: a little less than the core allows
_EDGE_SHARE = 8  # an edge flickers by one part in this many of its height
_NOISE_MARGIN = 4  # times the error that three quarters of the cells keep within
_MOST_NOISE = 24  # grey levels
_LEAST_DETAIL, _MOST_DETAIL = 4.5, 14  # grey levels, between which the noise sets the detail that counts
_DETAIL_MARGIN = 2.2  # times the detail that nearly all the blocks keep within
_SMALL_PERSON_DETAIL = 7
_DIM = 50  # the median grey level
_CAPTION_BAND = 6  # captions keep to one part in this many of the height, at the top and bottom,
_CAPTION_LINE = 14  # and their letters to one part in this many

_STRETCH_S = 0.3
_SIZE_MARGIN = 0.4  # of the usual size
_LEAST_RISE = 0.0015  # of a key frame's size
_SMALL_PERSON_SIZE = 0.004  # of a key frame's size: what they add to each packet as they move


def cell_side(width: int, height: int) -> int:
    """A power of two, so that no cell straddles two of the codec's blocks."""
    side = 1
    while width * height > _MOST_CELLS * side * side and side < _LARGEST_CELL:
        side *= 2
    return side


def cells_of(frame: VideoFrame, side: int | None = None) -> Cells:
    side = side or cell_side(frame.width, frame.height)
    height, width = frame.height // side, frame.width // side
    pixels = luma(frame)[: height * side, : width * side]
    rows = np.add.reduce(pixels.reshape(height, side, -1), axis=1, dtype=np.int16)
    cells: Cells = rows[:, ::side].copy()
    for column in range(1, side):
        cells += rows[:, column::side]
    cells >>= 2 * (side.bit_length() - 1)
    return cells


def differ(before: Cells | None, after: Cells | None) -> bool:
    """Whether more has changed than noise, compression or the camera's own caption can explain."""
    if before is None or after is None or before.shape != after.shape:
        return True
    error = np.abs(after - before)
    enough = max(error.size // _CELLS_PER_SIGN, 2)
    least = _LEAST_CHANGE + before // _LEVEL_SHARE
    if np.count_nonzero(error > least) < enough:
        return False
    # The bound keeps a change of the whole picture from passing for noise.
    allowed = np.maximum(least, min(_NOISE_MARGIN * _level_within(error, 0.75), _MOST_NOISE))
    edges = np.zeros_like(before)
    edges[1:-1, 1:-1] = np.maximum(
        np.abs(before[1:-1, 2:] - before[1:-1, :-2]), np.abs(before[2:, 1:-1] - before[:-2, 1:-1])
    )
    return bool(np.count_nonzero(_without_captions(error > allowed + edges // _EDGE_SHARE)) >= enough)


def is_dim(cells: Cells | None) -> bool:
    """Whether a body would be too faint to count on, other than by comparing pictures."""
    return cells is None or _level_within(cells, 0.5) < _DIM


class Residual(Enum):
    STILL = auto()
    UNCLEAR = auto()  # noise could hide a small person
    MOVING = auto()


def read_residual(cells: Cells | None) -> Residual:
    """For a frame that was decoded without those that it is predicted from.

    Such a frame is flat grey but for what the prediction missed: faint noise, and a moving body's outline.
    """
    if cells is None:
        return Residual.MOVING
    height, width = (length // 2 * 2 for length in cells.shape)
    steps = cells[:height:2, :width] - cells[1:height:2, :width]
    # Diagonal detail within each block, because one that the encoder drew afresh has any shade and slope.
    detail = np.abs(steps[:, ::2] - steps[:, 1::2])
    allowed = min(max(_DETAIL_MARGIN * _level_within(detail, 0.97), _LEAST_DETAIL), _MOST_DETAIL)
    if _fullest_figure(detail) > allowed and _fullest_figure(_without_captions(detail)) > allowed:
        return Residual.MOVING
    return Residual.STILL if allowed < _SMALL_PERSON_DETAIL else Residual.UNCLEAR


class SizeWatch:
    """Follows the sizes of the packets between key frames, a third of a second at a time."""

    def __init__(self) -> None:
        self._sizes: list[int] = []
        self._until = 0.0
        self._peak = 0.0  # since `learn` or `forget`
        self._limit = 0.0
        self.is_telling = False  # whether even a small person would stand out

    def stands_out(self, size: int, time: float) -> bool:
        sizes = self._sizes
        sizes.append(size)
        if time < self._until or len(sizes) < 2:
            return False
        # Less the largest, which may be a tick of the caption's clock.
        level = (sum(sizes) - max(sizes)) / (len(sizes) - 1)
        self._sizes, self._until, self._peak = [], time + _STRETCH_S, max(self._peak, level)
        return level > self._limit

    def learn(self, key_size: int) -> None:
        """Takes what has come since `forget` or the last call as the sizes of a still room."""
        rise = _SIZE_MARGIN * self._peak + _LEAST_RISE * key_size
        self._limit = self._peak + rise
        self.is_telling = self._peak > 0 and rise < _SMALL_PERSON_SIZE * key_size
        self.forget()

    def forget(self) -> None:
        self._peak = 0.0


def _level_within(errors: Cells, share: float) -> int:
    sample = errors.ravel()[:: errors.size // 1000 | 1]
    return int(np.partition(sample, rank := int(share * sample.size))[rank])


def _fullest_figure(detail: Cells) -> float:
    """The highest mean over two blocks by four, which is about the smallest person."""
    sums = detail[:, 1:] + detail[:, :-1]
    sums = sums[1:] + sums[:-1]
    return float((sums[2:] + sums[:-2]).max(initial=0)) / 8


def _without_captions(signs: NDArray[Any]) -> NDArray[Any]:
    """Erases the busiest line of text that could run along the top, and along the bottom."""
    height = len(signs)
    band, line = height // _CAPTION_BAND, height // _CAPTION_LINE + 1
    for margin in (signs[:band], signs[height - band :]) if band >= line else ():
        top = np.convolve(margin.sum(axis=1), np.ones(line), "valid").argmax()
        margin[top : top + line] = 0
    return signs
