"""Steadies one person's probabilities from one answer to the next."""

import math
from collections.abc import Sequence

_SMOOTHING_S = 0.25


def smooth(previous: Sequence[float], latest: Sequence[float], elapsed: float) -> list[float]:
    """An exponential average, whose memory is the same in seconds at any rate of answers."""
    keep = math.exp(-elapsed / _SMOOTHING_S)
    return [new + keep * (old - new) for old, new in zip(previous, latest, strict=True)]
