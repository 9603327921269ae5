"""One answer from several cameras that watch the same person."""

import os
from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge.base import BaseRecognizer
from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.events.fusion import Fusion
from harec_edge.events.zones import Zones
from harec_edge.features.clock import Clock
from harec_edge.features.inputs import Frame, frame_reader
from harec_edge.features.stream import FeatureStream, Sighting
from harec_edge.models.loading import Model
from harec_edge.models.session import BoundCall
from harec_edge.results import Event, Prediction, Reason

MAX_CAMERAS = 64


class MultiCamera(BaseRecognizer):
    """Fuses each camera's most prominent person into one. A camera may drop out and come back.

    `zones` holds each camera's zones, by its name or index. The other options are those of `Recognizer`,
    and hold for every camera.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        *,
        fps: float | None = None,
        pixel_format: str | None = None,
        size: tuple[int, int] | None = None,
        thresholds: Mapping[str, float] | None = None,
        zones: Mapping[Any, Mapping[str, ArrayLike]] | None = None,
        people_only: bool | None = None,
    ) -> None:
        super().__init__(model)
        self._people_only = people_only
        self._read = frame_reader(pixel_format, size)
        self._clock = Clock(fps)
        zones = {} if zones is None else zones
        if not isinstance(zones, Mapping) or not all(isinstance(own, Mapping) for own in zones.values()):
            raise HarecTypeError("expected zones by camera, such as {'hall': {'bed': [(0.1, 0.5), ...]}}")
        self._fusion = Fusion(
            self._model.info, thresholds, {camera: Zones(own) for camera, own in zones.items()}
        )
        self._streams: dict[Hashable, FeatureStream] = {}
        self._steady_time = 0.0
        self._step, self._classify = self._model.body.stepper(), self._model.classifier()

    def predict(
        self, frames: Sequence[Frame | None] | Mapping[Any, Frame | None], timestamp: float | None = None
    ) -> Prediction:
        """Takes a frame from each camera, as a list or by name, with None for a camera that gave none.

        The one person's box is in the first camera that has a say in their action.
        """
        if not isinstance(frames, list | tuple | Mapping):
            raise HarecTypeError(
                f"expected a list or dict of frames, one a camera, got {type(frames).__name__}"
            )
        named = frames.items() if isinstance(frames, Mapping) else enumerate(frames)
        pictures = {camera: self._read(frame) for camera, frame in named if frame is not None}
        self._take_turn()
        try:
            if (count := len(self._streams.keys() | pictures.keys())) > MAX_CAMERAS:
                raise HarecValueError(f"expected at most {MAX_CAMERAS} cameras, got {count}")
            time, elapsed = self._clock.tick(timestamp)
            self._steady_time += elapsed
            sightings = self._observe(pictures)
            sizes = {camera: (picture.shape[1], len(picture)) for camera, picture in pictures.items()}
            return self._fusion.update(sightings, time, elapsed, sizes)
        finally:
            self._lock.release()

    def _finish(self, reason: Reason) -> tuple[Event, ...]:
        return self._fusion.finish(reason)

    def _reset(self) -> None:
        self._streams.clear()
        self._clock.reset()
        self._fusion.reset()

    def _observe(self, pictures: Mapping[Hashable, Frame]) -> dict[Hashable, Sighting]:
        streams, model = self._streams, self._model
        for camera in pictures:
            if camera not in streams:
                streams[camera] = FeatureStream(
                    model.info.settings, model.body, people_only=self._people_only
                )
        questions = {
            camera: streams[camera].show(each, self._steady_time) for camera, each in pictures.items()
        }
        answers = _together(self._step, {camera: each for camera, each in questions.items() if each})
        seen = {camera: streams[camera].observe(answers.get(camera)) for camera in pictures}
        rows = {camera: [each.features] for camera, each in seen.items() if each.features is not None}
        chances = {camera: own.copy() for camera, (own,) in _together(self._classify, rows).items()}
        return {camera: (each, chances.get(camera)) for camera, each in seen.items()}


def _together(
    call: BoundCall, inputs: Mapping[Hashable, Sequence[NDArray[Any]]]
) -> dict[Hashable, list[NDArray[Any]]]:
    """Each camera's outputs, from one run of the graph for all."""
    if len(inputs) < 2:
        return {camera: call(*own) for camera, own in inputs.items()}
    outputs = call(*map(np.concatenate, zip(*inputs.values(), strict=True)))
    edges = pairwise(accumulate((len(own[0]) for own in inputs.values()), initial=0))
    return {
        camera: [rows[first:last] for rows in outputs]
        for camera, (first, last) in zip(inputs, edges, strict=True)
    }
