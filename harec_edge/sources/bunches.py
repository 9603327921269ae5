"""Recovers an even clock from frames that are stamped, or that arrive, in bunches."""

from collections import deque
from typing import NamedTuple

from harec_edge.sources.timing import RECORDED, Moment, Timing

_LEAST_PERIOD_S = 0.001
_SLOWEST_PERIOD_S = 1.0
_HISTORY_S = 5.0
_LONGEST_BUNCH_S = 1.5
_LARGEST_BUNCH = 300
_JITTER_S = 0.15
_JITTER_GAIN = 0.3
_EVEN_SHARE = 0.1


class _Step(NamedTuple):
    """From one bunch to the next, with the number of frames in each."""

    seconds: float
    before: int
    after: int


class Evener:
    """Places each bunch of frames at the mean `period` of the last few seconds. A lone frame is a bunch."""

    def __init__(self, nominal_period: float, timing: Timing) -> None:
        self.period = nominal_period
        self._timing = timing
        self._close_s = RECORDED.bunch_step_s  # until the period is known
        self._open: list[Moment] = []
        self._closed: deque[list[Moment]] = deque()
        self._history: deque[_Step] = deque()
        self._seconds = self._frames = 0.0
        self._previous: tuple[float, int] | None = None  # the last closed bunch's stamp and size
        self._learnt = False
        self._even_s = 0.0  # since a step was last unlike the period
        self._stamped_at_end = timing.by_arrival
        self._lead = 0.0  # time starts at the first bunch's first frame, which was filmed before its stamp
        self._time: float | None = None

    def add(self, moment: Moment) -> None:
        even = abs(moment.step - self.period) < _EVEN_SHARE * self.period and not self._timing.by_arrival
        self._even_s = self._even_s + moment.step if even else 0.0
        in_step = self._previous and self._time == self._previous[0] + self._lead and not self._open
        if in_step and self._even_s > _HISTORY_S:
            # Nearly every frame of a sound stream: one more such step would teach nothing.
            self._previous = moment.stamp, 1
            moment.time = self._time = moment.stamp + self._lead
            return
        if self._open and not (moment.step < self._reach_s() and self._has_room(moment)):
            self.flush(final=False)
        self._open.append(moment)
        if len(self._open) == 1 and self._previous and self._close_s <= moment.step <= 1.5 * self.period:
            self.flush(final=False)

    def patience_s(self) -> float | None:
        return self._reach_s() if self._open else None

    def flush(self, final: bool) -> None:
        if self._open:
            bunch, self._open = self._open, []
            self._learn(bunch)
            self._closed.append(bunch)
            # Bunches too far apart to tell a rate must not wait for ever.
            self._learnt |= len(self._closed) > self._timing.learning_steps
        while self._closed and (self._learnt or final or self._is_lone(self._closed[0])):
            self._place(self._closed.popleft())

    def _reach_s(self) -> float:
        """The longest step that continues the open bunch."""
        bunch = self._open
        if not (self._timing.by_arrival and self._history):
            return self._close_s
        # A burst that has not yet made up for the silence before it may be held up on its way.
        span, due = bunch[-1].stamp - bunch[0].stamp, len(bunch) * self.period
        owed = bunch[0].step + span > due + _JITTER_S
        return max(self._close_s, 0.75 * due - span) if owed else self._close_s

    def _has_room(self, moment: Moment) -> bool:
        first = self._open[0]
        span = max(moment.stamp - first.stamp, (moment.arrival or 0.0) - (first.arrival or 0.0))
        return span < _LONGEST_BUNCH_S and len(self._open) < _LARGEST_BUNCH

    def _is_lone(self, bunch: list[Moment]) -> bool:
        return len(bunch) == 1 and (self._time is None or bunch[0].step >= self._close_s)

    def _stamp_of(self, bunch: list[Moment]) -> float:
        return bunch[-1 if self._timing.by_arrival else 0].stamp

    def _learn(self, bunch: list[Moment]) -> None:
        stamp = self._stamp_of(bunch)
        previous, self._previous = self._previous, (stamp, len(bunch))
        if previous is None:
            return
        step = _Step(stamp - previous[0], previous[1], len(bunch))
        if step.seconds > max(step.before, step.after) * _SLOWEST_PERIOD_S:
            return
        history = self._history
        history.append(step)
        self._seconds += step.seconds
        self._frames += step.after
        while self._seconds - history[0].seconds > _HISTORY_S or len(history) > 2 * _LARGEST_BUNCH:
            oldest = history.popleft()
            self._seconds -= oldest.seconds
            self._frames -= oldest.after
        if step.before != step.after and not self._timing.by_arrival:
            self._stamped_at_end = self._misfit(at_end=True) < self._misfit(at_end=False)
        if (period := self._mean_period(self._stamped_at_end)) > _LEAST_PERIOD_S:
            self.period = period
            self._close_s = min(0.6 * period, self._timing.bunch_step_s)
        timing = self._timing
        self._learnt |= len(history) >= timing.learning_steps or self._seconds >= timing.learning_s

    def _mean_period(self, at_end: bool) -> float:
        frames = self._frames if at_end else self._frames + self._history[0].before - self._history[-1].after
        return self._seconds / max(frames, 1)

    def _misfit(self, at_end: bool) -> float:
        """A recorder may stamp a bunch with its first frame's time or with its last's. This tells which."""
        period = self._mean_period(at_end)
        return sum(
            abs(seconds - period * (after if at_end else before)) for seconds, before, after in self._history
        )

    def _place(self, bunch: list[Moment]) -> None:
        period, count, stamp, last = self.period, len(bunch), self._stamp_of(bunch) + self._lead, self._time
        if not self._timing.by_arrival and not self._is_squeezed(bunch):
            for moment in bunch:
                # After a bunch the clock may be ahead of the stamps, and runs slowly until they catch up.
                least = moment.stamp if last is None else last + min(moment.step or period, period) / 2
                moment.time = last = max(moment.stamp + self._lead, least)
            self._time = last
            return
        if last is None:
            last = bunch[0].stamp - period
            end = last + count * period
            self._lead = end - stamp if self._stamped_at_end else 0.0
        elif self._timing.by_arrival:
            late = stamp - last - count * period
            end = stamp - (1 - _JITTER_GAIN) * late if abs(late) < _JITTER_S else stamp
            end = max(end, last + count * min(period / 2, self._close_s))
        elif bunch[0].step < self._close_s:  # the stamps have stood still
            end = last + count * period
        else:
            even = min(max(last + count * period, stamp), stamp + count * period)
            end = max(even, last + count * period / 2)
        step = min((end - last) / count, 1.5 * period)  # what is left over is a real gap
        for index, moment in enumerate(bunch):
            moment.time = end - (count - 1 - index) * step
        self._time = end

    def _is_squeezed(self, bunch: list[Moment]) -> bool:
        """Whether these are stamped closer than they can have been filmed. One short step is only uneven."""
        continues = self._time is not None and bunch[0].step < self._close_s
        steps = [moment.step for moment in (bunch if continues else bunch[1:])]
        if len(steps) == 1:
            return steps[0] < min(self._close_s / 3, self.period / 2)
        return sum(steps) < len(steps) * self.period / 2
