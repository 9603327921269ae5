"""Turns several cameras' observations of one person into one prediction."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from harec_edge.events.interpreter import Interpreter
from harec_edge.events.zones import Zones
from harec_edge.features.stream import Observation, Sighting
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import FALL, UNKNOWN, Box, Event, Posture, Prediction, Reason, Size, Status

_STALE_S = 1.0
_FALL_HOLD_S = 0.7  # bridges a few answers in which a fall does not lead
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


class _Figure:
    """The latest on one person, as one camera sees them."""

    def __init__(self, view: "_View") -> None:
        self.view = view
        self.box: Box = (0, 0, 0, 0)
        self.posture: Posture | None = None
        self.zones: tuple[str, ...] = ()
        self.scores: dict[str, float] = {}
        self.label: str | None = None
        self.since_fall_s = math.inf


class _View:
    """The latest from one camera. The most prominent of its figures comes first."""

    def __init__(self, zones: Zones | None) -> None:
        self.silent_s = math.inf
        self.status: Status = "no-signal"
        self.size: Size | None = None
        self.figures: dict[int, _Figure] = {}
        self._zones = zones

    def update(self, sighting: Sighting, size: Size | None, labels: Sequence[str]) -> None:
        seen, probabilities = sighting
        known = self.figures if self.silent_s <= _STALE_S else {}
        self.silent_s, self.status, self.size, self.figures = 0.0, seen.status, size, {}
        zones = self._zones.locate(seen, size) if self._zones and size else {}
        for person, box in seen.people:
            figure = self.figures[person] = known.get(person) or _Figure(self)
            figure.box, figure.posture, figure.zones = box, seen.postures.get(person), zones.get(person, ())
        if probabilities is not None:
            for person, row in zip(seen.described, probabilities.tolist(), strict=True):
                figure = self.figures[person]
                figure.scores, figure.label = dict(zip(labels, row, strict=True)), labels[row.index(max(row))]
                if figure.label == FALL:
                    figure.since_fall_s = 0.0


class Fusion:
    """What `Interpreter` is to one camera. `MultiCamera` feeds it live, and evaluation from its cache.

    Nothing says that the cameras see the same person. So someone at rest has no vote against an action,
    and someone who falls is followed alone, whoever else is in view and whatever they do.
    """

    def __init__(
        self,
        info: ModelInfo,
        thresholds: Mapping[str, float] | None = None,
        zones: Mapping[Any, Zones] | None = None,
    ) -> None:
        self._info = info
        self._interpreter = Interpreter(info, thresholds)
        self._zones = zones or {}
        self._views: dict[Hashable, _View] = {}
        self._fallen: _Figure | None = None
        self._since_answer = math.inf
        self._person_id = 1
        self._present = False

    def update(
        self,
        sightings: Mapping[Any, Sighting],
        time: float,
        elapsed: float,
        sizes: Mapping[Any, Size] | None = None,
    ) -> Prediction:
        """Takes a sighting, and perhaps the frame's size, from each camera that gave a frame."""
        self._since_answer += elapsed
        for view in self._views.values():
            view.silent_s += elapsed
            for figure in view.figures.values():
                figure.since_fall_s += elapsed
        for camera, sighting in sightings.items():
            if camera not in self._views:
                self._views[camera] = _View(self._zones.get(camera))
            self._views[camera].update(sighting, sizes[camera] if sizes else None, self._info.labels)
        return self._fuse(time)

    def finish(self, reason: Reason = "over") -> tuple[Event, ...]:
        """Returns the events still pending or open."""
        return self._interpreter.finish(reason)

    def reset(self) -> None:
        """Forgets the cameras, the person and their open events."""
        self._views.clear()
        self._interpreter.finish()

    def _fuse(self, time: float) -> Prediction:
        live = [view for view in self._views.values() if view.silent_s <= _STALE_S]
        status = min(
            (view.status for view in live), key=_BEST_STATUS_FIRST.index, default=_BEST_STATUS_FIRST[-1]
        )
        prominent = [next(iter(view.figures.values())) for view in live if view.figures]
        self._follow_falls([figure for view in live for figure in view.figures.values()])
        if self._present and not prominent:
            self._person_id += 1
        self._present = bool(prominent)
        if not prominent:
            return self._interpreter.update(Observation(time, status, (), (), None, {}), None)

        voters = self._voters(prominent)
        shown, person = [self._fallen] if self._fallen else voters or prominent, self._person_id
        votes = [figure.posture for figure in shown if figure.posture]
        postures: dict[int, Posture] = {person: max(votes, key=votes.count)} if votes else {}
        zones = {person: tuple(dict.fromkeys(name for figure in shown for name in figure.zones))}
        seen = Observation(time, status, ((person, shown[0].box),), (), None, postures)
        # Whoever vanishes with a silent camera is lost, even at its edge.
        size = shown[0].view.size if shown[0].view.silent_s < _STALE_S / 2 else None
        fused = None
        if voters and self._since_answer >= 0.99 * self._info.settings.answer_interval_s:
            self._since_answer = 0.0
            fused = np.array([list(fuse_scores([figure.scores for figure in voters]).values())])
            seen = seen._replace(described=(person,))
        return self._interpreter.update(seen, fused, size, zones)

    def _follow_falls(self, figures: Sequence[_Figure]) -> None:
        if falling := [figure for figure in figures if figure.since_fall_s < _FALL_HOLD_S]:
            self._fallen = max(falling, key=lambda figure: figure.scores[FALL])
        elif self._fallen and (self._fallen not in figures or self._fallen.posture == "standing"):
            self._fallen = None

    def _voters(self, prominent: Sequence[_Figure]) -> list[_Figure]:
        if self._fallen and self._fallen.since_fall_s < _FALL_HOLD_S:
            return [self._fallen]
        answered = [figure for figure in prominent if figure.label]
        active = [figure for figure in answered if figure.label not in self._info.resting]
        return active if any(figure.label != UNKNOWN for figure in active) else answered
