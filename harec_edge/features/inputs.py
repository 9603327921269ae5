"""Checks what a caller passes about a frame, and presents it as the core takes it."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge._core import MAX_FRAME_SIDE, MIN_FRAME_SIDE
from harec_edge.errors import HarecTypeError, HarecValueError

Frame = NDArray[np.uint8]

MAX_BOXES = 1000
_FARTHEST_EDGE = 1e6
_UINT8 = np.dtype(np.uint8)
_SHAPES = "(height, width) or (height, width, 3 or 4)"


def frame_reader(pixel_format: str | None, size: tuple[int, int] | None) -> Callable[[Any], Frame]:
    """The function that checks each frame of this format and returns its picture."""
    if pixel_format is None:
        if size is not None:
            raise HarecValueError("size is for padded YUV420 frames: pass pixel_format='yuv420' with it")
        return checked_frame
    if not isinstance(pixel_format, str) or pixel_format.lower() != "yuv420":
        raise HarecValueError(
            f"expected 'yuv420' or None as pixel_format, got {pixel_format!r}: "
            "grey, RGB, BGR and four-channel frames need none"
        )
    if size is None:
        return lambda frame: _yuv420_luma(frame, None)
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        raise HarecTypeError(f"expected (width, height) in whole pixels as size, got {size!r}") from None
    _check_sides(width, height)
    return lambda frame: _yuv420_luma(frame, (width, height))


def checked_frame(frame: Any) -> Frame:
    if not isinstance(frame, np.ndarray) or frame.dtype != _UINT8:
        raise _not_bytes(frame)
    picture: Frame = frame
    shape = frame.shape
    if len(shape) == 3 and shape[2] == 1:
        picture = frame[:, :, 0]
    elif not (len(shape) == 2 or (len(shape) == 3 and 3 <= shape[2] <= 4)):
        advice = ""
        if len(shape) == 4:
            advice = ": pass one frame at a time"
        elif len(shape) == 3 and shape[0] in (1, 3, 4):
            advice = ": for planar channels pass frame.transpose(1, 2, 0)"
        raise HarecValueError(f"expected a frame of shape {_SHAPES}, got {shape}{advice}")
    _check_sides(shape[1], shape[0])
    return picture


def _not_bytes(frame: Any) -> HarecTypeError:
    if isinstance(frame, np.ndarray):
        return HarecTypeError(f"expected a frame of uint8 (0 to 255), got {frame.dtype}")
    received = "None: the camera or file gave no frame" if frame is None else type(frame).__name__
    return HarecTypeError(f"expected a frame as a uint8 numpy array, got {received}")


def _check_sides(width: int, height: int) -> None:
    if not (MIN_FRAME_SIDE <= width <= MAX_FRAME_SIDE and MIN_FRAME_SIDE <= height <= MAX_FRAME_SIDE):
        raise HarecValueError(
            f"expected a frame of {MIN_FRAME_SIDE} to {MAX_FRAME_SIDE} pixels each way, got {width}x{height}"
        )


def _yuv420_luma(frame: Any, size: tuple[int, int] | None) -> Frame:
    if not isinstance(frame, np.ndarray) or frame.dtype != _UINT8:
        raise _not_bytes(frame)
    if frame.ndim != 2 or (size is None and len(frame) % 3):
        raise HarecValueError(f"expected a YUV420 frame of shape (height * 3 / 2, width), got {frame.shape}")
    width, height = size or (frame.shape[1], len(frame) // 3 * 2)
    if frame.shape[1] < width or len(frame) < height * 3 // 2:
        raise HarecValueError(
            f"expected a {width}x{height} YUV420 frame of shape ({height * 3 // 2}, {width} or more), "
            f"got {frame.shape}"
        )
    _check_sides(width, height)
    return frame[:height, :width]


def checked_mask(mask: Any, name: str, shape: tuple[int, ...] | None = None) -> NDArray[Any]:
    """One byte a pixel, non-zero where `mask` is set. `shape` is the height and width that it must have."""
    if not isinstance(mask, np.ndarray) or mask.dtype.kind not in "biuf":
        received = mask.dtype if isinstance(mask, np.ndarray) else type(mask).__name__
        raise HarecTypeError(f"expected {name} as a numpy array of booleans or numbers, got {received}")
    flat = mask.ndim == 2 or (mask.ndim == 3 and mask.shape[2] in (1, 3, 4))
    if not flat or not all(1 <= side <= MAX_FRAME_SIDE for side in mask.shape[:2]):
        raise HarecValueError(
            f"expected {name} of shape (height, width), up to {MAX_FRAME_SIDE} each way, got {mask.shape}"
        )
    if shape is not None and mask.shape[:2] != shape:
        raise HarecValueError(f"expected {name} of the frame's height and width, {shape}, got {mask.shape}")
    if mask.dtype.kind == "f":  # a segmenter's probabilities are nowhere exactly zero
        mask = mask > 0.5
    if mask.ndim == 3:
        return np.asarray(mask[:, :, :3].any(axis=2))
    return mask if mask.itemsize == 1 else np.asarray(mask != 0)


def checked_boxes(boxes: ArrayLike, name: str) -> list[list[float]]:
    """Rows of x, y, width and height."""
    expected = f"expected {name} as rows of (x, y, width, height) in pixels"
    try:
        rows = np.asarray(boxes)
    except (TypeError, ValueError):
        raise HarecValueError(f"{expected}, got rows of unequal length") from None
    if rows.dtype.kind not in "iuf":
        raise HarecTypeError(f"{expected}, got {type(boxes).__name__} of {rows.dtype}")
    if rows.shape in ((0,), (4,)):
        rows = rows.reshape(-1, 4)
    if rows.ndim != 2 or rows.shape[1] != 4 or len(rows) > MAX_BOXES:
        raise HarecValueError(f"{expected}, at most {MAX_BOXES} of them, got shape {rows.shape}")
    listed: list[list[float]] = rows.tolist()
    for x, y, width, height in listed:
        near = abs(x) < _FARTHEST_EDGE and abs(y) < _FARTHEST_EDGE
        # A side of under a pixel is a fraction of the frame, as some detectors give.
        if not (near and 1 <= width < _FARTHEST_EDGE and 1 <= height < _FARTHEST_EDGE):
            raise HarecValueError(f"{expected}, at least one pixel each way, got {(x, y, width, height)}")
    return listed
