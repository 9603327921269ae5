"""Finds filler that no other label shows, by how common it is among the counter-examples of everyday life.

The body network's embedding describes rendered and real people alike. In it, walking and standing have
hundreds of counter-examples close by, and an action that is worth teaching has few.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter
from sklearn.preprocessing import normalize

from harec_export.classifiers.label_shares import Numbers

_REFERENCES = 1500
_BATCH = 2000
_NEIGHBOURS = 0.1  # of the references: a window is as rare as the farthest of them is far
_SUSTAINED = 5  # windows, which are a second
_FEWEST_FILLERS = 10  # windows on end; fewer are the lead-in that any clip has
_PLATEAU_QUANTILE = 0.4
# Clean clips of walking about a home rise and fall too, and their label must not lose them.
CLEAR_LIFT = 0.45
# These are parts of the rise from plateau to peak.
_FILLER_BELOW, _ACTION_ABOVE = 0.2, 0.35


def rarities(embeddings: NDArray[np.float32], everyday: NDArray[np.float32]) -> NDArray[np.float64]:
    """For each embedding, the share of the everyday ones that are commoner than it."""
    middle = everyday.mean(axis=0)
    references = normalize(everyday[:: -(-len(everyday) // _REFERENCES)] - middle)
    rank = int(_NEIGHBOURS * len(references))

    def remoteness(rows: NDArray[Any]) -> NDArray[Any]:
        batches = np.array_split(rows, 1 + len(rows) // _BATCH)
        return np.concatenate([np.partition(-each @ references.T, rank)[:, rank].copy() for each in batches])

    usual = np.sort(remoteness(references))
    return np.asarray(np.searchsorted(usual, remoteness(normalize(embeddings - middle))) / len(usual))


class Profile(NamedTuple):
    """How far one clip rises from something everyday to something rare, and which windows are which."""

    lift: float
    filler: NDArray[np.bool_]
    action: NDArray[np.bool_]


def profile(rarity: NDArray[np.float64]) -> Profile:
    """`rarity` is that of one clip's windows, in order of time."""
    smoothed = median_filter(rarity, _SUSTAINED, mode="mirror")
    trough, plateau, peak = np.quantile(smoothed, [0.1, _PLATEAU_QUANTILE, 1])
    filler = smoothed <= plateau + _FILLER_BELOW * (peak - plateau)
    breaks: Numbers = np.flatnonzero(np.r_[True, ~filler, True])
    # A clip that wanders has a peak too, but also a trough.
    lift = peak - plateau - (plateau - trough) / 2 if np.diff(breaks).max() > _FEWEST_FILLERS else 0.0
    return Profile(float(lift), filler, smoothed > plateau + _ACTION_ABOVE * (peak - plateau))
