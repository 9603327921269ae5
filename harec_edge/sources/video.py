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
from harec_edge.features.clock import note_frame
from harec_edge.sources.containers import MAX_PIXELS, UNTIMED_FORMATS, demux, nominal_fps, open_file
from harec_edge.sources.decoding import Decoder
from harec_edge.sources.packet_clock import PacketClock
from harec_edge.sources.picture import Picture, Pixels
from harec_edge.sources.skipping import open_decoder
from harec_edge.sources.source import NO_TIMES, Feed, Packet
from harec_edge.sources.timing import RECORDED, Timing

_log = logging.getLogger(__name__)

# Elsewhere the duration is a guess, and so is a seek, which can land after its target.
_INDEXED_FORMATS = ("mov,", "matroska,")
_WORTH_SEEKING_S = 2.0
_WORTH_THREADS_PIXELS = 1280 * 720
_ROUNDING_S = 1e-6


class VideoFile(Feed):
    """A recording with an end. Damaged parts are skipped, and a warning says where."""

    def __init__(
        self,
        container: InputContainer,
        stream: VideoStream,
        name: str,
        fps: float | None = None,
        timing: Timing = RECORDED,
    ) -> None:
        self.name = name
        self.fps = fps or nominal_fps(stream)
        self._container = container
        self._stream = stream
        self._untimed = fps is None and container.format.name in UNTIMED_FORMATS
        self._timing = None if fps or self._untimed else timing
        self._ends: Counter[Stream] = Counter()

    def updates(self) -> Iterator[Picture]:
        return self.pictures()

    def pictures(self, start_s: float = 0.0) -> Iterator[Picture]:
        """Decodes from `start_s` to the end."""
        clock = PacketClock(self._stream, self.fps, self._timing)
        decoder = open_decoder(self._stream, clock.reorders, self.on_packet, self.skipping)
        pictures = self._decode(clock, decoder)
        picture = next(pictures, None)
        if picture is None:
            raise SourceError(
                f"cannot read {self.name}: expected video of at most {MAX_PIXELS:,} pixels a frame, "
                "but no frame could be decoded"
            )
        indexed = self._container.format.name.startswith(_INDEXED_FORMATS)
        if start_s <= 0:
            yield picture
        elif start_s > _WORTH_SEEKING_S and indexed and clock.origin is not None:
            self._container.seek(round((clock.origin + start_s - 1 / self.fps) * av.time_base))
            pictures = self._decode(PacketClock(self._stream, self.fps, self._timing, clock.origin), decoder)
        for picture in pictures:
            if self._untimed:  # Said at the second frame, because a still image has only one.
                self._untimed = False
                _log.warning(NO_TIMES, self.name, self.fps)
            if picture.timestamp >= start_s - _ROUNDING_S:
                yield picture
        self._report_damage(picture, decoder.damaged_at)

    def use_every_core(self) -> None:
        """Decodes large frames several at a time. Call it before `pictures`."""
        if self._stream.width * self._stream.height >= _WORTH_THREADS_PIXELS:
            self._stream.thread_type = "AUTO"

    def close(self) -> None:
        self._container.close()

    def _decode(self, clock: PacketClock, decoder: Decoder) -> Iterator[Picture]:
        for packet in self._demux():
            for timed in clock.add(packet):
                yield from decoder.decode(*timed)
        for timed in clock.flush():
            yield from decoder.decode(*timed)
        yield from decoder.drain()

    def _demux(self) -> Iterator[Packet]:
        try:
            # Sound too: a whole file's duration is that of its longest track.
            for packet in demux(self._container):
                stream = packet.stream
                if (ticks := packet.pts) is not None or (ticks := packet.dts) is not None:
                    end = ticks + (packet.duration or 0)
                    if end > self._ends[stream]:
                        self._ends[stream] = end
                if stream is self._stream and packet.size:
                    yield packet
        except av.FFmpegError:
            self.cut_short = True

    def _declared_duration(self) -> float:
        kind = self._container.format.name
        if kind == "avi":  # FFmpeg shortens a truncated AVI's duration to fit, but keeps its frame count.
            return float(self._stream.frames * (self._stream.time_base or 0))
        return (self._container.duration or 0) / av.time_base if kind.startswith(_INDEXED_FORMATS) else 0.0

    def _report_damage(self, last: Picture, damaged_at: float | None) -> None:
        end = max((ticks * (stream.time_base or 0) for stream, ticks in self._ends.items()), default=0)
        self.cut_short |= end + max(0.25, 3 / self.fps) < self._declared_duration()
        if self.cut_short:
            _log.warning("%s is damaged or cut short: reading stopped at %.2f s", self.name, last.timestamp)
        elif damaged_at is not None:
            _log.warning(
                "%s is damaged from %.2f s: frames were skipped or patched, and reading stopped at %.2f s",
                self.name,
                damaged_at,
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
            note_frame(id(video), picture.timestamp, live=False)
            yield picture.pixels(colour), picture.timestamp
