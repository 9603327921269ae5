"""Turns several cameras' observations of one person into one prediction."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harec_edge.events.interpreter import Interpreter
from harec_edge.features.stream import Observation, Sighting
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import Box, Event, Posture, Prediction, Status

_STALE_S = 1.0
_VETO_FLOOR = 0.02  # keeps one camera with a bad view from overruling the rest
_BEST_STATUS_FIRST: tuple[Status, ...] = ("ok", "calibrating", "no-signal")


def fuse_scores(views: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """The geometric mean of several cameras' probabilities, which share their labels."""
    means = {
        label: math.exp(sum(math.log(view[label] + _VETO_FLOOR) for view in views) / len(views)) - _VETO_FLOOR
        for label in (views[0] if views else ())
    }
    total = sum(max(mean, 0.0) for mean in means.values())
    return {label: max(mean, 0.0) / total for label, mean in means.items()}


class _View:
    """The latest on one camera's most prominent person."""

    def __init__(self) -> None:
        self.silent_s = math.inf
        self.status: Status = "no-signal"
        self.person: tuple[int, Box] | None = None
        self.posture: Posture | None = None
        self.scores: dict[str, float] | None = None

    def update(self, seen: Observation, probabilities: NDArray[Any] | None, labels: Sequence[str]) -> None:
        person = seen.people[0] if seen.people else None
        if not (person and self.person and person[0] == self.person[0]) or self.silent_s > _STALE_S:
            self.scores = None
        self.silent_s, self.status, self.person = 0.0, seen.status, person
        self.posture = seen.postures.get(person[0]) if person else None
        if person and probabilities is not None and seen.described[0] == person[0]:
            self.scores = dict(zip(labels, probabilities[0].tolist(), strict=True))


class Fusion:
    """What `Interpreter` is to one camera. `MultiCamera` feeds it live, and evaluation from its cache."""

    def __init__(self, info: ModelInfo, thresholds: Mapping[str, float] | None = None) -> None:
        self._info = info
        self._interpreter = Interpreter(info, thresholds)
        self._views: dict[Hashable, _View] = {}
        self._since_answer = math.inf
        self._person_id = 1
        self._present = False

    def update(self, sightings: Mapping[Any, Sighting], time: float, elapsed: float) -> Prediction:
        """Takes a sighting from each camera that gave a frame."""
        self._since_answer += elapsed
        for view in self._views.values():
            view.silent_s += elapsed
        for camera, sighting in sightings.items():
            if camera not in self._views:
                self._views[camera] = _View()
            self._views[camera].update(*sighting, self._info.labels)
        return self._fuse(time)

    def finish(self) -> tuple[Event, ...]:
        """Returns the events still pending or open."""
        return self._interpreter.finish()

    def reset(self) -> None:
        """Forgets the cameras, the person and their open events."""
        self._views.clear()
        self._interpreter.finish()

    def _fuse(self, time: float) -> Prediction:
        live = [view for view in self._views.values() if view.silent_s <= _STALE_S]
        status = min(
            (view.status for view in live), key=_BEST_STATUS_FIRST.index, default=_BEST_STATUS_FIRST[-1]
        )
        boxes = [view.person[1] for view in live if view.person]
        if self._present and not boxes:
            self._person_id += 1
        self._present = bool(boxes)
        people = tuple((self._person_id, box) for box in boxes[:1])
        votes = [view.posture for view in live if view.posture]
        postures: dict[int, Posture] = {self._person_id: max(votes, key=votes.count)} if votes else {}
        seen = Observation(time, status, people, (), None, postures)
        scores = [view.scores for view in live if view.scores]
        if not scores or self._since_answer < 0.99 * self._info.settings.answer_interval_s:
            return self._interpreter.update(seen, None)
        self._since_answer = 0.0
        fused = np.array([list(fuse_scores(scores).values())])
        return self._interpreter.update(seen._replace(described=(self._person_id,)), fused)
