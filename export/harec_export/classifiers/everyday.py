"""Finds filler that no other label shows, by how ordinary it is beside the most notable part of its clip."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

_SUSTAINED = 3  # windows, of which there are five a second
_FEWEST_FILLERS = 8  # windows on end; fewer are the lead-in that any clip has
_FIRST_LOOKS = 5
_PLATEAU_QUANTILE = 0.3
# Clean clips of walking about a home rise and fall too, and their label must not lose them.
CLEAR_LIFT = 0.35
NOTABLE, _IDLE = 0.4, 0.15
# These are parts of the rise from plateau to peak.
_FILLER_BELOW, _ACTION_ABOVE = 0.4, 0.65


class Profile(NamedTuple):
    """How far one clip rises from something ordinary to something notable, and which windows are which."""

    lift: float
    filler: NDArray[np.bool_]
    action: NDArray[np.bool_]


def profile(notability: NDArray[np.float64]) -> Profile:
    """`notability` is that of one clip's windows, in order of time."""
    smoothed = median_filter(notability, _SUSTAINED, mode="mirror")
    # Anyone looks notable until the network has seen enough of them.
    smoothed[:_FIRST_LOOKS] = np.minimum(smoothed[:_FIRST_LOOKS], smoothed[: _FIRST_LOOKS + 1][-1])
    plateau, peak = np.quantile(smoothed, [_PLATEAU_QUANTILE, 1])
    filler = smoothed <= plateau + _FILLER_BELOW * (peak - plateau)
    breaks = np.flatnonzero(np.r_[True, ~filler, True])
    lift = peak - plateau if np.diff(breaks).max() > _FEWEST_FILLERS else 0.0
    return Profile(float(lift), filler, smoothed > plateau + _ACTION_ABOVE * (peak - plateau))


def idling(notability: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The windows of one clip in which nothing is done yet, or any more. None, unless others are notable."""
    return np.asarray((notability < _IDLE) & (notability.max() >= NOTABLE))
