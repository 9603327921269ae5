"""What the body network remembers of each person in one stream, and the posture that follows from it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from harec_edge._core import GLIMPSE_SECONDS
from harec_edge.models.body import POSTURES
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


class Recollection(NamedTuple):
    """What is kept of one person through a restart."""

    state: list[float]
    probabilities: list[float]
    still_s: float

    @classmethod
    def checked(cls, state: Any, probabilities: Any, still_s: Any) -> Self:
        if len(probabilities) != len(POSTURES) or not all(
            map(math.isfinite, (*state, *probabilities, still_s))
        ):
            raise ValueError("expected finite numbers, and one for each posture")
        return cls(list(state), list(probabilities), still_s)


class _Body:
    """Someone who does not move cannot change posture, however the light or the network's memory drifts."""

    def __init__(self, state: NDArray[np.float32], probabilities: list[float], still_s: float = 0.0) -> None:
        self.state = state
        self.probabilities = probabilities
        self.still_s = still_s

    @property
    def posture(self) -> Posture:
        return POSTURES[self.probabilities.index(max(self.probabilities))]

    def update(self, state: NDArray[np.float32], latest: list[float], moving: float, elapsed: float) -> None:
        self.state = state
        self.still_s = 0.0 if moving > 0.5 else self.still_s + elapsed
        if self.still_s < _SETTLING_S or max(latest) > _CERTAIN:
            share = elapsed / (elapsed + _SMOOTHING_S)
            self.probabilities = [
                old + share * (new - old) for old, new in zip(self.probabilities, latest, strict=True)
            ]


class Bodies:
    """Keeps the network's answers from one round of glimpses to the next."""

    def __init__(self, state_size: int) -> None:
        self._blank = np.zeros(state_size, np.float32)
        self.postures: dict[int, Posture] = {}  # replaced and never changed, because observations keep it
        self._known: dict[int, _Body] = {}
        self._recalled: dict[int, _Body] = {}  # until the core first shows anything

    def question(self, glimpses: Glimpses, targets: Sequence[int]) -> tuple[NDArray[Any], ...]:
        """The network's inputs. Whoever is not among `targets` is forgotten."""
        ids, patches, geometry, _ = glimpses
        self._known = {each: self._known[each] for each in targets if each in self._known}
        if self._recalled:
            self._resume(ids, geometry)
        return patches, geometry, self.embeddings(ids)

    def hear(self, glimpses: Glimpses, answer: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
        """Takes the network's outputs, and returns its steering for each glimpse."""
        known, (states, postures, moving, steering) = self._known, answer
        steps, chances, movements = glimpses.geometry.tolist(), postures.tolist(), moving.tolist()
        for row, person in enumerate(glimpses.ids):
            state = states[row].copy()
            if person not in known:
                known[person] = _Body(state, chances[row])
            known[person].update(state, chances[row], movements[row], steps[row][0])
        self.postures = {person: body.posture for person, body in known.items()}
        return steering

    def _resume(self, ids: Sequence[int], geometry: NDArray[np.float32]) -> None:
        """To the core these glimpses are everyone's first, but the network is to go on where it was."""
        for person, row in zip(ids, geometry, strict=True):
            if person in self._recalled:
                self._known[person], row[0] = self._recalled[person], GLIMPSE_SECONDS
        self._recalled = {}

    def recollections(self) -> dict[int, Recollection]:
        return {
            person: Recollection(body.state.tolist(), body.probabilities, body.still_s)
            for person, body in (self._known | self._recalled).items()
        }

    def recall(self, recollections: Mapping[int, Recollection]) -> None:
        """Forgets everyone else."""
        self._known, self.postures = {}, {}
        self._recalled = {
            person: _Body(np.array(state, np.float32), probabilities, still_s)
            for person, (state, probabilities, still_s) in recollections.items()
            if len(state) == len(self._blank)
        }

    def embeddings(self, ids: Sequence[int]) -> NDArray[np.float32]:
        """The network's state for each of these people; zeros for someone whom it has not seen."""
        return np.array([self._known[each].state if each in self._known else self._blank for each in ids])
