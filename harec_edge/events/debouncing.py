"""Turns one person's run of labels into a start and an end for each action."""

from collections.abc import Iterator, Mapping

from harec_edge.results import Event, Reason

# An action must lead for this long to start, and an open one must trail for this long to end.
_START_S = 0.55
_END_S = 0.75
# Less is enough when no more can come: a fall may be the last thing that a camera sees.
_LAST_CHANCE_S = 0.35


class Debouncer:
    """`thresholds` holds the labels that raise events, and the confidence that each needs."""

    def __init__(self, person_id: int, thresholds: Mapping[str, float], ids: Iterator[int]) -> None:
        self._person_id = person_id
        self._thresholds = thresholds
        self._ids = ids
        self._open: Event | None = None
        self._last_led = self._trailed_s = self._peak = 0.0
        self._candidate: str | None = None
        self._candidate_start = self._candidate_s = self._candidate_peak = 0.0

    def update(self, label: str, confidence: float, time: float, elapsed: float) -> list[Event]:
        """Takes the leading label of one answer, which stands for the last `elapsed` seconds."""
        if self._open and label == self._open.label:
            self._last_led, self._trailed_s, self._peak = time, 0.0, max(self._peak, confidence)
            self._candidate = None
            return []
        self._trailed_s += elapsed
        if label not in self._thresholds:
            self._candidate = None
        elif label != self._candidate:
            self._candidate, self._candidate_start = label, time
            self._candidate_s, self._candidate_peak = elapsed, confidence
        else:
            self._candidate_s += elapsed
            self._candidate_peak = max(self._candidate_peak, confidence)
        if events := self._promote(_START_S, time):
            return events
        return self._end("over") if self._trailed_s >= _END_S else []

    def close(self, time: float, reason: Reason) -> list[Event]:
        """The person was last seen at `time`."""
        events = self._promote(_LAST_CHANCE_S, time)
        self._candidate = None
        if not self._trailed_s:
            self._last_led = time
        return events + self._end(reason)

    def _promote(self, needed_s: float, time: float) -> list[Event]:
        label = self._candidate
        if label is None or self._candidate_s < needed_s or self._candidate_peak < self._thresholds[label]:
            return []
        events = self._end("over")
        self._last_led, self._trailed_s, self._peak = time, 0.0, self._candidate_peak
        self._open = Event(
            next(self._ids), "start", self._person_id, label, self._candidate_start, None, self._peak
        )
        self._candidate = None
        return [*events, self._open]

    def _end(self, reason: Reason) -> list[Event]:
        event, self._open = self._open, None
        if event is None:
            return []
        # The caller's clock may have been set back since the start.
        end = max(self._last_led, event.start)
        return [event._replace(phase="end", end=end, confidence=self._peak, reason=reason)]
