"""Live sources: a thread keeps reading and reconnecting, whatever the consumer does."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Protocol

from harec_edge.errors import SourceError
from harec_edge.sources.backlog import Backlog
from harec_edge.sources.picture import Picture
from harec_edge.sources.source import Feed, Packet, PacketHook, Skipping, StatusChange

_log = logging.getLogger(__name__)

_FIRST_RETRY_S = 0.25
_SLOWEST_RETRY_S = 1.5
CLOSE_WAIT_S = 1.0


class Lost(SourceError):
    """A camera that had been reached has failed."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.cause = cause

    def __str__(self) -> str:
        return "lost {}: {}".format(*self.args)


class Connection(Protocol):
    """One session with a camera. Opening it raises `SourceError`."""

    name: str
    fps: float
    on_packet: PacketHook | None
    skipping: Skipping | None

    def batches(self) -> Iterator[Iterable[Picture]]:
        """Yields what has come, timed from the first frame, within a limited time. Ends by raising `Lost`."""

    def close(self) -> None: ...


class LiveFeed(Feed):
    """Reads a camera in the background. Without `reconnect`, its loss is raised to the consumer."""

    live = True

    def __init__(
        self,
        connection: Connection,
        reconnect: Callable[[], Connection] | None,
        on_packet: PacketHook | None,
        skipping: Skipping | None,
    ) -> None:
        self.name = connection.name
        self.fps = connection.fps
        self.on_packet = on_packet
        self.skipping = skipping
        self._reconnect = reconnect
        self._backlog = Backlog(live=True)
        self._closed = threading.Event()
        self._origin: float | None = None
        self._session_start: float | None = None
        self._latest = 0.0
        self._lost = False
        self._retry_s = _FIRST_RETRY_S
        self._thread = threading.Thread(
            target=self._run, args=(connection,), name="harec-source", daemon=True
        )
        self._thread.start()

    def updates(self) -> Iterator[Picture | StatusChange]:
        yield StatusChange("connecting", 0.0)
        while (item := self._backlog.take()) is not None:
            if isinstance(item, Exception):
                raise item
            yield item

    def interrupt(self) -> None:
        self._backlog.interrupt()

    def close(self) -> None:
        self._closed.set()
        self._backlog.close()
        if threading.current_thread() is not self._thread:  # The garbage collector runs on any thread.
            self._thread.join(CLOSE_WAIT_S)

    def _run(self, first: Connection) -> None:
        connection: Connection | None = first
        try:
            while connection is not None:
                with closing(connection):
                    try:
                        return self._read(connection)
                    except Lost as loss:
                        self._report(loss)
                connection = self._connect_again()
        except Exception as error:
            self._backlog.tell(error)

    def _report(self, loss: Lost) -> None:
        if not self._lost:
            self._lost = True
            self._backlog.tell(StatusChange("lost", self._latest, loss.cause))
            if self._reconnect:
                _log.warning("%s; reconnecting", loss)
        if not self._reconnect:
            raise loss

    def _connect_again(self) -> Connection | None:
        while self._reconnect and not self._closed.wait(self._retry_s):
            self._retry_s = min(2 * self._retry_s, _SLOWEST_RETRY_S)
            try:
                return self._reconnect()
            except SourceError as error:
                _log.debug("%s", error)
        return None

    def _read(self, connection: Connection) -> None:
        self._session_start = None
        connection.skipping = self.skipping
        if self.on_packet:
            connection.on_packet = self._pass_on
        for pictures in connection.batches():
            if self._closed.is_set():
                return
            for picture in pictures:
                if self._closed.is_set():
                    return
                self._latest = self._on_our_clock(picture.timestamp)
                was_lost, self._lost = self._lost, False
                if was_lost:
                    _log.warning("%s is back", self.name)
                self._backlog.put(picture._replace(timestamp=self._latest), after_gap=was_lost)

    def _pass_on(self, packet: Packet, timestamp: float) -> None:
        if self.on_packet:
            self.on_packet(packet, self._on_our_clock(timestamp))

    def _on_our_clock(self, timestamp: float) -> float:
        """The camera's clock starts anew with each connection, so the outage is timed by ours."""
        if self._session_start is None:
            self._retry_s = _FIRST_RETRY_S
            now = time.monotonic()
            if self._origin is None:
                self._origin, self._session_start = now, 0.0
            else:
                self._session_start = max(now - self._origin, self._latest + _FIRST_RETRY_S)
        return self._session_start + timestamp
