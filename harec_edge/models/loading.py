"""Loads a model file and runs its classifier in onnxruntime."""

import os
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import HarecTypeError, ModelError
from harec_edge.models.metadata import METADATA_KEY, ModelInfo

BUILTIN_PATH = Path(__file__).parents[1] / "data" / "builtin.onnx"
MAX_MODEL_BYTES = 256 * 2**20

_OUTPUTS = ["probabilities"]
_ZIP_SIGNATURE = b"PK\x03\x04"


class Model:
    """A checked model. It keeps no state between calls, so cameras and threads can share one."""

    info: ModelInfo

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
        try:
            result: NDArray[np.float32] = self._session.run(_OUTPUTS, {"features": rows})[0]
        except Exception as error:  # onnxruntime's errors share no base of their own
            raise ModelError(f"{self._name}: its graph failed: {_first_line(error)}") from None
        return result

    def _load(self, data: bytes, name: str) -> None:
        self._name = name
        try:
            self._session = _open_session(data)
            metadata = self._session.get_modelmeta().custom_metadata_map
        except Exception as error:
            raise ModelError(f"{name}: expected an ONNX model, got {_describe(data, error)}") from None
        if METADATA_KEY not in metadata:
            raise ModelError(
                f"{name}: expected a model written by harec-export, got an ONNX model without its metadata"
            )
        try:
            self.info = ModelInfo.from_json(metadata[METADATA_KEY])
        except ModelError as error:
            raise ModelError(f"{name}: {error}") from None
        self._check_graph()

    def _check_graph(self) -> None:
        size, labels = self.info.settings.size, len(self.info.labels)
        mismatch = f"{self._name}: its metadata and its graph disagree: expected"
        inputs = [(each.name, each.type, each.shape[1:]) for each in self._session.get_inputs()]
        if inputs != [("features", "tensor(float)", [size])]:
            raise ModelError(f"{mismatch} one input, 'features', of {size} floats a row, got {inputs}")
        result = np.asarray(self.probabilities(np.zeros((2, size), np.float32)))
        if result.shape != (2, labels) or result.dtype.kind != "f":
            raise ModelError(
                f"{mismatch} {labels} probabilities a row, got {result.dtype} {result.shape[1:]}"
            )
        if not (result.min() > -1e-3 and np.abs(result.sum(axis=1) - 1).max() < 1e-2):
            raise ModelError(f"{mismatch} probabilities that sum to 1, got {result[0].tolist()!r:.100}")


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


def _open_session(data: bytes) -> Any:
    # Set before onnxruntime loads, this stops both its reports and its device id file.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.inter_op.allow_spinning", "0")
    # A tensor may name a file to be read from. Nothing lies below the null device, so that fails.
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4  # its errors reach the caller as exceptions
    return onnxruntime.InferenceSession(
        data, options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


def _describe(data: bytes, error: Exception) -> str:
    if not data:
        return "an empty file"
    if data.startswith(_ZIP_SIGNATURE):
        return "a zip archive: if it is a checkpoint, convert it with harec-export"
    return f"a file that is cut short, damaged or of another kind ({_first_line(error)})"


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rpartition(" : ")[2][:200]
