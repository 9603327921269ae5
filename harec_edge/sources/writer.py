"""Writing H.264 video that browsers play."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from harec_edge.errors import HarecError, HarecValueError
from harec_edge.files import atomic_path
from harec_edge.sources.picture import Pixels

_FORMATS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
_TICK = Fraction(1, 90_000)
_BT601 = 6  # FFmpeg's AVCOL_SPC_SMPTE170M


class VideoWriter:
    """A context manager that writes grey or BGR frames, at the size of the first.

    The file appears, whole, when the block ends or is interrupted by Ctrl-C; with no frames, it does not.
    `crf` and `preset` are x264's: a lower `crf` is sharper, and a slower `preset` is smaller. The default is
    the fastest, because a live source drops the frames that come while one is being encoded.
    """

    def __init__(
        self, path: str | os.PathLike[str], fps: float, *, crf: int = 23, preset: str = "ultrafast"
    ) -> None:
        self.path = Path(path)
        self.frame_count = 0
        if self.path.suffix.lower() not in _FORMATS:
            raise HarecValueError(
                f"expected a video name that ends in {', '.join(_FORMATS)}, got {self.path}"
            )
        self._rate = Fraction(fps).limit_denominator(1001)
        self._options = {"crf": str(crf), "preset": preset}
        self._converter = VideoReformatter()
        self._origin = 0.0
        self._tick = -1

    def __enter__(self) -> Self:
        with self._naming_failures(), ExitStack() as stack:
            partial = stack.enter_context(atomic_path(self.path))
            kind = _FORMATS[self.path.suffix.lower()]
            options = {} if kind == "matroska" else {"movflags": "+faststart"}
            self._container = stack.enter_context(av.open(f"file:{partial}", "w", kind, options))
            self._stream = self._container.add_stream("libx264", self._rate, self._options)
            self._cleanup = stack.pop_all()
        return self

    def write(self, frame: Pixels, timestamp: float | None = None) -> None:
        """Adds a frame. Without a timestamp it comes `1 / fps` after the last."""
        if timestamp is None:
            timestamp = self._origin + float(self._tick * _TICK + 1 / self._rate)
        # H.264 in 4:2:0 has no odd sizes.
        even = frame[: frame.shape[0] // 2 * 2, : frame.shape[1] // 2 * 2]
        if not even.size:
            raise HarecValueError(f"expected a frame of at least 2x2 pixels, got shape {frame.shape}")
        if not self.frame_count:
            self._begin(even, timestamp)
        layout = "gray" if frame.ndim == 2 else "bgr24"
        picture = self._converter.reformat(
            av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(even), layout),
            self._stream.width,
            self._stream.height,
            "yuv420p",
            src_color_range=ColorRange.JPEG,
            dst_color_range=ColorRange.MPEG,
            dst_colorspace=Colorspace.ITU601,
            threads=1,
        )
        self._tick = max(round((timestamp - self._origin) / _TICK), self._tick + 1)
        picture.pts, picture.time_base = self._tick, _TICK
        with self._naming_failures():
            self._encode(picture)
        self.frame_count += 1

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        with self._naming_failures():
            if self.frame_count and (error is None or isinstance(error, KeyboardInterrupt)):
                with self._cleanup:
                    self._encode(None)
            else:
                # atomic_path discards its file when it is left with an exception.
                self._cleanup.__exit__(kind or EOFError, error or EOFError(), traceback)

    @contextmanager
    def _naming_failures(self) -> Iterator[None]:
        """The errors themselves name the temporary file."""
        try:
            yield
        except (av.FFmpegError, OSError) as error:
            raise HarecError(f"cannot write {self.path}: {error.strerror}") from error

    def _begin(self, frame: Pixels, timestamp: float) -> None:
        self._origin = timestamp
        self._stream.height, self._stream.width = frame.shape[:2]
        self._stream.pix_fmt = "yuv420p"
        self._stream.time_base = self._stream.codec_context.time_base = _TICK
        self._stream.codec_context.colorspace = _BT601
        self._stream.codec_context.color_range = ColorRange.MPEG

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = round(1 / (self._rate * _TICK))  # Players drop a last frame that has none.
            self._container.mux(packet)
