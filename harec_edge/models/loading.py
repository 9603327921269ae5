"""Loads a model file and runs its classifier."""

import base64
import functools
import os
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import HarecTypeError, ModelError
from harec_edge.models.body import BodyNetwork, body_network
from harec_edge.models.metadata import BODY_KEY, METADATA_KEY, ModelInfo
from harec_edge.models.session import BoundCall, Session

BUILTIN_PATH = Path(__file__).parents[1] / "data" / "builtin.onnx"
MAX_MODEL_BYTES = 256 * 2**20

_OUTPUTS = ["probabilities"]


class Model:
    """A checked model. It keeps no state between calls, so cameras and threads can share one."""

    info: ModelInfo
    body: BodyNetwork

    def __init__(self, source: str | os.PathLike[str] | None = None) -> None:
        if source is not None and not isinstance(source, str | os.PathLike):
            raise HarecTypeError(f"expected the path of an ONNX file as model, got {type(source).__name__}")
        path = BUILTIN_PATH if source is None or source == "builtin" else Path(source)
        self._load(_read(path), str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        model = cls.__new__(cls)
        model._load(data, name)
        return model

    def probabilities(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """A row of probabilities, in the order of `info.labels`, for each feature row."""
        return self._session.run(_OUTPUTS, {"features": rows})[0]

    def classifier(self) -> BoundCall:
        """The same for one thread, frame after frame. The probabilities are its only result."""
        return BoundCall(self._session, _OUTPUTS)

    def _load(self, data: bytes, name: str) -> None:
        self._session = Session(data, name)
        metadata = self._session.metadata
        if METADATA_KEY not in metadata:
            raise ModelError(
                f"{name}: expected a model written by harec-export, got an ONNX model without its metadata"
            )
        try:
            self.info = ModelInfo.from_json(metadata[METADATA_KEY])
            self.body = builtin_body() if self.info.format_version == 1 else _carried_body(metadata)
        except ModelError as error:
            raise ModelError(f"{name}: {error}") from None
        self._check_graph()

    def _check_graph(self) -> None:
        size, labels = self.info.settings.size, len(self.info.labels)
        mismatch = f"{self._session.name}: its metadata and its graph disagree: expected"
        if self.info.settings.embedding not in (0, self.body.state_size):
            raise ModelError(
                f"{mismatch} an embedding of {self.body.state_size}, got {self.info.settings.embedding}"
            )
        inputs = self._session.inputs
        if inputs != [("features", "tensor(float)", [size])]:
            raise ModelError(f"{mismatch} one input, 'features', of {size} floats a row, got {inputs}")
        result = np.asarray(self.probabilities(np.zeros((2, size), np.float32)))
        if result.shape != (2, labels) or result.dtype.kind != "f":
            raise ModelError(
                f"{mismatch} {labels} probabilities a row, got {result.dtype} {result.shape[1:]}"
            )
        if not (result.min() > -1e-3 and np.abs(result.sum(axis=1) - 1).max() < 1e-2):
            raise ModelError(f"{mismatch} probabilities that sum to 1, got {result[0].tolist()!r:.100}")


@functools.cache
def builtin_body() -> BodyNetwork:
    """What new models take a copy of, and what those of format 1, which have none, borrow."""
    return Model().body


def _carried_body(metadata: dict[str, str]) -> BodyNetwork:
    try:
        data = base64.b64decode(metadata[BODY_KEY], validate=True)
    except (KeyError, ValueError):
        raise ModelError(f"expected a body network in base64 under the metadata key {BODY_KEY}") from None
    return body_network(data)


def _read(path: Path) -> bytes:
    try:
        if not path.is_file():
            found = "it is not a file" if path.exists() else "it does not exist"
            raise ModelError(f"{path}: expected a model file, but {found}")
        if (size := path.stat().st_size) > MAX_MODEL_BYTES:
            raise ModelError(f"{path}: expected a model of at most {MAX_MODEL_BYTES:,} bytes, got {size:,}")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"{path}: cannot read the model: {error.strerror}") from None
