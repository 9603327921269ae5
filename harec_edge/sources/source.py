"""What every kind of source has in common."""

from __future__ import annotations

import math
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias

from harec_edge.features.clock import note_frame

if TYPE_CHECKING:
    import av

    from harec_edge.sources.picture import Picture, Pixels

NO_TIMES = "%s has no timestamps: assuming %g frames a second; give fps if that is wrong"
LONGEST_HOLD_S = 12.6  # of a packet while nothing moves: x264's 250 frames between key frames, at 20 fps
_HOLDING_S = 0.5

Packet: TypeAlias = "av.Packet[Any]"
PacketHook: TypeAlias = Callable[["Packet", float], object]
SourceStatus = Literal["connecting", "ok", "no-signal", "lost", "ended"]


class StatusChange(NamedTuple):
    """A source's new status, from `timestamp` on its frames' clock. `cause` holds no password."""

    status: SourceStatus
    timestamp: float
    cause: str | None = None


@dataclass
class Skipping:
    """What the consumer of a source that skips, and its decoder, tell each other. Times are monotonic."""

    paused_until: float = -math.inf
    held_at: float = -math.inf  # when a packet was last held back
    frames: int = 0  # that were never decoded


class Feed(ABC):
    """One kind of source, opened."""

    name: str
    fps: float
    live = False
    cut_short = False
    on_packet: PacketHook | None = None
    skipping: Skipping | None = None

    @abstractmethod
    def updates(self) -> Iterator[Picture | StatusChange]:
        """Decodes, in order, and tells when it is connecting or lost. Called once."""

    def interrupt(self) -> None:  # noqa: B027 - only a feed that waits has anything to do
        """Wakes a consumer that waits for a picture. Safe in a signal handler."""

    def close(self) -> None:  # noqa: B027 - a feed may hold nothing open
        """Releases the file or device."""


class Source:
    """An iterator of `(frame, timestamp)`. It closes at its end, after a `with` block, or once dropped."""

    def __init__(self, feed: Feed, colour: bool, rotate: int = 0, pixel_ratio: float | None = None) -> None:
        self._feed = feed
        self._skipping = feed.skipping or Skipping()
        self._colour = colour
        self._rotate = rotate
        self._pixel_ratio = pixel_ratio
        self._updates = feed.updates()
        self._waiting: Picture | None = None
        self._status: SourceStatus | None = None
        self._timestamp = 0.0
        self._stopped = False
        self._close = weakref.finalize(self, feed.close)

    @property
    def name(self) -> str:
        """The source in words, without any password."""
        return self._feed.name

    @property
    def live(self) -> bool:
        """Whether frames arrive in real time, so that a consumer that is too slow misses some."""
        return self._feed.live

    @property
    def fps(self) -> float:
        """The nominal rate. Timestamps are the truth."""
        return self._feed.fps

    @property
    def cut_short(self) -> bool:
        """Whether damage ended a video early. A logged warning says where."""
        return self._feed.cut_short

    @property
    def skipped(self) -> int:
        """How many frames `skip_still` has left undecoded so far."""
        return self._skipping.frames

    @property
    def holding(self) -> bool:
        """Whether a silence is due to `skip_still`: packets are coming, and their pictures will follow."""
        return time.monotonic() - self._skipping.held_at < _HOLDING_S

    def pause_skipping(self, seconds: float) -> None:
        """Decodes every frame for a while, as for someone who is watching. Safe from another thread."""
        self._skipping.paused_until = time.monotonic() + seconds

    def updates(self) -> Iterator[Picture | StatusChange]:
        """The remaining frames unconverted, and each change of status as it happens. The last is `ended`."""
        while not self._stopped and (item := self._waiting or next(self._updates, None)) is not None:
            self._waiting, self._timestamp = None, item.timestamp
            if isinstance(item, StatusChange):
                self._status = item.status
                yield item
            elif self._status != "ok":
                self._status, self._waiting = "ok", item
                yield StatusChange("ok", item.timestamp)
            else:
                note_frame(id(self), item.timestamp, self._feed.live)
                yield self._as_asked(item) if self._rotate or self._pixel_ratio else item
        self.close()
        if self._status != "ended":
            self._status = "ended"
            yield StatusChange("ended", self._timestamp, "damaged or cut short" if self.cut_short else None)

    def pictures(self) -> Iterator[Picture]:
        """The remaining frames unconverted, for a caller that needs colour only now and then."""
        return (item for item in self.updates() if not isinstance(item, StatusChange))

    def stop(self) -> None:
        """Ends the iteration. Safe from another thread and in a signal handler."""
        self._stopped = True
        self._feed.interrupt()

    def close(self) -> None:
        """Releases the file or device. From another thread, call `stop` instead."""
        self.stop()
        self._close()

    def _as_asked(self, picture: Picture) -> Picture:
        geometry = picture.geometry.turned(self._rotate)
        ratio = self._pixel_ratio or geometry.pixel_ratio
        return picture._replace(geometry=geometry._replace(pixel_ratio=ratio))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Pixels, float]:
        picture = next(self.pictures())
        return picture.pixels(self._colour), picture.timestamp

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Source {self.name}>"
