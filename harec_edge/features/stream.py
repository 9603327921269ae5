"""Frames in, feature rows out: the one path that both training and `Recognizer` take."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge import _core
from harec_edge.errors import HarecError, HarecValueError
from harec_edge.features.bodies import Bodies, Glimpses
from harec_edge.features.clock import Clock
from harec_edge.features.ignored import ignored_areas
from harec_edge.features.inputs import Frame, checked_boxes, checked_mask, frame_reader
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.results import Box, Posture, Status

_STATUSES: dict[_core.Status, Status] = {
    _core.Status.OK: "ok",
    _core.Status.CALIBRATING: "calibrating",
    _core.Status.NO_SIGNAL: "no-signal",
}


class Observation(NamedTuple):
    """What one frame showed. When answers are due, `features` has a row for each id in `described`."""

    time: float
    status: Status
    people: tuple[tuple[int, Box], ...]
    described: tuple[int, ...]
    features: NDArray[np.float32] | None
    postures: Mapping[int, Posture]


# An observation, and probabilities whose first row is for the first id that it describes.
Sighting = tuple[Observation, NDArray[Any] | None]


class FeatureStream:
    """One camera's or one clip's state. The options are those of `Recognizer`. For one thread.

    With no `body` there are no postures, and the settings cannot ask for an embedding.
    """

    def __init__(
        self,
        settings: FeatureSettings,
        body: BodyNetwork | None,
        *,
        fps: float | None = None,
        pixel_format: str | None = None,
        size: tuple[int, int] | None = None,
        ignore: ArrayLike | None = None,
    ) -> None:
        self._read = frame_reader(pixel_format, size)
        self._clock = Clock(fps)
        self._draw_ignored = None if ignore is None else ignored_areas(ignore)
        self._pipeline = _core.Pipeline(settings.native())
        if settings.embedding not in (0, size_of_state := body.state_size if body else 0):
            raise HarecValueError(
                f"expected 0 or {size_of_state} (the network's) as embedding, got {settings.embedding}"
            )
        self._bodies = Bodies(body) if body else None
        self._embeds = settings.embedding > 0
        self._postures: Mapping[int, Posture] = {}
        self.glimpses: Glimpses | None = None  # the last frame's, from which a body network is trained

    def push(
        self,
        frame: Frame,
        timestamp: float | None = None,
        *,
        boxes: ArrayLike | None = None,
        mask: NDArray[np.generic] | None = None,
    ) -> Observation:
        picture = self._read(frame)
        rows = None if boxes is None else checked_boxes(boxes, "boxes")
        if mask is not None:
            mask = checked_mask(mask, "mask", picture.shape[:2])
        # The clock is the last that can refuse and the first that changes, so a refusal changes nothing.
        time, elapsed = self._clock.tick(timestamp)
        if self._draw_ignored:
            self._pipeline.ignore(self._draw_ignored(*picture.shape[:2]))
            self._draw_ignored = None
        status, people, described, features, glimpses = self._pipeline.push(picture, elapsed, rows, mask)
        self.glimpses = Glimpses(*glimpses) if glimpses else None
        if bodies := self._bodies:
            if self.glimpses:
                self.steer(bodies.update(self.glimpses))
                self._postures = bodies.postures
            if self._embeds and features is not None:
                features = np.concatenate((features, bodies.embeddings(described)), axis=1)
        return tuple.__new__(
            Observation, (time, _STATUSES[status], people, described, features, self._postures)
        )

    def steer(self, answers: NDArray[np.float32]) -> None:
        """The one way back into the core: a `harec::Steering` for each of the last frame's glimpses."""
        self._pipeline.steer(answers)

    def foreground(self) -> Frame:
        picture = self._pipeline.foreground()
        if picture is None:
            raise HarecError("there is no foreground before the first frame: call predict first")
        return picture

    def reset(self) -> None:
        self._pipeline.reset()
        self._clock.reset()
        self._postures = {}
