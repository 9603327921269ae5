"""Counter-examples as a small file: their principal components, rounded to bytes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.extmath import randomized_svd

from harec_edge.files import atomic_path
from harec_export.classifiers.kernel.space import balancing_scales
from harec_export.counter_examples.footage import Rows

_COMPONENTS = 256
_COMPONENT_STEPS, _AXIS_STEPS = 60, 31  # on each side of zero; fewer than a byte holds, so that they compress


class Packed(NamedTuple):
    """The rows are `mean + (components @ axes) * units`. `cropped` marks those of cropped clips."""

    mean: Rows
    components: NDArray[np.int8]
    axes: NDArray[np.int8]
    units: Rows
    cropped: NDArray[np.bool_]
    key: NDArray[np.str_]  # names the settings and the body network

    def unpacked(self, cropped: bool) -> Rows:
        rows = self.components[self.cropped == cropped].astype(np.float32) @ self.axes.astype(np.float32)
        return np.asarray(self.mean + rows * self.units)

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial, partial.open("wb") as file:
            np.savez_compressed(file, **self._asdict())


def load(path: Path) -> Packed:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return Packed(*(arrays[name] for name in Packed._fields))


def _rounded(values: NDArray[Any], steps: int) -> tuple[NDArray[np.int8], float]:
    unit = max(float(np.abs(values).max()), 1e-12) / steps
    return np.rint(values / unit).astype(np.int8), unit


def pack(rows: Mapping[bool, list[Rows]], embedding: int, key: str) -> Packed:
    """`rows` are listed by whether their clips were cropped."""
    features = np.array([row for own in rows.values() for row in own])
    mean, scales = features.mean(axis=0), balancing_scales(features, embedding)
    centred = (features - mean) * scales
    axes = randomized_svd(centred, min(_COMPONENTS, *centred.shape), n_iter=2, random_state=0)[2]
    components, component_unit = _rounded(centred @ axes.T, _COMPONENT_STEPS)
    # The columns' sizes differ widely, so each has a unit of its own.
    reaches = np.maximum(np.abs(axes).max(axis=0), 1e-12)
    rounded_axes, axis_unit = _rounded(axes / reaches, _AXIS_STEPS)
    units = (component_unit * axis_unit * reaches / scales).astype(np.float32)
    cropped = np.repeat(list(rows), [len(own) for own in rows.values()])
    return Packed(mean, np.asfortranarray(components), rounded_axes, units, cropped, np.array(key))
