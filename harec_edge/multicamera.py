"""One answer from several cameras that watch the same person."""

import math
import os
import threading
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from harec_edge.clock import Clock
from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.frames import Frame, frame_reader
from harec_edge.interpreter import Interpreter
from harec_edge.model import Model
from harec_edge.results import UNKNOWN, Box, Event, Prediction, Status
from harec_edge.stream import FeatureStream, Observation

MAX_CAMERAS = 64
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
    """One camera, and the latest on its most prominent person."""

    def __init__(self, stream: FeatureStream) -> None:
        self.stream = stream
        self.silent_s = math.inf
        self.status: Status = "no-signal"
        self.person: tuple[int, Box] | None = None
        self.scores: dict[str, float] | None = None

    def push(self, frame: Frame, time: float, model: Model) -> None:
        seen = self.stream.push(frame, time)
        person = seen.people[0] if seen.people else None
        if not (person and self.person and person[0] == self.person[0]) or self.silent_s > _STALE_S:
            self.scores = None
        self.silent_s, self.status, self.person = 0.0, seen.status, person
        if person and seen.features is not None and seen.described[0] == person[0]:
            row = model.probabilities(seen.features[:1])[0].tolist()
            self.scores = dict(zip(model.info.labels, row, strict=True))


class MultiCamera:
    """Fuses each camera's most prominent person into one. A camera may drop out and come back.

    The other options are those of `Recognizer`, and hold for every camera.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        *,
        fps: float | None = None,
        pixel_format: str | None = None,
        size: tuple[int, int] | None = None,
        thresholds: Mapping[str, float] | None = None,
    ) -> None:
        self._model = model if isinstance(model, Model) else Model(model)
        self._read = frame_reader(pixel_format, size)
        self._clock = Clock(fps)
        self._interpreter = Interpreter(self._model.info, thresholds)
        self._views: dict[Hashable, _View] = {}
        self._lock = threading.Lock()
        self._steady_time = 0.0
        self._since_answer = math.inf
        self._person_id = 1
        self._present = False

    @property
    def labels(self) -> list[str]:
        return [label for label in self._model.info.labels if label != UNKNOWN]

    def predict(
        self, frames: Sequence[Frame | None] | Mapping[Any, Frame | None], timestamp: float | None = None
    ) -> Prediction:
        """Takes a frame from each camera, as a list or by name, with None for a camera that gave none.

        The one person's box is in the first camera that sees them.
        """
        if not isinstance(frames, list | tuple | Mapping):
            raise HarecTypeError(
                f"expected a list or dict of frames, one a camera, got {type(frames).__name__}"
            )
        named = frames.items() if isinstance(frames, Mapping) else enumerate(frames)
        pictures = {camera: self._read(frame) for camera, frame in named if frame is not None}
        with self._lock:
            if (count := len(self._views.keys() | pictures.keys())) > MAX_CAMERAS:
                raise HarecValueError(f"expected at most {MAX_CAMERAS} cameras, got {count}")
            time, elapsed = self._clock.tick(timestamp)
            self._steady_time += elapsed
            self._since_answer += elapsed
            for view in self._views.values():
                view.silent_s += elapsed
            for camera, picture in pictures.items():
                if camera not in self._views:
                    self._views[camera] = _View(FeatureStream(self._model.info.settings))
                self._views[camera].push(picture, self._steady_time, self._model)
            return self._fuse(time)

    def finish(self) -> tuple[Event, ...]:
        """The sources have ended: returns the events still pending or open."""
        with self._lock:
            return self._interpreter.finish()

    def reset(self) -> None:
        """Forgets the cameras, the person, their open events and the time."""
        with self._lock:
            self._views.clear()
            self._clock.reset()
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
        scores = [view.scores for view in live if view.scores]
        if not scores or self._since_answer < 0.99 * self._model.info.settings.answer_interval_s:
            return self._interpreter.update(Observation(time, status, people, (), None), None)
        self._since_answer = 0.0
        fused = np.array([list(fuse_scores(scores).values())])
        return self._interpreter.update(Observation(time, status, people, (self._person_id,), None), fused)
