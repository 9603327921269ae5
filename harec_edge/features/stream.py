"""Frames in, feature rows out: the one path that both training and `Recognizer` take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge import _core
from harec_edge.errors import HarecError, HarecValueError
from harec_edge.features.bodies import Bodies, Glimpses, Recollection
from harec_edge.features.clock import Clock
from harec_edge.features.ignored import ignored_areas
from harec_edge.features.inputs import Frame, checked_boxes, checked_mask, frame_reader
from harec_edge.features.saving import State, packed, unpacked
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.results import Box, Posture, Status

_STATUSES: dict[_core.Status, Status] = {
    _core.Status.OK: "ok",
    _core.Status.CALIBRATING: "calibrating",
    _core.Status.NO_SIGNAL: "no-signal",
}

People = tuple[tuple[int, Box], ...]


class Observation(NamedTuple):
    """What one frame showed. When answers are due, `features` has a row for each id in `described`."""

    time: float
    status: Status
    people: People
    described: tuple[int, ...]
    features: NDArray[np.float32] | None
    postures: Mapping[int, Posture]


# An observation, and probabilities whose first row is for the first id that it describes.
Sighting = tuple[Observation, NDArray[Any] | None]


def _rows_of(
    people: People, described: tuple[int, ...], features: NDArray[np.float32]
) -> tuple[tuple[int, ...], NDArray[np.float32] | None]:
    """Leaves out the rows of whatever is not among the people."""
    ids = dict(people)
    rows = [row for row, target in enumerate(described) if target in ids]
    if len(rows) == len(described):
        return described, features
    return tuple(described[row] for row in rows), features[rows] if rows else None


class FeatureStream:
    """One camera's or one clip's state. The options are those of `Recognizer`. For one thread.

    With no `body` there are no postures, the settings cannot ask for an embedding, and whatever moves is
    followed unless `people_only` is given here, which leaves it to the caller to `steer`.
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
        people_only: bool | None = None,
    ) -> None:
        self._read = frame_reader(pixel_format, size)
        self._clock = Clock(fps)
        self._draw_ignored = None if ignore is None else ignored_areas(ignore)
        if people_only is None:
            people_only = settings.people_only and body is not None
        self._pipeline = _core.Pipeline(replace(settings, people_only=people_only).native())
        if settings.embedding not in (0, size_of_state := body.state_size if body else 0):
            raise HarecValueError(
                f"expected 0 or {size_of_state} (the network's) as embedding, got {settings.embedding}"
            )
        self._body = body
        self._bodies = Bodies(body.state_size) if body else None
        self._step = body.stepper() if body else None
        self._embeds = settings.embedding > 0
        self._postures: Mapping[int, Posture] = {}
        self._shown: tuple[float, _core.Status, People] = 0.0, _core.Status.CALIBRATING, ()
        # What the last frame gave for people and things alike, from which a body network is trained.
        self.glimpses: Glimpses | None = None
        self.rows: tuple[tuple[int, ...], NDArray[np.float32] | None] = (), None

    def push(
        self,
        frame: Frame,
        timestamp: float | None = None,
        *,
        boxes: ArrayLike | None = None,
        mask: NDArray[np.generic] | None = None,
    ) -> Observation:
        return self.ask(self.show(frame, timestamp, boxes, mask))

    def follow(
        self,
        original: "FeatureStream",
        frame: Frame,
        timestamp: float,
        moved: Sequence[float],
        mask: NDArray[np.uint8] | None,
    ) -> Observation:
        """In place of `push`, for an altered copy of the frame that `original` has just been shown.

        The people are the original's, `moved` by the six numbers of a `harec::Affine`.
        """
        time, elapsed = self._clock.tick(timestamp)
        return self.ask(
            self._take(time, self._pipeline.follow(original._pipeline, frame, elapsed, moved, mask))
        )

    def ask(self, question: tuple[NDArray[Any], ...] | None) -> Observation:
        """Runs the body network on what `show` returned, and observes."""
        return self.observe(self._step(*question) if question and self._step else None)

    def show(
        self,
        frame: Frame,
        timestamp: float | None,
        boxes: ArrayLike | None = None,
        mask: NDArray[np.generic] | None = None,
    ) -> tuple[NDArray[Any], ...] | None:
        """The first half of `push`. Returns the body network's inputs, if it is due to run."""
        picture = self._read(frame)
        rows = None if boxes is None else checked_boxes(boxes, "boxes")
        if mask is not None:
            mask = checked_mask(mask, "mask", picture.shape[:2])
        # The clock is the last that can refuse and the first that changes, so a refusal changes nothing.
        time, elapsed = self._clock.tick(timestamp)
        if self._draw_ignored:
            self._pipeline.ignore(self._draw_ignored(*picture.shape[:2]))
            self._draw_ignored = None
        return self._take(time, self._pipeline.push(picture, elapsed, rows, mask))

    def _take(self, time: float, shown: "_core.Shown") -> tuple[NDArray[Any], ...] | None:
        status, people, described, features, glimpses = shown
        self.glimpses = Glimpses(*glimpses) if glimpses else None
        self.rows = described, features
        self._shown = time, status, people
        if self.glimpses and self._bodies:
            return self._bodies.question(self.glimpses, self._pipeline.targets())
        return None

    def observe(self, answer: Sequence[NDArray[np.float32]] | None) -> Observation:
        """The second half, which takes the network's outputs."""
        (time, status, people), (described, features), bodies = self._shown, self.rows, self._bodies
        if answer and bodies and self.glimpses:
            people = self.steer(bodies.hear(self.glimpses, answer))
            self._postures = bodies.postures
        if features is not None:
            described, features = _rows_of(people, described, features)
            if bodies and self._embeds and features is not None:
                features = np.concatenate((features, bodies.embeddings(described)), axis=1)
        return tuple.__new__(
            Observation, (time, _STATUSES[status], people, described, features, self._postures)
        )

    def steer(self, answers: NDArray[np.float32]) -> People:
        """The one way back into the core: a `harec::Steering` for each of the last frame's glimpses.

        Returns that frame's people, as the answers leave them.
        """
        return self._pipeline.steer(answers)

    def foreground(self) -> Frame:
        picture = self._pipeline.foreground()
        if picture is None:
            raise HarecError("there is no foreground before the first frame: call predict first")
        return picture

    def reset(self) -> None:
        self._pipeline.reset()
        self._begin({})

    def save(self) -> bytes:
        bodies = self._bodies.recollections() if self._bodies else {}
        return packed(State(self._pipeline.remember(), self._body.digest if self._body else None, bodies))

    def load(self, data: bytes) -> None:
        """Raises ValueError, and changes nothing, unless `save` made the data."""
        state = unpacked(data)
        try:
            self._pipeline.recall(state.scene)
        except (TypeError, ValueError):
            raise ValueError("it holds no scene that could have been saved") from None
        self._begin(state.bodies if self._body and state.network == self._body.digest else {})

    def _begin(self, recollections: Mapping[int, Recollection]) -> None:
        if self._bodies:
            self._bodies.recall(recollections)
        self._clock.reset()
        self._postures = {}
