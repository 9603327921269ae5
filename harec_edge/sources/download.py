"""The bytes of an HTTP reply or a TCP stream. FFmpeg fetches them, and sees to passwords and redirects."""

import errno
import math
import time

import av

from harec_edge.sources.containers import explain, open_input

_CHUNK_BYTES = 1 << 16
# What servers declare as the length of a stream that has none.
_ENDLESS_SIZES = (2**31 - 1, 2**32 - 1)
_ENDLESS_FROM = 10**11


class Download:
    """A file object for FFmpeg. A failure ends the file, and `failure` says why.

    `head` is its first 64 KiB, as far as they have come.
    """

    def __init__(self, url: str, name: str, options: dict[str, str], timeout_s: float) -> None:
        options = options | {"raw_packet_size": str(_CHUNK_BYTES)}
        self._container = open_input(url, name, options, format="data", timeout=timeout_s)
        self._packets = self._container.demux()
        self._unread = b""
        self.head = b""
        self.failure: str | None = None
        self.deadline = math.inf
        size = self._container.size
        self.has_end = bool(size and size < _ENDLESS_FROM and size not in _ENDLESS_SIZES)

    def look_ahead(self) -> bool:
        """Fetches more, which `read` will still give. False at the end."""
        chunk = b""
        if time.monotonic() > self.deadline:
            self.failure = "timed out"
        elif not self.failure:
            try:
                with av.logging.Capture():  # As in open_input.
                    packet = next(self._packets, None)
                chunk = bytes(packet) if packet is not None and packet.size else b""
            except av.FFmpegError as error:
                # FFmpeg calls it an error when a server ends a reply that has no length.
                if self.has_end or error.errno != errno.EIO:
                    self.failure = explain(error)
        self._unread += chunk
        if len(self.head) < _CHUNK_BYTES:
            self.head += chunk
        return bool(chunk)

    def read(self, size: int = _CHUNK_BYTES) -> bytes:
        """Waits only until something has come."""
        if not self._unread:
            self.look_ahead()
        chunk, self._unread = self._unread[:size], self._unread[size:]
        return chunk

    def close(self) -> None:
        with av.logging.Capture():
            self._container.close()
