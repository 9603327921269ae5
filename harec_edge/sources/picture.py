"""A decoded frame, and its conversion to an upright array."""

import threading
from typing import NamedTuple

import numpy as np
from av import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

from harec_edge.sources.geometry import Geometry

Pixels = NDArray[np.uint8]

# Formats whose first plane is one byte of brightness a pixel.
_LUMA_FIRST = frozenset(
    {"gray", "nv12", "nv21", "nv16", "nv24", "yuv410p"}
    | {f"{family}{chroma}p" for family in ("yuv", "yuvj", "yuva") for chroma in (411, 420, 422, 440, 444)}
)
_AS_STORED = Geometry()


class _Converters(threading.local):
    """Kept, because setting up a conversion costs more than doing it."""

    def __init__(self) -> None:
        self.to_bgr = VideoReformatter()
        self.to_grey = VideoReformatter()


_converters = _Converters()


class Picture(NamedTuple):
    """A frame as the decoder left it, its time in seconds, and how it is to be shown.

    A source that skips gives some pictures `late_s` after their packets came, and `repeated` ones in place
    of the frames that it did not decode.
    """

    frame: VideoFrame
    timestamp: float
    geometry: Geometry = _AS_STORED
    late_s: float = 0.0
    repeated: bool = False

    def pixels(self, colour: bool) -> Pixels:
        """BGR, or read-only grey; upright, and with square pixels."""
        frame, geometry = self.frame, self.geometry
        size = None if geometry.pixel_ratio == 1 else geometry.square_size(frame.width, frame.height)
        if not colour:
            return self._upright(luma(frame, size))
        width, height = size or (None, None)
        converted = _converters.to_bgr.reformat(frame, width, height, "bgr24", threads=1)
        bgr = self._upright(np.asarray(converted.to_ndarray(), np.uint8))
        # Callers draw on colour frames, so these must not be the decoder's, and OpenCV refuses a turned view.
        return bgr.copy() if converted is frame else np.ascontiguousarray(bgr)

    def _upright(self, pixels: Pixels) -> Pixels:
        """A view: the core takes any strides."""
        _, transpose, flip_x, flip_y = self.geometry
        if transpose:
            pixels = pixels.swapaxes(0, 1)
        return pixels[:: -1 if flip_y else 1, :: -1 if flip_x else 1] if flip_x or flip_y else pixels


def luma(frame: VideoFrame, size: tuple[int, int] | None = None) -> Pixels:
    """The brightness as it is stored, or at another size. It is the decoder's own plane where it can be."""
    has_plane = frame.format.name in _LUMA_FIRST
    if not has_plane or size not in (None, (frame.width, frame.height)):
        width, height = size or (None, None)
        frame = _converters.to_grey.reformat(
            frame,
            width,
            height,
            "gray",
            src_color_range=ColorRange.JPEG if has_plane else None,  # Scaling alone keeps the levels.
            dst_color_range=ColorRange.JPEG,
            threads=1,
        )
    plane = frame.planes[0]
    # Read-only, because the decoder predicts later frames from this very memory.
    rows = np.frombuffer(memoryview(plane).toreadonly(), np.uint8).reshape(plane.height, -1)
    return rows[:: -1 if plane.line_size < 0 else 1, : plane.width]
