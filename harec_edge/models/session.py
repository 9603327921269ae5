"""One ONNX graph in onnxruntime, on one thread and with no access to other files."""

import os
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from harec_edge.errors import ModelError

_ZIP_SIGNATURE = b"PK\x03\x04"
_MOST_BINDINGS = 16  # counts of rows; many cameras with many people could otherwise have hundreds


class Session:
    """`name` begins every error."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        try:
            self._session = _open(data)
            self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        except Exception as error:  # onnxruntime's errors share no base of their own
            raise ModelError(f"{name}: expected an ONNX model, got {_describe(data, error)}") from None

    @property
    def inputs(self) -> list[tuple[str, str, list[Any]]]:
        """The name, the type and the shape of one row of each."""
        return [(each.name, each.type, each.shape[1:]) for each in self._session.get_inputs()]

    def run(self, outputs: list[str], inputs: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        try:
            results: list[NDArray[Any]] = self._session.run(outputs, inputs)
        except Exception as error:
            raise self._failure(error) from None
        return results

    def bind(
        self, outputs: list[str], examples: Sequence[NDArray[Any]]
    ) -> tuple[Any, list[NDArray[Any]], list[NDArray[Any]]]:
        """A binding for `run_bound`, and the buffers of its inputs and outputs, which must outlive it."""
        buffers = {name: each.copy() for (name, _, _), each in zip(self.inputs, examples, strict=True)}
        results = [each.copy() for each in self.run(outputs, buffers)]
        binding = self._session.io_binding()
        for name, each in buffers.items():
            binding.bind_input(name, "cpu", 0, each.dtype, each.shape, each.ctypes.data)
        for name, each in zip(outputs, results, strict=True):
            binding.bind_output(name, "cpu", 0, each.dtype, each.shape, each.ctypes.data)
        return binding, list(buffers.values()), results

    def run_bound(self, binding: Any) -> None:
        try:
            self._session.run_with_iobinding(binding)
        except Exception as error:
            raise self._failure(error) from None

    def _failure(self, error: Exception) -> ModelError:
        return ModelError(f"{self.name}: its graph failed: {_first_line(error)}")


class BoundCall:
    """Runs a session in buffers that are kept, rather than made for every run. For one thread.

    The results are overwritten by the next call with as many rows.
    """

    def __init__(self, session: Session, outputs: list[str]) -> None:
        self._session, self._outputs = session, outputs
        self._by_rows: dict[int, tuple[Any, list[NDArray[Any]], list[NDArray[Any]]]] = {}

    def __call__(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """Takes the graph's inputs in their order."""
        rows = len(inputs[0])
        if rows not in self._by_rows:
            if len(self._by_rows) == _MOST_BINDINGS:
                del self._by_rows[next(iter(self._by_rows))]
            self._by_rows[rows] = self._session.bind(self._outputs, inputs)
        binding, buffers, results = self._by_rows[rows]
        for buffer, values in zip(buffers, inputs, strict=True):
            buffer[...] = values
        self._session.run_bound(binding)
        return results


def _open(data: bytes) -> Any:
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
