"""The package's front door."""

import logging
import os
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge.base import BaseRecognizer
from harec_edge.errors import HarecTypeError
from harec_edge.events.interpreter import Interpreter
from harec_edge.events.zones import Zones
from harec_edge.features.inputs import Frame, frame_reader
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import Model
from harec_edge.results import Event, Prediction, Reason

_log = logging.getLogger(__name__)


class Recognizer(BaseRecognizer):
    """Tells what the people in front of one fixed camera are doing. Threads that share one take turns.

    Args:
        model: The path of an ONNX file from `harec-export`, or a loaded `Model`. None is the built-in one.
        fps: The frame rate, for frames that come without a timestamp.
        pixel_format: `"yuv420"` for planar or semi-planar YUV420. Other layouts are told by their shape.
        size: The width and height of YUV420 frames whose rows are padded.
        ignore: Areas where nobody is looked for: a mask of any size, non-zero there, or rectangles
            `(x, y, width, height)` in the first frame's pixels and polygons like those of `zones`.
        thresholds: The confidence that an event needs, by label.
        zones: Named polygons, each a list of corners `(x, y)` in fractions of the frame.
        people_only: False follows whatever moves, such as animals or people seen from overhead. None leaves
            it to the model, which almost always says True.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | Model | None = None,
        *,
        fps: float | None = None,
        pixel_format: str | None = None,
        size: tuple[int, int] | None = None,
        ignore: ArrayLike | None = None,
        thresholds: Mapping[str, float] | None = None,
        zones: Mapping[str, ArrayLike] | None = None,
        people_only: bool | None = None,
    ) -> None:
        super().__init__(model)
        info = self._model.info
        self._stream = FeatureStream(
            info.settings,
            self._model.body,
            fps=fps,
            pixel_format=pixel_format,
            size=size,
            ignore=ignore,
            people_only=people_only,
        )
        self._interpreter = Interpreter(info, thresholds)
        self._zones = Zones({} if zones is None else zones)
        self._read = frame_reader(pixel_format, size)
        self._shape: tuple[int, ...] = ()
        self._size = (0, 0)
        self._classify = self._model.classifier()
        self._last_rows, self._last_answer = b"", np.empty(0, np.float32)

    def predict(
        self,
        frame: Frame,
        timestamp: float | None = None,
        *,
        boxes: ArrayLike | None = None,
        mask: NDArray[np.generic] | None = None,
    ) -> Prediction:
        """Takes the next frame. A call that raises `HarecError` about its arguments changes nothing.

        Args:
            frame: A uint8 array: grey, RGB, BGR or four channels, with any strides.
            timestamp: When the frame was taken, in seconds from any origin.
            boxes: The people, as `(x, y, width, height)` in pixels, if you have a detector.
            mask: Their silhouettes, at the frame's height and width, if you have those.
        """
        self._take_turn()
        try:
            observation = self._stream.push(frame, timestamp, boxes=boxes, mask=mask)
            rows = observation.features
            probabilities = None if rows is None else self._probabilities(rows)
            if frame.shape != self._shape:
                height, width = self._read(frame).shape[:2]
                self._shape, self._size = frame.shape, (width, height)
            zones = self._zones.locate(observation, self._size)
            return self._interpreter.update(observation, probabilities, self._size, zones)
        finally:
            self._lock.release()

    def foreground(self) -> Frame:
        """The last frame's foreground, at its height and width: 255 on people and 0 elsewhere."""
        self._take_turn()
        try:
            return self._stream.foreground()
        finally:
            self._lock.release()

    def save_state(self) -> bytes:
        """The scene and its people, for `load_state` after a restart. It pictures the room, coarsely."""
        self._take_turn()
        try:
            return self._stream.save()
        finally:
            self._lock.release()

    def load_state(self, data: bytes) -> bool:
        """Starts afresh from what `save_state` gave. The clock may start anew.

        Returns False, logs why and changes nothing if the data is damaged or from another version. State from
        another camera or scene is set aside at the next frame.
        """
        if not isinstance(data, bytes | bytearray | memoryview):
            raise HarecTypeError(f"expected the bytes from save_state, got {type(data).__name__}")
        self._take_turn()
        try:
            self._stream.load(bytes(data))
            self._interpreter.finish()
        except ValueError as error:
            _log.warning("the saved state is set aside: %s", error)
            return False
        finally:
            self._lock.release()
        return True

    def _probabilities(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """People who do not move give the same rows again and again."""
        if (content := rows.tobytes()) != self._last_rows:
            self._last_answer, self._last_rows = self._classify(rows)[0], content
        return self._last_answer

    def _finish(self, reason: Reason) -> tuple[Event, ...]:
        return self._interpreter.finish(reason)

    def _reset(self) -> None:
        self._stream.reset()
        self._interpreter.finish()
