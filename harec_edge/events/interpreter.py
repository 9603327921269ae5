"""Turns observations and the classifier's probabilities into predictions: smoothed labels, and events."""

import itertools
import math
from collections import deque
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.events.debouncing import Debouncer
from harec_edge.events.smoothing import smooth
from harec_edge.events.zones import Whereabouts
from harec_edge.features.clock import checked_number
from harec_edge.features.stream import Observation
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN, Box, Event, Person, Prediction, Reason, Scores, Size

DEFAULT_THRESHOLD = 0.6
_GAP_S = 2.0  # nothing is known of what happened in a longer gap between frames
_EDGE = 0.02  # a box within this share of the frame from its edge is at the edge
_TRAIL_ANSWERS = 3  # over which someone's last move is measured

_NOWHERE: Whereabouts = {}
_NO_ANSWER = (None, 0.0, Scores())
_new = tuple.__new__  # several times faster than a named tuple's own constructor


class _PersonState:
    __slots__ = ("answer", "answered_at", "debouncer", "probabilities", "trail")

    def __init__(self, debouncer: Debouncer, probabilities: list[float]) -> None:
        self.debouncer = debouncer
        self.probabilities = probabilities
        self.answered_at = math.inf
        self.answer: tuple[str | None, float, Scores] = _NO_ANSWER
        self.trail: deque[Box] = deque(maxlen=_TRAIL_ANSWERS)


class Interpreter:
    def __init__(self, info: ModelInfo, thresholds: Mapping[str, float] | None = None) -> None:
        self._labels = info.labels
        self._interval_s = info.settings.answer_interval_s
        self._thresholds = event_thresholds(info, {} if thresholds is None else thresholds)
        self._event_ids = itertools.count(1)
        self._states: dict[int, _PersonState] = {}
        # The last frame's.
        self._time = 0.0
        self._people: tuple[Person, ...] = ()
        self._size: Size | None = None

    def update(
        self,
        observation: Observation,
        probabilities: NDArray[Any] | None,
        size: Size | None = None,
        zones: Whereabouts = _NOWHERE,
    ) -> Prediction:
        """`probabilities` has a row for each id in `observation.described`.

        Without the frame's `size` nobody can be seen to leave, so all who vanish are lost.
        """
        time, status, tracked, described, _, postures = observation
        states = self._states
        events: tuple[Event, ...] = self.finish("lost") if states and time - self._time > _GAP_S else ()
        if probabilities is not None:
            boxes = dict(tracked)
            for person_id, row in zip(described, probabilities.tolist(), strict=True):
                events += self._answer(person_id, row, time, boxes[person_id], zones.get(person_id, ()))

        listed, answered = [], 0
        for person_id, box in tracked:
            state = states.get(person_id)
            answered += state is not None
            answer = state.answer if state else _NO_ANSWER
            listed.append(
                _new(Person, (person_id, box, *answer, postures.get(person_id), zones.get(person_id, ())))
            )
        if answered < len(states):
            for person_id in sorted(states.keys() - dict(tracked).keys()):
                left = status == "ok" and self._was_leaving(person_id)
                events += self._close(person_id, "left" if left else "lost")
        people = tuple(listed)
        self._time, self._people, self._size = time, people, size
        label, confidence = people[0][2:4] if people else (None, 0.0)
        return _new(Prediction, (label, confidence, people, events, status))

    def finish(self, reason: Reason = "over") -> tuple[Event, ...]:
        """Ends every open event, starting first those that were nearly certain, and forgets the people."""
        return tuple(event for person_id in list(self._states) for event in self._close(person_id, reason))

    def _answer(
        self, person_id: int, row: list[float], time: float, box: Box, zones: tuple[str, ...]
    ) -> tuple[Event, ...]:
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
        state.trail.append(box)
        events = state.debouncer.update(label, confidence, time, elapsed)
        return _placed(events, box, zones) if events else ()

    def _last_seen(self, person_id: int) -> Person:
        return next(person for person in self._people if person.id == person_id)

    def _close(self, person_id: int, reason: Reason) -> tuple[Event, ...]:
        person = self._last_seen(person_id)
        events = self._states.pop(person_id).debouncer.close(self._time, reason)
        return _placed(events, person.box, person.zones)

    def _was_leaving(self, person_id: int) -> bool:
        """Whether their box was at the frame's edge, or would have been after another such move."""
        if self._size is None:
            return False
        box, earlier = self._last_seen(person_id).box, self._states[person_id].trail[0]
        for axis, side in enumerate(self._size):
            start, length = box[axis], box[axis + 2]
            move = start + length / 2 - earlier[axis] - earlier[axis + 2] / 2
            if min(start + min(move, 0), side - start - length - max(move, 0)) <= _EDGE * side:
                return True
        return False


def _placed(events: list[Event], box: Box, zones: tuple[str, ...]) -> tuple[Event, ...]:
    return tuple(event._replace(box=box, zones=zones) for event in events)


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
