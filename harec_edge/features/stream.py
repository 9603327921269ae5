"""Frames in, feature rows out: the one path that both training and `Recognizer` take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge import _core
from harec_edge.errors import HarecError
from harec_edge.features.clock import Clock
from harec_edge.features.ignored import ignored_areas
from harec_edge.features.inputs import Frame, checked_boxes, checked_mask, frame_reader
from harec_edge.features.settings import FeatureSettings
from harec_edge.results import Box, Status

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


# An observation, and probabilities whose first row is for the first id that it describes.
Sighting = tuple[Observation, NDArray[Any] | None]


class FeatureStream:
    """One camera's or one clip's state. The options are those of `Recognizer`. For one thread."""

    def __init__(
        self,
        settings: FeatureSettings,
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
        status, people, described, features = self._pipeline.push(picture, elapsed, rows, mask)
        return tuple.__new__(Observation, (time, _STATUSES[status], people, described, features))

    def foreground(self) -> Frame:
        picture = self._pipeline.foreground()
        if picture is None:
            raise HarecError("there is no foreground before the first frame: call predict first")
        return picture

    def reset(self) -> None:
        self._pipeline.reset()
        self._clock.reset()
