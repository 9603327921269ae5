"""What the body network remembers of each person in one stream, and the posture that follows from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harec_edge.models.body import POSTURES, BodyNetwork
from harec_edge.results import Posture

_SMOOTHING_S = 0.25
_SETTLING_S = 4.0  # after a movement, for which the network may still change its mind
_CERTAIN = 0.97


class Glimpses(NamedTuple):
    """The body network's input for some people, as `harec/glimpses.hpp` defines it."""

    ids: tuple[int, ...]
    patches: NDArray[np.uint8]
    geometry: NDArray[np.float32]
    squares: NDArray[np.float32]


class _HeldPosture:
    """Someone who does not move cannot change posture, however the light or the network's memory drifts."""

    def __init__(self, probabilities: list[float]) -> None:
        self._probabilities = probabilities
        self._still_s = 0.0

    def update(self, latest: list[float], moving: float, elapsed: float) -> Posture:
        self._still_s = 0.0 if moving > 0.5 else self._still_s + elapsed
        if self._still_s < _SETTLING_S or max(latest) > _CERTAIN:
            share = elapsed / (elapsed + _SMOOTHING_S)
            self._probabilities = [
                old + share * (new - old) for old, new in zip(self._probabilities, latest, strict=True)
            ]
        return POSTURES[self._probabilities.index(max(self._probabilities))]


class Bodies:
    """Runs the network on each round of glimpses. Whoever is missing from a round is forgotten."""

    def __init__(self, network: BodyNetwork) -> None:
        self._network = network
        self._size = network.state_size
        self.postures: dict[int, Posture] = {}  # replaced and never changed, because observations keep it
        self._held: dict[int, _HeldPosture] = {}
        self._ids: tuple[int, ...] = ()
        self._states = np.zeros((0, self._size), np.float32)

    def update(self, glimpses: Glimpses) -> NDArray[np.float32]:
        """Returns the network's steering for each of them."""
        ids, patches, geometry, _ = glimpses
        self._states, postures, moving, steering = self._network.step(patches, geometry, self.embeddings(ids))
        self._ids, before, self._held, self.postures = ids, self._held, {}, {}
        rows = zip(ids, postures.tolist(), moving.tolist(), geometry[:, 0].tolist(), strict=True)
        for person, probabilities, movement, elapsed in rows:
            held = self._held[person] = before[person] if elapsed else _HeldPosture(probabilities)
            self.postures[person] = held.update(probabilities, movement, elapsed)
        return steering

    def embeddings(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """The network's state for each of these people; zeros for someone whom it has not seen."""
        if ids == self._ids:
            return self._states
        rows = np.zeros((len(ids), self._size), np.float32)
        for row, person in enumerate(ids):
            if person in self._held:
                rows[row] = self._states[self._ids.index(person)]
        return rows
