"""The areas that a user has masked out."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge.features.inputs import checked_boxes, checked_mask


def ignored_areas(ignore: ArrayLike) -> Callable[[int, int], NDArray[Any]]:
    """Checks a mask or rectangles. Returns what makes the mask from the first frame's height and width."""
    if isinstance(ignore, np.ndarray) and (
        ignore.dtype == bool or ignore.shape[-1:] != (4,) or ignore.ndim > 2
    ):
        mask = checked_mask(ignore, "ignore").copy()
        return lambda height, width: mask
    rectangles = checked_boxes(ignore, "ignore")

    def draw(height: int, width: int) -> NDArray[Any]:
        drawn = np.zeros((height, width), bool)
        for x, y, across, down in rectangles:
            rows = slice(max(int(y), 0), max(math.ceil(y + down), 0))
            drawn[rows, max(int(x), 0) : max(math.ceil(x + across), 0)] = True
        return drawn

    return draw
