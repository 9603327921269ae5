"""The frames and news that wait between a source's thread and its consumer."""

import itertools
import queue
import statistics
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from harec_edge.sources.picture import Picture
from harec_edge.sources.source import StatusChange

News: TypeAlias = StatusChange | Exception | None  # None is the end

_PATIENCE_S = 0.5  # how late a frame may be taken by a consumer that usually keeps up
_CATCH_UP = 0.8  # a burst is due a little faster than it was filmed, so that no delay lasts
_LONGEST_BURST_S = 8.0
_MOST_PIXELS = 40_000_000  # 60 MB: four seconds of 640x480 at 30 fps
_MOST_UNHURRIED = 8
_SLOW_AFTER_FRAMES = 3


class _Waiting(NamedTuple):
    serial: int
    picture: Picture
    due: float


class Backlog:
    """If `live`, frames are dropped once they are overdue. Otherwise the source's thread waits for room.

    A frame is due when it comes or, in a burst, when it would have come had the burst been even.
    """

    def __init__(self, live: bool) -> None:
        self._live = live
        self._room = threading.Condition()
        self._pictures: deque[_Waiting] = deque()
        self._news: deque[tuple[int, News]] = deque()
        self._serials = itertools.count()
        # A SimpleQueue, because a signal handler may put to it while its own thread waits on it.
        self._bell: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._interrupted = False
        self._due = self._timestamp = 0.0
        self._taken_at: float | None = None
        self._away_s: deque[float] = deque([0.0] * _SLOW_AFTER_FRAMES, _SLOW_AFTER_FRAMES)

    def put(self, picture: Picture, after_gap: bool = False) -> None:
        now = time.monotonic()
        step, self._timestamp = 0.0 if after_gap else picture.timestamp - self._timestamp, picture.timestamp
        self._due = min(max(self._due + _CATCH_UP * step, now), now + _LONGEST_BURST_S)
        with self._room:
            pictures = self._pictures
            if self._live:
                most = _MOST_PIXELS // (picture.frame.width * picture.frame.height)
                if len(pictures) > most and (picture.late_s or pictures[0].picture.late_s):
                    # What was held back comes as fast as it can be decoded, so it must wait for room.
                    patience_s = pictures[0].due + _PATIENCE_S - now
                    self._room.wait_for(lambda: len(pictures) <= most or self._interrupted, patience_s)
                while pictures and (len(pictures) > most or pictures[0].due + _PATIENCE_S < now):
                    pictures.popleft()
            else:
                self._room.wait_for(lambda: len(pictures) < _MOST_UNHURRIED or self._interrupted)
            pictures.append(_Waiting(next(self._serials), picture, self._due))
        self._ring()

    def tell(self, news: News) -> None:
        with self._room:
            self._news.append((next(self._serials), news))
        self._ring()

    def take(self, timeout_s: float | None = None) -> Picture | News:
        """The next frame or news, or None once interrupted. Raises `queue.Empty` after `timeout_s`."""
        asked = time.monotonic()
        if self._taken_at is not None:
            self._away_s.append(asked - self._taken_at)
            self._taken_at = None
        while not self._interrupted:
            with self._room:
                if self._live:
                    self._drop_overdue(asked)
                if self._pictures and not (self._news and self._news[0][0] < self._pictures[0].serial):
                    self._taken_at = time.monotonic()
                    self._room.notify()
                    return self._pictures.popleft().picture
                if self._news:
                    return self._news.popleft()[1]
            self._bell.get(timeout=timeout_s)
        return None

    def interrupt(self) -> None:
        """Wakes the consumer. Safe in a signal handler."""
        self._interrupted = True
        self._bell.put(None)

    def close(self) -> None:
        """Wakes the source's thread too."""
        self.interrupt()
        with self._room:
            self._room.notify()

    def _ring(self) -> None:
        with suppress(queue.Empty):
            self._bell.get_nowait()
        self._bell.put(None)

    def _drop_overdue(self, now: float) -> None:
        pictures = self._pictures
        while pictures and pictures[0].due + _PATIENCE_S < now:
            pictures.popleft()
        if len(pictures) > 1:
            period = (pictures[-1].picture.timestamp - pictures[0].picture.timestamp) / (len(pictures) - 1)
            if statistics.median(self._away_s) > period:  # It will never catch up, so the newest is best.
                while len(pictures) > 1 and pictures[1].due <= now:
                    pictures.popleft()
