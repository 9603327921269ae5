"""A decoded frame, and its conversion to an upright array."""

import threading
from typing import NamedTuple

import numpy as np
from av import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]

# Formats whose first plane is one byte of brightness a pixel.
_LUMA_FIRST = frozenset(
    {"gray", "nv12", "nv21", "nv16", "nv24", "yuv410p"}
    | {f"{family}{chroma}p" for family in ("yuv", "yuvj", "yuva") for chroma in (411, 420, 422, 440, 444)}
)


class _Converters(threading.local):
    """Kept, because setting up a conversion costs more than doing it."""

    def __init__(self) -> None:
        self.to_bgr = VideoReformatter()
        self.to_grey = VideoReformatter()


_converters = _Converters()


class Picture(NamedTuple):
    """A frame as the decoder left it, and its time in seconds."""

    frame: VideoFrame
    timestamp: float

    def pixels(self, colour: bool) -> Pixels:
        """BGR, or read-only grey; turned as the recording device asked."""
        if not colour:
            return self._upright(_luma(self.frame))
        converted = _converters.to_bgr.reformat(self.frame, format="bgr24", threads=1)
        bgr = self._upright(np.asarray(converted.to_ndarray(), np.uint8))
        # Callers draw on colour frames, so these must not be the decoder's, and OpenCV refuses a turned view.
        return bgr.copy() if converted is self.frame else np.ascontiguousarray(bgr)

    def _upright(self, pixels: Pixels) -> Pixels:
        rotation = self.frame.rotation
        return np.rot90(pixels, round(rotation / 90)) if rotation else pixels


def _luma(frame: VideoFrame) -> Pixels:
    if frame.format.name not in _LUMA_FIRST:
        frame = _converters.to_grey.reformat(frame, format="gray", dst_color_range="JPEG", threads=1)
    plane = frame.planes[0]
    # Read-only, because the decoder predicts later frames from this very memory.
    rows = np.frombuffer(memoryview(plane).toreadonly(), np.uint8).reshape(plane.height, -1)
    return rows[:: -1 if plane.line_size < 0 else 1, : plane.width]
