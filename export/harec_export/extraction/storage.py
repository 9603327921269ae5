"""A trace in a file: its feature rows, which are nearly all of it, and then an archive of its other arrays.

Rows are written as they come and read when they are needed, so no clip is too long for memory.
"""

import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from harec_edge.errors import HarecError
from harec_edge.features.stream import Observation
from harec_export.extraction.trace import PART_FRAMES, Trace

_VALUE_BYTES = 4
_CHECKED_BYTES = 1 << 22  # at a time
_OTHER_ARRAYS = ("times", "statuses", "people", "described")


class StoredRows:
    """Feature rows that are read from disk when they are indexed. `keeper` keeps their file in place."""

    __slots__ = ("_keeper", "_path", "shape")

    def __init__(self, path: Path, shape: tuple[int, int], keeper: object) -> None:
        self._path, self.shape, self._keeper = str(path), shape, keeper

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | NDArray[np.intp]) -> NDArray[np.float32]:
        numbers = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        found = np.empty((len(numbers), self.shape[1]), np.float32)
        starts = np.flatnonzero(np.diff(numbers, prepend=-2) != 1).tolist()
        try:
            with open(self._path, "rb") as file:  # noqa: PTH123 - a Path is several times a string's size
                for first, after in zip(starts, [*starts[1:], len(numbers)], strict=False):
                    file.seek(int(numbers[first]) * self.shape[1] * _VALUE_BYTES)
                    if file.readinto(found[first:after].data) != found[first:after].nbytes:
                        raise HarecError(f"{self._path} was cut short while its features were in use")
        except FileNotFoundError as error:
            raise HarecError(f"{self._path} was deleted while its features were in use") from error
        return found

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine cannot read the file, so it is sent the rows."""
        return np.asarray, (self[:],)


class TraceWriter:
    """Writes observations with rows of `size` values to a file."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._size = file, size
        self._waiting: list[Observation] = []
        self._parts: dict[str, list[NDArray[Any]]] = {name: [] for name in _OTHER_ARRAYS}
        self._frames = self._checksum = 0

    def add(self, seen: Observation) -> None:
        self._waiting.append(seen)
        if len(self._waiting) == PART_FRAMES:
            self._write_part()

    def finish(self, warnings: list[str]) -> None:
        self._write_part()
        arrays: dict[str, Any] = {name: np.concatenate(parts) for name, parts in self._parts.items()}
        rows = np.array([self._size, self._checksum])
        np.savez(self._file, rows=rows, warnings=np.array(warnings, np.str_), **arrays)

    def _write_part(self) -> None:
        part = Trace.pack(self._waiting, self._size, ())
        rows = part.features[:].tobytes()
        self._file.write(rows)
        self._checksum = zlib.crc32(rows, self._checksum)
        part.people[:, 0] += self._frames
        part.described[:, 0] += self._frames
        for name, parts in self._parts.items():
            parts.append(getattr(part, name))
        self._frames += len(self._waiting)
        self._waiting = []


def read_trace(path: Path, keeper: object) -> Trace:
    """Raises ValueError, or what `zipfile` does, if any of the file is damaged."""
    with path.open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
        times, statuses, people, described = (archive[name] for name in _OTHER_ARRAYS)
        warnings, (size, expected) = archive["warnings"], archive["rows"].tolist()
        file.seek(0)
        checksum, length = 0, len(described) * size * _VALUE_BYTES
        for start in range(0, length, _CHECKED_BYTES):
            checksum = zlib.crc32(file.read(min(_CHECKED_BYTES, length - start)), checksum)
    if checksum != expected:
        raise ValueError(f"the feature rows in {path} are damaged")
    return Trace(
        times, statuses, people, described, StoredRows(path, (len(described), size), keeper), warnings
    )
