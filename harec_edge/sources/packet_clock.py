"""Gives each packet its time before it is decoded, so that nothing about time depends on the decoder."""

import heapq
import itertools
from collections import deque

from av.video.stream import VideoStream

from harec_edge.sources.source import Packet
from harec_edge.sources.timeline import Timeline
from harec_edge.sources.timing import Moment, Timing

_MOST_REORDERED = 32


class PacketClock:
    """Takes packets in decoding order, and releases them in the same order with their times.

    Without a `timing` the packets are counted, at `fps`. `reorders` tells whether a packet's time is
    that of its own frame; if not, the times are in order, and frames must take them as they are shown.
    """

    def __init__(
        self, stream: VideoStream, fps: float, timing: Timing | None, origin: float | None = None
    ) -> None:
        self._codec = stream.codec_context
        # Not a Fraction, whose arithmetic would cost more than all the rest.
        self._tick, self._per_s = (stream.time_base or 0).as_integer_ratio()
        self._fps = fps
        self._timing = timing
        self._timeline = Timeline(fps, timing, origin) if timing else None
        # AVI stores no presentation times, and FFmpeg's guesses are shuffled if there are B-frames.
        self.reorders = bool(timing and not timing.by_arrival) and stream.container.format.name != "avi"
        self._waiting: deque[tuple[Packet, Moment]] = deque()
        self._unsorted: list[tuple[float, int, Moment]] = []
        self._numbers = itertools.count()
        self._stamp = -1 / fps
        self._shift: float | None = None
        self._sorted_to = -float("inf")
        self._overtaken = 0

    @property
    def origin(self) -> float | None:
        """The stream's own time at timestamp 0."""
        return self._timeline.origin if self._timeline else None

    def add(self, packet: Packet, arrival: float | None = None) -> list[tuple[Packet, float]]:
        """Returns the packets whose time is now known."""
        moment = Moment(0.0, arrival)
        self._waiting.append((packet, moment))
        if packet.is_discard:  # An edit list hides it, but later frames are predicted from it.
            moment.time = 0.0
        elif not (self._timeline and self._timing):
            moment.time = next(self._numbers) / self._fps
        else:
            self._stamp = moment.stamp = self._stamp_of(packet, arrival if self._timing.by_arrival else None)
            if self.reorders and (self._unsorted or self._codec.reorder_depth):
                self._sort(moment, packet.is_keyframe, self._timeline)
            else:
                self._timeline.add(moment)
        return self._release()

    def patience_s(self) -> float | None:
        """How long to wait for a packet before calling `flush`. None if nothing waits for that."""
        return self._timeline.patience_s() if self._timeline else None

    def flush(self, final: bool = True) -> list[tuple[Packet, float]]:
        """Returns the packets that waited for one that has not come."""
        if self._timeline:
            self._show(0, self._timeline)
            self._timeline.flush(final)
        return self._release()

    def _stamp_of(self, packet: Packet, arrival: float | None) -> float:
        if arrival is not None:
            return arrival
        ticks = packet.pts if self.reorders and packet.pts is not None else packet.dts
        expected = self._stamp + 1 / self._fps
        if ticks is None:
            return expected
        stamp = ticks * self._tick / self._per_s
        if self._shift is None:  # RTSP's first packets have no time, and the rest must follow on from them.
            self._shift = expected - stamp if expected > 0 else 0.0
        return stamp + self._shift

    def _sort(self, moment: Moment, is_key: bool, timeline: Timeline) -> None:
        """B-frames come after the frame that they precede, by at most the codec's depth."""
        # Nothing is reordered across a key frame or a step back, and a wild stamp must not wait for ever.
        if is_key or moment.stamp < self._sorted_to or self._overtaken > _MOST_REORDERED:
            self._show(0, timeline)
            self._sorted_to = -float("inf")
        self._overtaken = (
            self._overtaken + 1 if self._unsorted and moment.stamp < max(self._unsorted)[0] else 0
        )
        heapq.heappush(self._unsorted, (moment.stamp, next(self._numbers), moment))
        self._show(self._codec.reorder_depth, timeline)

    def _show(self, keep: int, timeline: Timeline) -> None:
        while len(self._unsorted) > keep:
            self._sorted_to, _, moment = heapq.heappop(self._unsorted)
            timeline.add(moment)

    def _release(self) -> list[tuple[Packet, float]]:
        waiting, timed = self._waiting, []
        while waiting and (time := waiting[0][1].time) is not None:
            timed.append((waiting.popleft()[0], time))
        return timed
