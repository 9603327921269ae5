"""Turns the times that a camera or a file gives its frames into a clock that can be trusted.

Sound times pass through unchanged. `Timeline` mends jumps, and hands the frames to `Evener`, which spreads
those that came in a bunch. Each holds a frame back only while its time is in doubt.
"""

import math

from harec_edge.sources.bunches import Evener
from harec_edge.sources.timing import Moment, Timing

_JUMP_AHEAD_S = 1.0
_JUMP_BACK_S = 0.3  # a smaller step back is jitter
_LONGEST_DELAY_S = 5.0


class Timeline:
    """Gives moments, in the order of showing, times that always advance: from 0, or from `origin`'s stamp.

    A stretch that jumps away and then back is damage, and moves nothing after it. After a lasting step back,
    as where two recordings were joined, time carries on from where it was.
    """

    def __init__(self, fps: float, timing: Timing, origin: float | None = None) -> None:
        self._evener = Evener(1 / fps, timing)
        self._doubtful_frames = timing.doubtful_frames
        self._doubtful: list[Moment] = []
        self._offset = 0.0 if origin is None else -origin
        self.origin = origin
        self._last: Moment | None = None

    def add(self, moment: Moment) -> None:
        if self.origin is None:
            self.origin, self._offset = moment.stamp, -moment.stamp
        last, stamp = self._last, moment.stamp + self._offset
        if last and self._doubtful and self._is_return(last.stamp, stamp):
            doubtful, self._doubtful = self._doubtful, []
            for index, stray in enumerate(doubtful, 1):
                self._accept(stray, last.stamp + (stamp - last.stamp) * index / (len(doubtful) + 1))
        elif self._doubtful or (last and _is_jump(stamp - last.stamp)):
            self._doubtful.append(moment)
            if len(self._doubtful) > self._doubtful_frames:
                self._believe()
            return
        self._accept(moment, stamp)

    def patience_s(self) -> float | None:
        """How long a silence ends the bunch that is arriving. None if there is none."""
        return self._evener.patience_s()

    def flush(self, final: bool) -> None:
        """Stops waiting for the rest of a bunch. If `final`, every moment gets its time."""
        self._believe()
        self._evener.flush(final)

    def _is_return(self, before: float, stamp: float) -> bool:
        """Whether `stamp` jumps from the doubtful ones to where `before` would by now have got to."""
        stray = self._doubtful[-1].stamp + self._offset
        reach = 2 * (len(self._doubtful) + 1) * self._evener.period + _JUMP_AHEAD_S
        return _is_jump(stamp - stray) and not before <= stray <= stamp and 0 < stamp - before < reach

    def _believe(self) -> None:
        doubtful, self._doubtful = self._doubtful, []
        for moment in doubtful:
            last = self._last or moment
            step = moment.stamp + self._offset - last.stamp
            waited = (
                math.inf if moment.arrival is None or last.arrival is None else moment.arrival - last.arrival
            )
            # A camera's clock that leaps far ahead while its frames keep coming has been set.
            if step < -_JUMP_BACK_S or step > waited + _LONGEST_DELAY_S:
                self._offset = last.stamp + self._evener.period - moment.stamp
            self._accept(moment, moment.stamp + self._offset)

    def _accept(self, moment: Moment, stamp: float) -> None:
        if self._last:
            stamp = max(stamp, self._last.stamp)
            moment.step = stamp - self._last.stamp
        moment.stamp, self._last = stamp, moment
        self._evener.add(moment)


def _is_jump(step: float) -> bool:
    return not -_JUMP_BACK_S <= step <= _JUMP_AHEAD_S
