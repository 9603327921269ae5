"""Bounds the windows that a costly step sees, so that training time grows linearly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranks_within(keys: NDArray[Any], priority: NDArray[Any]) -> NDArray[np.intp]:
    """Each row's place, from 0, among the rows with its key, by rising `priority`."""
    order = np.lexsort((priority, keys))
    ranks = np.empty(len(keys), np.intp)
    ranks[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return ranks


def balanced_sample(
    y: NDArray[Any], bags: NDArray[Any], limit: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """At most `limit` sorted row numbers, taken from each class in turn and, within it, each bag in turn."""
    turn_in_bag = ranks_within(bags, rng.random(len(y)))
    turn_in_class = ranks_within(y, turn_in_bag + rng.random(len(y)))
    return np.sort(np.argsort(turn_in_class, kind="stable")[:limit])
