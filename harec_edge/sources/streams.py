"""Network streams."""

import re
import time
from collections.abc import Iterator

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.sources.decoding import UNTIMED_FORMATS, explain, nominal_fps, open_container
from harec_edge.sources.live import LiveFeed
from harec_edge.sources.redaction import redact_url
from harec_edge.sources.source import Feed, Packet, PacketHook
from harec_edge.sources.video import VideoFile

_SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "tcp", "udp")
_PASSWORD_THAT_ENDS_THE_HOST = re.compile(r"[^/?#@\[:]*:(?![0-9]+[/?#])[^@]*[/?#].*@")
_URL_OPTIONS = {
    # No "file": a server's playlist must not reach this machine's files.
    "protocol_whitelist": ",".join((*_SCHEMES, "rtp", "tls", "crypto", "httpproxy")),
    # Over UDP a lost packet smears the picture until the next key frame, which looks like motion.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    "analyzeduration": "300000",
}
# The wait for a key frame, in time-outs: a camera that saves bandwidth sends one only now and then.
_KEY_FRAME_TIMEOUTS = 10


class StreamConnection:
    """An open live container."""

    on_packet: PacketHook | None = None

    def __init__(self, container: InputContainer, stream: VideoStream, name: str, timeout_s: float) -> None:
        self.name = name
        self.fps = nominal_fps(stream)
        self._container = container
        self._stream = stream
        self._timeout_s = timeout_s
        self._timed = container.format.name not in UNTIMED_FORMATS
        self._packets = self._demux()
        self._decoded_at = time.monotonic()

    def read(self) -> list[tuple[av.VideoFrame, float | None]]:
        with av.logging.Capture():  # As in open_container.
            packet = self._next_video_packet()
        try:
            frames = self._stream.decode(packet)
        except av.FFmpegError:
            frames = []  # The next key frame repairs the picture.
        if self.on_packet:
            self.on_packet(packet, 0.0)
        if frames:
            self._decoded_at = time.monotonic()
        elif time.monotonic() > self._decoded_at + _KEY_FRAME_TIMEOUTS * self._timeout_s:
            raise SourceError(f"lost {self.name}: it sends no frame that can be decoded")
        return [(frame, frame.time if self._timed else time.monotonic()) for frame in frames]

    def close(self) -> None:
        with av.logging.Capture():
            self._container.close()

    def _demux(self) -> Iterator[Packet]:
        return self._container.demux()

    def _next_video_packet(self) -> Packet:
        # FFmpeg's own time-out misses a camera that still sends sound.
        deadline = time.monotonic() + self._timeout_s
        reason = "the stream ended"
        try:
            for packet in self._packets:
                if packet.size and packet.stream is self._stream:
                    return packet
                if time.monotonic() > deadline:
                    reason = "timed out"
                    break
        except av.FFmpegError as error:
            reason = explain(error)
        raise SourceError(f"lost {self.name}: {reason}")


def open_url(url: str, timeout_s: float, reconnect: bool, on_packet: PacketHook | None) -> Feed:
    """A live feed, or a recording if the URL serves a file with an end."""
    name = redact_url(url)
    scheme, _, rest = url.partition("://")
    if scheme.lower() not in _SCHEMES:
        raise SourceError(f"cannot read {name}: expected one of {', '.join(_SCHEMES)}, got {scheme}")
    if _PASSWORD_THAT_ENDS_THE_HOST.match(rest):
        raise SourceError(f"cannot read {name}: in a password, write / ? and # as %2F %3F and %23")

    def open_stream() -> tuple[InputContainer, VideoStream]:
        location = f"{scheme.lower()}://{rest}"
        return open_container(location, name, _URL_OPTIONS, timeout=(timeout_s, timeout_s))

    container, stream = open_stream()
    if container.duration:
        return VideoFile(container, stream, name)
    first = StreamConnection(container, stream, name, timeout_s)
    return LiveFeed(lambda: StreamConnection(*open_stream(), name, timeout_s), reconnect, first, on_packet)
