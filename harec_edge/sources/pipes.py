"""Video that another program writes to a pipe."""

import logging
import os
import queue
import select
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from harec_edge.errors import SourceError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.sources.backlog import Backlog, News
from harec_edge.sources.containers import BRIEF_ANALYSIS, open_container
from harec_edge.sources.live import CLOSE_WAIT_S, Lost
from harec_edge.sources.picture import Picture
from harec_edge.sources.source import Feed, PacketHook, Skipping, StatusChange
from harec_edge.sources.timing import STREAMED
from harec_edge.sources.video import VideoFile

_log = logging.getLogger(__name__)

_POLL_MS = 100
_OPTIONS = BRIEF_ANALYSIS | {"protocol_whitelist": "none"}  # A playlist cannot send FFmpeg anywhere else.


class PipeFeed(Feed):
    """Reads a named pipe, or standard input for None, to its end. No frame is dropped: the writer waits.

    FFmpeg reads on a thread, because nothing can interrupt it while it waits for a writer that has stalled.
    """

    def __init__(
        self,
        path: Path | None,
        fps: float | None,
        timeout_s: float,
        wait: bool,
        on_packet: PacketHook | None,
        skipping: Skipping | None,
    ) -> None:
        self.name = "standard input" if path is None else str(path)
        self.fps = fps or ASSUMED_FPS
        self.on_packet = on_packet
        self.skipping = skipping
        self._timeout_s = timeout_s
        self._wait = wait
        self._backlog = Backlog(live=False)
        self._closed = False
        if path is None and os.isatty(0):
            raise SourceError("expected video on standard input, got a terminal")
        try:
            self._pipe = os.dup(0) if path is None else os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError as error:
            raise SourceError(f"cannot read {self.name}: {error.strerror}") from error
        self._poll = select.poll()
        self._poll.register(self._pipe, select.POLLIN)
        self._thread = threading.Thread(target=self._run, args=(fps,), name="harec-source", daemon=True)
        self._thread.start()

    def updates(self) -> Iterator[Picture | StatusChange]:
        yield StatusChange("connecting", 0.0)
        latest, stalled = None, False
        while True:
            try:
                item = self._backlog.take() if stalled or latest is None else self._take_in_time()
            except queue.Empty:
                stalled, loss = True, Lost(self.name, "timed out")
                yield StatusChange("lost", latest or 0.0, loss.cause)
                if not self._wait:
                    raise loss from None
                _log.warning("%s; waiting", loss)
                continue
            if item is None:
                return
            if isinstance(item, Exception):
                raise item
            if stalled:
                _log.warning("%s is back", self.name)
            latest, stalled = item.timestamp, False
            yield item

    def interrupt(self) -> None:
        self._backlog.interrupt()

    def close(self) -> None:
        self._closed = True
        self._backlog.close()
        if threading.current_thread() is not self._thread:
            self._thread.join(CLOSE_WAIT_S)

    def read(self, size: int) -> bytes:
        """For FFmpeg. Closing the feed ends the file."""
        while not self._closed:
            if self._poll.poll(_POLL_MS):
                return os.read(self._pipe, size)
        return b""

    def _take_in_time(self) -> Picture | News:
        """Raises `queue.Empty` once the writer has stalled. A packet that is held back shows it has not."""
        deadline = time.monotonic() + self._timeout_s
        while (left_s := deadline - time.monotonic()) > 0:
            with suppress(queue.Empty):
                return self._backlog.take(left_s)
            if self.skipping:
                deadline = self.skipping.held_at + self._timeout_s
        return self._backlog.take(0)

    def _run(self, fps: float | None) -> None:
        try:
            opened = open_container(self, self.name, _OPTIONS)
            with closing(VideoFile(*opened, self.name, fps, STREAMED)) as video:
                self.fps, video.on_packet, video.skipping = video.fps, self.on_packet, self.skipping
                for picture in video.pictures():
                    if self._closed:
                        return
                    self._backlog.put(picture)
                self.cut_short = video.cut_short
            self._backlog.tell(None)
        except Exception as error:
            self._backlog.tell(error)
        finally:
            os.close(self._pipe)
