"""Finding out what a URL serves: a live stream, pictures, or a recording with an end."""

import errno
import re
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from harec_edge.errors import SourceError
from harec_edge.sources.containers import BRIEF_ANALYSIS, CannotOpen, open_container
from harec_edge.sources.download import Download
from harec_edge.sources.jpeg import JpegCamera, sends_jpeg
from harec_edge.sources.redaction import redact_url
from harec_edge.sources.streams import StreamConnection
from harec_edge.sources.tls import Trust
from harec_edge.sources.video import VideoFile

_SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "tcp", "udp")
_BYTE_SCHEMES = ("http", "https", "tcp")
_PASSWORD_THAT_ENDS_THE_HOST = re.compile(r"[^/?#@\[:]*:(?![0-9]+[/?#])[^@]*[/?#].*@")
_OPTIONS = BRIEF_ANALYSIS | {
    # No "file": a server's playlist must not reach this machine's files.
    "protocol_whitelist": ",".join((*_SCHEMES, "rtp", "tls", "crypto", "httpproxy")),
    # Over UDP a lost packet smears the picture until the next key frame.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
}
# No other transport would fare better.
_FINAL_ERRORS = (
    ConnectionRefusedError,
    av.error.ExitError,
    av.error.HTTPUnauthorizedError,
    av.error.HTTPForbiddenError,
    av.error.HTTPNotFoundError,
)
_PLAYLIST_FORMATS = ("hls", "sdp")
_OPENING_TIMEOUTS = 3


class _DownloadedStream(StreamConnection):
    def __init__(
        self, container: InputContainer, stream: VideoStream, name: str, timeout_s: float, download: Download
    ) -> None:
        super().__init__(container, stream, name, timeout_s)
        self._download = download

    def close(self) -> None:
        super().close()
        self._download.close()

    def _why_it_ended(self) -> str:
        return self._download.failure or super()._why_it_ended()


class Server:
    """One URL. `fps` is the rate of a recording that has no times, or of asking for snapshots."""

    def __init__(self, url: str, fps: float | None, timeout_s: float, certificate: Path | None) -> None:
        self._name = redact_url(url)
        scheme, _, rest = url.partition("://")
        self._scheme = scheme.lower()
        if self._scheme not in _SCHEMES:
            raise SourceError(
                f"cannot read {self._name}: expected one of {', '.join(_SCHEMES)}, got {scheme}"
            )
        if _PASSWORD_THAT_ENDS_THE_HOST.match(rest):
            raise SourceError(f"cannot read {self._name}: in a password, write / ? and # as %2F %3F and %23")
        self._url = f"{self._scheme}://{rest}"
        self._fps = fps
        self._timeout_s = timeout_s
        self._trust = Trust(self._url, certificate, timeout_s)

    def connect(self) -> StreamConnection | VideoFile:
        try:
            return self._connect_by_bytes() if self._scheme in _BYTE_SCHEMES else self._connect_directly()
        except CannotOpen:
            objection = self._trust.objection() if self._trust.applies else None
            if objection is None:
                raise
        raise SourceError(f"cannot read {self._name}: {objection}")

    def reconnect(self) -> StreamConnection:
        found = self.connect()
        if isinstance(found, VideoFile):
            found.close()
            raise SourceError(f"{self._name} now serves a recording")
        return found

    def _connect_directly(self) -> StreamConnection | VideoFile:
        try:
            container, stream = self._open(self._url)
        except CannotOpen as error:
            # Never for rtsps, whose video would then travel in the clear.
            if self._scheme != "rtsp" or issubclass(error.kind, _FINAL_ERRORS):
                raise
            container, stream = self._open(self._url, {"rtsp_transport": "udp"})
        if _has_duration(container, stream):
            return VideoFile(container, stream, self._name, self._fps)
        return StreamConnection(container, stream, self._name, self._timeout_s)

    def _connect_by_bytes(self) -> StreamConnection | VideoFile:
        """A live stream is read from the reply that revealed it, since a camera may allow only one."""
        with ExitStack() as stack:
            download = self._download(self._url)
            stack.callback(download.close)
            download.deadline = time.monotonic() + _OPENING_TIMEOUTS * self._timeout_s
            found = self._read_reply(download)
            download.deadline = float("inf")
            if found:
                stack.pop_all()
                return found
        # FFmpeg must make its own requests, to seek in a file or to follow a playlist.
        if self._trust.applies and download.head.startswith(b"#EXTM3U"):
            # It would not check the certificate for the segments, so it is given each one ready opened.
            separately = {"http_persistent": "0", "http_multiple": "0"}
            container, stream = self._open(self._url, separately, io_open=self._open_segment)
        else:
            container, stream = self._open(self._url)
        if container.duration or container.format.name not in _PLAYLIST_FORMATS:
            return VideoFile(container, stream, self._name, self._fps)
        return StreamConnection(container, stream, self._name, self._timeout_s)

    def _read_reply(self, download: Download) -> StreamConnection | VideoFile | None:
        """None for a whole file or a playlist."""
        if sends_jpeg(download):
            camera = JpegCamera(
                download, lambda: self._download(self._url), self._name, self._fps, self._timeout_s
            )
            if not camera.is_recording:
                return camera
            camera.close()
        if download.failure:
            raise SourceError(f"cannot read {self._name}: {download.failure}")
        if download.has_end or download.head.startswith(b"#EXTM3U"):
            return None
        container, stream = self._open(download)
        # A fragmented MP4, which its "mvex" box announces, declares only its first fragment's duration.
        if _has_duration(container, stream) and b"mvex" not in download.head:
            return VideoFile(container, stream, self._name, self._fps)
        return _DownloadedStream(container, stream, self._name, self._timeout_s, download)

    def _open(
        self, location: str | Download, options: dict[str, str] | None = None, **arguments: Any
    ) -> tuple[InputContainer, VideoStream]:
        options = _OPTIONS | self._trust.options() | (options or {})
        return open_container(location, self._name, options, timeout=self._timeout_s, **arguments)

    def _download(self, url: str, options: dict[str, str] | None = None) -> Download:
        return Download(url, self._name, (options or {}) | _OPTIONS | self._trust.options(), self._timeout_s)

    def _open_segment(self, url: str, _flags: int, options: dict[str, str]) -> Download:
        try:
            return self._download(url, options)
        except SourceError:
            raise av.error.OSError(errno.EIO, "a segment of its playlist cannot be read") from None


def _has_duration(container: InputContainer, stream: VideoStream) -> bool:
    """An MP4 whose index lists no frames is fragmented, and may go on for ever."""
    return bool(container.duration and (stream.frames or not container.format.name.startswith("mov,")))
