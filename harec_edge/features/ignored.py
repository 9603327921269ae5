"""The areas that a user has masked out."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge.features.inputs import MAX_BOXES, checked_boxes, checked_mask
from harec_edge.features.polygons import checked_polygon, fill_polygon


def ignored_areas(ignore: ArrayLike) -> Callable[[int, int], NDArray[Any]]:
    """Checks a mask, or rectangles and polygons. Returns what makes the mask for a height and width."""
    if isinstance(ignore, np.ndarray) and _is_mask(ignore):
        mask = checked_mask(ignore, "ignore").copy()
        return lambda height, width: mask
    areas: Any = ignore
    polygons = []
    if isinstance(areas, list | tuple | np.ndarray) and len(areas):
        if _is_corner(areas[0]):
            areas = [areas]
        if len(areas) <= MAX_BOXES and any(map(_is_polygon, areas)):
            polygons = [checked_polygon(area, "a polygon in ignore") for area in areas if _is_polygon(area)]
            areas = [area for area in areas if not _is_polygon(area)]
    rectangles = checked_boxes(areas, "ignore")

    def draw(height: int, width: int) -> NDArray[Any]:
        drawn = np.zeros((height, width), bool)
        for x, y, across, down in rectangles:
            rows = slice(max(int(y), 0), max(math.ceil(y + down), 0))
            drawn[rows, max(int(x), 0) : max(math.ceil(x + across), 0)] = True
        for polygon in polygons:
            drawn |= fill_polygon(polygon, height, width)
        return drawn

    return draw


def _is_mask(array: NDArray[Any]) -> bool:
    rectangles = array.shape[-1:] == (4,) and array.ndim <= 2
    polygons = array.shape[-1:] == (2,) and array.ndim >= 2 and array.dtype.kind == "f"
    return array.dtype == bool or not (rectangles or polygons)


def _length(value: Any) -> int:
    """0 for a number."""
    return len(value) if isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0 else 0


def _is_corner(value: Any) -> bool:
    return _length(value) == 2 and not _length(value[0])


def _is_polygon(area: Any) -> bool:
    return bool(_length(area)) and _is_corner(area[0])
