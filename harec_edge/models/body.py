"""The recurrent graph that every model carries. It reads glimpses of people, and remembers each of them."""

import functools
import hashlib
from typing import Any

import numpy as np

from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_edge.errors import ModelError
from harec_edge.features.settings import MAX_EMBEDDING
from harec_edge.models.session import BoundCall, Session
from harec_edge.results import Posture

POSTURES: tuple[Posture, ...] = ("standing", "sitting", "lying")  # the columns of the output `posture`

_OUTPUTS = ["embedding", "posture", "moving", "steering"]


class BodyNetwork:
    """A checked body graph. The caller keeps each person's state, so cameras and threads can share one."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._session = Session(data, "its body network")
        inputs = self._session.inputs
        sizes = [shape[0] for name, _, shape in inputs if name == "state" and len(shape) == 1]
        self.state_size: int = sizes[0] if sizes and sizes[0] in range(1, MAX_EMBEDDING + 1) else 0
        expected = [
            ("patch", "tensor(uint8)", list(PATCH_SHAPE)),
            ("geometry", "tensor(float)", [GEOMETRY_SIZE]),
            ("state", "tensor(float)", [self.state_size]),
        ]
        if inputs != expected:
            raise ModelError(
                f"expected a body network with the inputs patch, geometry and state, got {inputs}"
            )
        blank = {
            name: np.zeros((2, *shape), np.uint8 if name == "patch" else np.float32)
            for name, _, shape in inputs
        }
        found = [(np.asarray(each).dtype.name, np.shape(each)) for each in self._session.run(_OUTPUTS, blank)]
        if found != [
            ("float32", shape) for shape in ((2, self.state_size), (2, len(POSTURES)), (2,), (2, 6))
        ]:
            raise ModelError(f"expected a body network that gives {', '.join(_OUTPUTS)}, got {found}")

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def stepper(self) -> BoundCall:
        """Takes patches, geometry and states. Gives the next states, the chances of each posture and of
        movement, and steering.
        """
        return BoundCall(self._session, _OUTPUTS)

    def __reduce__(self) -> tuple[Any, ...]:
        return body_network, (self.data,)


@functools.lru_cache(maxsize=2)
def body_network(data: bytes) -> BodyNetwork:
    """Most models carry the same one, and a worker is sent it with every task."""
    return BodyNetwork(data)
