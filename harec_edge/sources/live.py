"""Live sources: a thread keeps reading, so the consumer always gets the newest frame."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Protocol

from av import VideoFrame

from harec_edge.errors import SourceError
from harec_edge.sources.decoding import Timeline
from harec_edge.sources.picture import Picture
from harec_edge.sources.source import Feed, PacketHook, StatusChange

_log = logging.getLogger(__name__)

_FIRST_RETRY_S = 0.25
_SLOWEST_RETRY_S = 1.5
_CLOSE_WAIT_S = 1.0
# A frame that has waited this long is from before a stall.
_STALE_S = 0.3


class Connection(Protocol):
    """One session with a camera. Opening it and reading from it raise `SourceError`."""

    name: str
    fps: float
    on_packet: PacketHook | None

    def read(self) -> list[tuple[VideoFrame, float | None]]:
        """Waits a limited time for data, and returns the frames it completes, with the camera's times."""

    def close(self) -> None: ...


class LiveFeed(Feed):
    """Reads a camera in the background. Only the first connection must succeed at once."""

    live = True

    def __init__(
        self,
        connect: Callable[[], Connection],
        reconnect: bool,
        connection: Connection | None = None,
        on_packet: PacketHook | None = None,
    ) -> None:
        self.on_packet = on_packet
        self._changes: queue.SimpleQueue[StatusChange] = queue.SimpleQueue()
        connection = connection or connect()
        self.name = connection.name
        self.fps = connection.fps
        self._connect = connect
        self._reconnect = reconnect
        # A SimpleQueue, because a signal handler may put to it while its own thread waits on it.
        self._newest: queue.SimpleQueue[tuple[Picture | Exception | None, float]] = queue.SimpleQueue()
        self._interrupted = False
        self._closed = threading.Event()
        self._origin: float | None = None
        self._latest = -1.0
        self._retry_s = _FIRST_RETRY_S
        self._thread = threading.Thread(
            target=self._run, args=(connection,), name="harec-source", daemon=True
        )
        self._thread.start()

    def pictures(self) -> Iterator[Picture]:
        return (item for item in self.updates() if isinstance(item, Picture))

    def updates(self) -> Iterator[Picture | StatusChange]:
        yield StatusChange("connecting", 0.0)
        while not self._interrupted:
            asked = time.monotonic()
            item, arrived = self._newest.get()
            while not self._changes.empty():
                yield self._changes.get()
            if isinstance(item, Exception):
                raise item
            if item is not None and asked - arrived < _STALE_S:
                yield item

    def interrupt(self) -> None:
        self._interrupted = True
        self._newest.put((None, 0.0))

    def close(self) -> None:
        self._closed.set()
        if threading.current_thread() is not self._thread:  # The garbage collector runs on any thread.
            self._thread.join(_CLOSE_WAIT_S)

    def _run(self, first: Connection) -> None:
        connection: Connection | None = first
        try:
            while connection is not None:
                try:
                    with closing(connection):
                        return self._read(connection)
                except SourceError as error:
                    self._changes.put(StatusChange("lost", max(self._latest, 0.0), str(error)))
                    self._newest.put((None, 0.0))
                    if not self._reconnect:
                        raise
                    _log.warning("%s; reconnecting", error)
                connection = self._connect_again()
        except Exception as error:
            self._offer(error)

    def _connect_again(self) -> Connection | None:
        while not self._closed.wait(self._retry_s):
            self._retry_s = min(2 * self._retry_s, _SLOWEST_RETRY_S)
            try:
                connection = self._connect()
            except SourceError as error:
                _log.debug("%s", error)
            else:
                _log.warning("%s is back", self.name)
                return connection
        return None

    def _read(self, connection: Connection) -> None:
        timeline = Timeline(connection.fps)
        session_start: float | None = None
        if hook := self.on_packet:
            connection.on_packet = lambda packet, _: hook(packet, max(self._latest, 0.0))
        while not self._closed.is_set():
            for frame, camera_time in connection.read():
                if session_start is None:
                    session_start = self._begin_session()
                    self._changes.put(StatusChange("ok", session_start))
                self._latest = session_start + timeline.place(camera_time)
                self._offer(Picture(frame, self._latest))

    def _begin_session(self) -> float:
        """The camera's clock starts anew with each connection, so the outage is timed by ours."""
        self._retry_s = _FIRST_RETRY_S
        now = time.monotonic()
        if self._origin is None:
            self._origin = now
            return 0.0
        return max(now - self._origin, self._latest + _FIRST_RETRY_S)

    def _offer(self, item: Picture | Exception) -> None:
        with suppress(queue.Empty):
            self._newest.get_nowait()
        self._newest.put((item, time.monotonic()))
