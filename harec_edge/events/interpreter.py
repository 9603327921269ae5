"""Turns observations and the classifier's probabilities into predictions: smoothed labels, and events."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.events.debouncing import Debouncer
from harec_edge.events.smoothing import smooth
from harec_edge.features.clock import checked_number
from harec_edge.features.stream import Observation
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN, Event, Person, Prediction, Scores

DEFAULT_THRESHOLD = 0.6
_GAP_S = 2.0  # nothing is known of what happened in a longer gap between frames

_NO_ANSWER = (None, 0.0, Scores())
_new = tuple.__new__  # several times faster than a named tuple's own constructor


class _PersonState:
    __slots__ = ("answer", "answered_at", "debouncer", "probabilities")

    def __init__(self, debouncer: Debouncer, probabilities: list[float]) -> None:
        self.debouncer = debouncer
        self.probabilities = probabilities
        self.answered_at = math.inf
        self.answer: tuple[str | None, float, Scores] = _NO_ANSWER


class Interpreter:
    def __init__(self, info: ModelInfo, thresholds: Mapping[str, float] | None = None) -> None:
        self._labels = info.labels
        self._interval_s = info.settings.answer_interval_s
        self._thresholds = event_thresholds(info, {} if thresholds is None else thresholds)
        self._event_ids = itertools.count(1)
        self._states: dict[int, _PersonState] = {}
        self._time = 0.0

    def update(self, observation: Observation, probabilities: NDArray[Any] | None) -> Prediction:
        """`probabilities` has a row for each id in `observation.described`."""
        time, status, tracked, described, _, postures = observation
        states = self._states
        events: tuple[Event, ...] = self.finish() if states and time - self._time > _GAP_S else ()
        if probabilities is not None:
            for person_id, row in zip(described, probabilities.tolist(), strict=True):
                events += self._answer(person_id, row, time)

        people, answered = [], 0
        for person in tracked:
            state = states.get(person[0])
            answered += state is not None
            people.append(
                _new(Person, (*person, *(state.answer if state else _NO_ANSWER), postures.get(person[0])))
            )
        if answered < len(states):
            for person_id in sorted(states.keys() - dict(tracked).keys()):
                events += tuple(states.pop(person_id).debouncer.close(self._time))
        self._time = time
        label, confidence = people[0][2:4] if people else (None, 0.0)
        return _new(Prediction, (label, confidence, tuple(people), events, status))

    def finish(self) -> tuple[Event, ...]:
        """Ends every open event, starting first those that were nearly certain, and forgets the people."""
        events = tuple(
            event for state in self._states.values() for event in state.debouncer.close(self._time)
        )
        self._states.clear()
        return events

    def _answer(self, person_id: int, row: list[float], time: float) -> tuple[Event, ...]:
        state = self._states.get(person_id)
        if state is None:
            debouncer = Debouncer(person_id, self._thresholds, self._event_ids)
            state = self._states[person_id] = _PersonState(debouncer, row)
        elapsed = time - state.answered_at if time > state.answered_at else self._interval_s
        smoothed = smooth(state.probabilities, row, elapsed)
        confidence = max(smoothed)
        label = self._labels[smoothed.index(confidence)]
        state.probabilities, state.answered_at = smoothed, time
        state.answer = (label, confidence, Scores(zip(self._labels, smoothed, strict=True)))
        return tuple(state.debouncer.update(label, confidence, time, elapsed))


def event_thresholds(info: ModelInfo, chosen: Mapping[str, float]) -> dict[str, float]:
    """The labels that raise events, each with the confidence that it needs."""
    if not isinstance(chosen, Mapping):
        raise HarecTypeError(f"expected thresholds such as {{'fall': 0.8}}, got {type(chosen).__name__}")
    for label, value in chosen.items():
        if label not in info.labels:
            raise HarecValueError(
                f"expected thresholds for labels among {', '.join(info.labels)}, got {label!r}"
            )
        if not 0 <= checked_number(value, f"the threshold for {label!r}") <= 1:
            raise HarecValueError(f"expected a threshold from 0 to 1 for {label!r}, got {value}")
    actions = (label for label in info.labels if label != UNKNOWN and label not in info.resting)
    return {**dict.fromkeys(actions, DEFAULT_THRESHOLD), **info.thresholds, **chosen}
