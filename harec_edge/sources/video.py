"""Video files."""

import logging
import math
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.sources.decoding import MAX_PIXELS, UNTIMED_FORMATS, Timeline, nominal_fps, open_file
from harec_edge.sources.picture import Picture, Pixels
from harec_edge.sources.source import NO_TIMES, Feed

_log = logging.getLogger(__name__)

# Elsewhere the duration is a guess, and so is a seek, which can land after its target.
_INDEXED_FORMATS = ("mov,", "matroska,")
_WORTH_SEEKING_S = 2.0
_WORTH_THREADS_PIXELS = 1280 * 720
_ROUNDING_S = 1e-6


class VideoFile(Feed):
    """A recording with an end. Damaged parts are skipped, and a warning says where."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, name: str, fps: float | None = None
    ) -> None:
        self.name = name
        self.fps = fps or nominal_fps(stream)
        self._container = container
        self._stream = stream
        self._untimed = fps is None and container.format.name in UNTIMED_FORMATS
        self._retimed = fps is not None or self._untimed
        self._timeline = Timeline(self.fps)
        self._damaged_at: float | None = None
        self._ends: Counter[Stream] = Counter()

    def pictures(self, start_s: float = 0.0) -> Iterator[Picture]:
        """Decodes from `start_s` to the end."""
        frames = self._decode()
        first = next(frames, None)
        if first is None:
            raise SourceError(
                f"cannot read {self.name}: expected video of at most {MAX_PIXELS:,} pixels a frame, "
                "but no frame could be decoded"
            )
        picture = self._place(first)
        if start_s <= 0:
            yield picture
        elif start_s > _WORTH_SEEKING_S and self._container.format.name.startswith(_INDEXED_FORMATS):
            self._container.seek(round(((first.time or 0) + start_s - 1 / self.fps) * av.time_base))
            frames = self._decode()
        for frame in frames:
            if self._untimed:  # Said at the second frame, because a still image has only one.
                self._untimed = False
                _log.warning(NO_TIMES, self.name, self.fps)
            picture = self._place(frame)
            if picture.timestamp >= start_s - _ROUNDING_S:
                yield picture
        self._report_damage(picture)

    def use_every_core(self) -> None:
        """Decodes large frames several at a time. Call it before `pictures`."""
        if self._stream.width * self._stream.height >= _WORTH_THREADS_PIXELS:
            self._stream.thread_type = "AUTO"

    def close(self) -> None:
        self._container.close()

    def _decode(self) -> Iterator[av.VideoFrame]:
        try:
            # Sound too: a whole file's duration is that of its longest track.
            for packet in self._container.demux():
                stream = packet.stream
                if (ticks := packet.dts if packet.pts is None else packet.pts) is not None:
                    self._ends[stream] = max(self._ends[stream], ticks + (packet.duration or 0))
                if stream is not self._stream:
                    continue
                try:
                    yield from self._stream.decode(packet)
                except av.FFmpegError:
                    self._note_damage()
                if self.on_packet and packet.size:
                    self.on_packet(packet, max(self._timeline.latest, 0.0))
        except av.FFmpegError:
            self.cut_short = True

    def _place(self, frame: av.VideoFrame) -> Picture:
        # AVI stores no presentation times, and FFmpeg's guesses are shuffled if there are B-frames.
        ticks = frame.dts if self._container.format.name == "avi" else frame.pts
        time = None if ticks is None or self._retimed else float(ticks * (self._stream.time_base or 0))
        picture = Picture(frame, self._timeline.place(time))
        if frame.is_corrupt:
            self._note_damage()
        return picture

    def _note_damage(self) -> None:
        if self._damaged_at is None:
            self._damaged_at = max(self._timeline.latest, 0.0)

    def _declared_duration(self) -> float:
        kind = self._container.format.name
        if kind == "avi":  # FFmpeg shortens a truncated AVI's duration to fit, but keeps its frame count.
            return float(self._stream.frames * (self._stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base if kind.startswith(_INDEXED_FORMATS) else 0.0

    def _report_damage(self, last: Picture) -> None:
        end = max((ticks * (stream.time_base or 0) for stream, ticks in self._ends.items()), default=0)
        self.cut_short |= end + max(0.25, 3 / self.fps) < self._declared_duration()
        if self.cut_short:
            _log.warning("%s is damaged or cut short: reading stopped at %.2f s", self.name, last.timestamp)
        elif self._damaged_at is not None:
            _log.warning(
                "%s is damaged from %.2f s: frames were skipped or patched, and reading stopped at %.2f s",
                self.name,
                self._damaged_at,
                last.timestamp,
            )


def open_video(path: Path, fps: float | None = None) -> VideoFile:
    """Opens a local video. `fps` replaces its timestamps."""
    return VideoFile(*open_file(path), str(path), fps)


def read_video(
    path: str | os.PathLike[str],
    *,
    start_s: float | None = None,
    end_s: float | None = None,
    colour: bool = False,
) -> Iterator[tuple[Pixels, float]]:
    """Yields grey or BGR frames with `start_s <= timestamp < end_s`, timed from the file's first frame."""
    end = math.inf if end_s is None else end_s - _ROUNDING_S
    with closing(open_video(Path(path))) as video:
        for picture in video.pictures(start_s or 0.0):
            if picture.timestamp >= end:
                return
            yield picture.pixels(colour), picture.timestamp
