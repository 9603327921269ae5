"""Cameras that send JPEG pictures: many in one reply, or one for each request."""

import io
import itertools
import re
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from fractions import Fraction

import av

from harec_edge.errors import SourceError
from harec_edge.sources.containers import open_container
from harec_edge.sources.download import Download
from harec_edge.sources.source import Packet
from harec_edge.sources.streams import UNDECODABLE, StreamConnection

_SNAPSHOT_FPS = 15.0
_REPEAT_AFTER_S = 0.5
_MOST_BYTES = 64 << 20
_MOST_HEADER_BYTES = 4096
_START = b"\xff\xd8\xff"
_HEADERS = re.compile(rb"[\s -~]*")
# Any marker but a stuffed zero, a restart or padding, all of which belong to the picture's data.
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_START_OF_IMAGE, _END_OF_IMAGE = 0xD8, 0xD9


def sends_jpeg(download: Download) -> bool:
    """Whether the body begins with a JPEG, perhaps after a boundary and headers of any form."""
    while True:
        text = _HEADERS.match(download.head)
        after = download.head[text.end() :] if text else b""
        if len(after) >= len(_START) or len(download.head) > _MOST_HEADER_BYTES or not download.look_ahead():
            return after.startswith(_START)


def split_jpegs(read: Callable[[], bytes]) -> Iterator[bytes]:
    """Each picture as soon as its last byte has come, and an empty string for each read that ends none.

    It goes by the pictures' own markers, since cameras get boundaries and lengths wrong. FFmpeg's parser
    would hold each picture until the next begins.
    """
    data = bytearray()
    position = 0  # of the next marker to look for, or 0 outside a picture
    while chunk := read():
        data += chunk
        whole = False
        while True:
            if not position:
                start = data.find(_START)
                del data[: start if start >= 0 else 1 - len(_START)]
                if start < 0:
                    break
                position = 2
            marker = _MARKER.search(data, position)
            if marker is None:
                position = max(position, len(data) - 1)
                break
            at, position = marker.span()
            if data[at + 1] == _END_OF_IMAGE:
                whole = True
                yield bytes(data[:position])
                del data[:position]
                position = 0
            elif data[at + 1] == _START_OF_IMAGE:  # The picture before it was cut off.
                del data[:at]
                position = 0
            elif position + 2 <= len(data):  # Skipped by its length: it may hold a whole thumbnail.
                position += int.from_bytes(data[position : position + 2])
            else:
                position = at
                break
        if len(data) > _MOST_BYTES:
            data, position = bytearray(), 0
        if not whole:
            yield b""


class JpegCamera(StreamConnection):
    """Reads a reply that `sends_jpeg`. If it ends after one picture, `request` fetches each next one."""

    _when_only_other_data_comes = UNDECODABLE

    def __init__(
        self,
        download: Download,
        request: Callable[[], Download],
        name: str,
        fps: float | None,
        timeout_s: float,
    ) -> None:
        self._download = download
        self._request = request
        self._interval_s = 1 / (fps or _SNAPSHOT_FPS)
        self._jpegs = split_jpegs(download.read)
        pictures = filter(None, self._jpegs)
        # A few, because a photo can carry a second picture after its end.
        self._first = list(itertools.islice(pictures, 3 if download.has_end else 1))
        self.is_recording = len(self._first) == 3
        if not self._first:
            raise SourceError(f"cannot read {name}: {download.failure or 'its picture is cut short'}")
        if download.has_end:
            del self._first[1:]
        # The first picture, opened as a file, lends its stream and its decoder to them all.
        super().__init__(
            *open_container(io.BytesIO(self._first[0]), name, {}, format="jpeg_pipe"), name, timeout_s
        )

    def close(self) -> None:
        super().close()
        self._download.close()

    def _demux(self) -> Iterator[Packet]:
        pictures = 0
        for jpeg in itertools.chain(self._first, self._jpegs):
            pictures += bool(jpeg)
            yield self._packet(jpeg)
        if pictures == 1 and self._download.failure != "timed out":
            yield from map(self._packet, self._snapshots(self._first[0]))

    def _why_it_ended(self) -> str:
        return self._download.failure or super()._why_it_ended()

    def _packet(self, jpeg: bytes) -> Packet:
        # Copied, because a decoder may read a little past the end, where only FFmpeg's own buffers have room.
        packet: Packet = av.Packet(len(jpeg))
        if jpeg:
            packet.update(jpeg)
            packet.stream, packet.is_keyframe = self._stream, True
            packet.time_base = self._stream.time_base or Fraction(1, 25)
        return packet

    def _snapshots(self, last: bytes) -> Iterator[bytes]:
        due = shown_at = time.monotonic()
        while True:
            due = max(due + self._interval_s, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0))
            jpeg = None
            # A busy camera refuses a request now and then.
            with suppress(SourceError), closing(self._request()) as download:
                download.deadline = time.monotonic() + self._timeout_s
                jpeg = next(filter(None, split_jpegs(download.read)), None)
            now = time.monotonic()
            if jpeg is None and now > shown_at + self._interval_s + self._timeout_s:
                self._download.failure = "it gives no more pictures"
                return
            # Asked faster than it films, a camera repeats itself, which would look like jerky motion.
            if jpeg and (jpeg != last or now > shown_at + _REPEAT_AFTER_S):
                last, shown_at = jpeg, now
                yield jpeg
