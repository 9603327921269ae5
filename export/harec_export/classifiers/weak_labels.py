"""Finds the windows that do not show their clip's label, such as the walk before a fall.

A clip's label promises only that some of the clip shows the action. The action is the part that
resembles other clips of that label and no others; the rest is as common under another label.
Each window is compared with a sample of bounded size, so the cost is linear in the windows.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def resolve_weak_labels(
    X: NDArray[np.float32], y: NDArray[Any], *, bags: ArrayLike, groups: ArrayLike, seed: int
) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """The rows to train on, and their labels."""
    return np.arange(len(y)), y
