"""A camera's last seconds, in memory: its own packets or, if it has none worth keeping, small pictures."""

import io
import itertools
import math
from collections import deque
from typing import Any

import av
from av.video.reformatter import VideoReformatter

from harec_edge.sources.containers import UNTIMED_FORMATS
from harec_edge.sources.picture import Picture

LEAD_S = 10.0  # of a clip, before its condition began
_NOTICE_S = 4.0  # after a condition began, by which it is known
_MOST_BYTES = 48_000_000
_COMPRESSED = ("h264", "hevc", "mjpeg", "mpeg4", "mpeg2video", "vp8", "vp9", "av1")
_MJPEG_INTERVAL_S = 0.12
_STILL_SIDE = 320


class Format:
    """What a connection's packets need to be written, kept for after it has closed."""

    def __init__(self, stream: Any, retimed: bool) -> None:
        codec = stream.codec_context
        self.codec: str = codec.codec.canonical_name
        self.identity = self.codec, codec.width, codec.height, codec.extradata
        # Such packets are timed in decoding order, which is not the order in which B-frames are shown.
        untimed = retimed or stream.container.format.name in (*UNTIMED_FORMATS, "avi")
        self.plays_in_browsers = (
            self.codec == "h264"
            and codec.pix_fmt in ("yuv420p", "yuvj420p")
            and not (untimed and codec.has_b_frames)
        )
        # A stream of an output that is never written is how PyAV keeps a copy of the codec's parameters.
        self.template = av.open(io.BytesIO(), "w", "matroska").add_stream_from_template(stream, opaque=True)


class Shot:
    """What can be decoded by itself: packets from a key frame on, each with its time, or one still."""

    __slots__ = ("format", "packets", "size", "still", "time")

    def __init__(self, time: float, format: Format | None = None, still: Picture | None = None) -> None:
        self.time = time
        self.format = format
        self.still = still
        self.packets: list[tuple[bytes, float]] = []
        self.size = 0


class Reel:
    """Times are the source's. One thread adds to it, and another may cut from it."""

    def __init__(self, retimed: bool) -> None:
        self.keep_from = math.inf  # for clips that are still being filmed
        self.shown_to = math.inf  # A source that skips gives its packets well before their pictures.
        self.filling_up = False
        self.format: Format | None = None  # None while it needs stills
        self._retimed = retimed
        self._shots: deque[Shot] = deque()
        self._open: Shot | None = None
        self._stream: object = None
        self._shrinker = VideoReformatter()

    def add_packet(self, packet: Any, time: float) -> None:
        if packet.stream is not self._stream:
            self._stream, self._open = packet.stream, None
            compressed = packet.stream.codec_context.codec.canonical_name in _COMPRESSED
            self.format = Format(packet.stream, self._retimed) if compressed else None
        shot = self._open
        if self.format and (packet.is_keyframe or self.format.codec == "mjpeg"):
            if shot and self.format.codec == "mjpeg" and time - shot.time < _MJPEG_INTERVAL_S:
                return
            shot = self._open = Shot(time, self.format)
            self._add(shot)
        if shot and shot.size < _MOST_BYTES:
            shot.packets.append((bytes(packet), time))
            shot.size += packet.size

    def add_still(self, picture: Picture) -> None:
        """Shrinking costs a small part of what encoding would."""
        frame = picture.frame
        step = -(-max(frame.width, frame.height) // _STILL_SIDE)
        width, height = (max(side // step // 2 * 2, 2) for side in (frame.width, frame.height))
        small = self._shrinker.reformat(frame, width, height, "yuv420p", interpolation="POINT", threads=1)
        shot = Shot(picture.timestamp, still=picture._replace(frame=small))
        shot.size = width * height * 3 // 2
        self._add(shot)

    def cut(self, since: float, end: float) -> list[Shot]:
        """From the last key frame that is `LEAD_S` before `since`, in the one format that `since` had."""
        shots = [shot for shot in self._shots.copy() if shot.time <= end and (shot.still or shot.packets)]
        if not shots:
            return []
        first, middle = (
            max(sum(shot.time <= time for shot in shots) - 1, 0) for time in (since - LEAD_S, since)
        )
        *whole, growing = (shot for shot in shots[first:] if _identity(shot) == _identity(shots[middle]))
        last = Shot(growing.time, growing.format, growing.still)
        last.packets = list(itertools.takewhile(lambda packet: packet[1] <= end + 1, growing.packets))
        return [*whole, last]

    def _add(self, shot: Shot) -> None:
        shots = self._shots
        if shots and shot.time < shots[-1].time:  # The source was opened anew.
            shots.clear()
        needed = min(min(shot.time, self.shown_to) - LEAD_S - _NOTICE_S, self.keep_from)
        shots.append(shot)
        while len(shots) > 1 and shots[1].time <= needed:
            shots.popleft()
        size = sum(each.size for each in shots)
        self.filling_up = size > _MOST_BYTES / 2
        while size > _MOST_BYTES and len(shots) > 2:
            size -= shots.popleft().size


def _identity(shot: Shot) -> object:
    return shot.format and shot.format.identity
