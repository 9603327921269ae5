"""Timed packets in, pictures out."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable

import av
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.stream import VideoStream

from harec_edge.sources.geometry import Geometry, declared_geometry
from harec_edge.sources.picture import Picture, luma
from harec_edge.sources.source import Packet, PacketHook

_MOST_IN_FLIGHT = 128  # packets inside a decoder, with its threads and its reordering
_VISIBLE_LEVELS = 24
_VISIBLE_SHARE = 0.05
_SAMPLED_ROWS = 60
_LONGEST_BLIND_S = 4.0  # a stream that refreshes itself gradually may never send another key frame


class Decoder:
    """Gives each frame its packet's time, less the first frame's, and withholds those that damage has spoilt.

    Unless `reorders`, the packets' times are taken in the order that the frames are shown.
    """

    def __init__(self, stream: VideoStream, reorders: bool, on_packet: PacketHook | None) -> None:
        self.damaged_at: float | None = None
        self.frames = 0  # that it has made something of
        self._codec = stream.codec_context
        self._reorders = reorders
        self._on_packet = on_packet
        self._unreported: deque[tuple[Packet, float]] = deque(maxlen=_MOST_IN_FLIGHT)
        self._times: dict[int, float] = {}
        self._serial = 0
        self._zero: float | None = None
        self._latest = -math.inf
        self._dropping = False
        # The container's ratio overrules the codec's, which alone can change in mid-stream.
        ratio = stream.sample_aspect_ratio
        self._container_ratio = None if ratio == self._codec.sample_aspect_ratio else ratio
        self._geometry = Geometry()
        self._missed_one = False
        self._shown: av.VideoFrame | None = None
        self._blind_until = -math.inf

    def decode(self, packet: Packet, time: float, skip: bool = False) -> Iterable[Picture]:
        """`skip` saves the work, for this packet and for those that depend on it."""
        pictures = self._decode(packet, time, skip)
        self._pass_on(packet, time)  # Afterwards, because the hook may change it.
        return pictures

    def drain(self) -> Iterable[Picture]:
        """The frames still inside the decoder when the packets have ended."""
        pictures = self._pictures(None)
        self._report()
        return pictures

    def _restart(self) -> None:
        """Makes a drained decoder ready for a key frame."""
        self._codec.flush_buffers()
        self._times.clear()

    def _decode(self, packet: Packet, time: float, skip: bool) -> list[Picture]:
        self._dropping = skip or (self._dropping and not packet.is_keyframe)
        pictures = []
        if not self._dropping:
            self._serial += 1
            self._times.pop(self._serial - _MOST_IN_FLIGHT, None)
            if not packet.is_discard:
                self._times[self._serial] = time
            # The decoder hands a packet's pts on to its frame, so that carries a number which is unique.
            pts, packet.pts = packet.pts, self._serial
            pictures = self._pictures(packet)
            packet.pts = pts
        if self._unreported:
            self._report()
        return pictures

    def _pass_on(self, packet: Packet, time: float) -> None:
        """The first packets wait for the first frame, from which they are timed."""
        if self._on_packet is None:
            return
        if self._zero is None:
            self._unreported.append((packet, time))
        else:
            self._on_packet(packet, time - self._zero if time > self._zero else 0.0)

    def _report(self) -> None:
        while self._unreported and self._zero is not None:
            self._pass_on(*self._unreported.popleft())

    def _pictures(self, packet: Packet | None) -> list[Picture]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self._missed_one = True
            self._note_damage(max(self._latest, 0.0))
            return []
        pictures = []
        for frame in frames:
            self.frames += 1
            time = self._take_time(frame)
            if time is None:
                continue
            if frame.key_frame or self._zero is None:
                self._geometry = self._read_geometry(frame)
            if self._zero is None:
                self._zero = time
            time -= self._zero
            if time > self._latest and not self._is_spoilt(frame, time):
                self._latest, self._shown = time, frame
                pictures.append(Picture(frame, time, self._geometry))
        return pictures

    def _take_time(self, frame: av.VideoFrame) -> float | None:
        serial = frame.pts or self._serial
        if self._reorders:
            return self._times.pop(serial, None)
        # The earliest time that is left, but not one so early that its frame must have been lost.
        for earliest in list(self._times):
            time = self._times.pop(earliest)
            if earliest >= serial - (0 if frame.key_frame else self._codec.reorder_depth):
                return time
        return None

    def _read_geometry(self, frame: av.VideoFrame) -> Geometry:
        # Not frame.side_data, whose reference cycle would keep each frame until a garbage collection.
        matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
        ratio = self._container_ratio or self._codec.sample_aspect_ratio or 1
        return declared_geometry(None if matrix is None else bytes(matrix), float(ratio))

    def _is_spoilt(self, frame: av.VideoFrame, time: float) -> bool:
        """A patch stays in the picture until the next key frame, and a large one looks like a moving body.

        Most patches in a fixed view are invisible, and withholding those too would hide real falls.
        """
        missed_one, self._missed_one = self._missed_one, False
        if frame.is_corrupt:
            self._note_damage(time)
        elif frame.key_frame:
            self._blind_until = -math.inf
            return False
        elif not missed_one:
            return time < self._blind_until
        if time >= self._blind_until and self._shown and _differs_visibly(frame, self._shown):
            self._blind_until, self._shown = time + _LONGEST_BLIND_S, None
        return time < self._blind_until

    def _note_damage(self, time: float) -> None:
        if self.damaged_at is None:
            self.damaged_at = time


def _differs_visibly(frame: av.VideoFrame, other: av.VideoFrame) -> bool:
    if (frame.width, frame.height) != (other.width, other.height):
        return True
    step = max(frame.height // _SAMPLED_ROWS, 1)
    ours, theirs = (luma(each)[::step, ::step].astype(np.int16) for each in (frame, other))
    return bool(np.mean(np.abs(ours - theirs) > _VISIBLE_LEVELS) > _VISIBLE_SHARE)
