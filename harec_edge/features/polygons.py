"""Polygons in fractions of the frame, as zones and ignored areas are given."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge.errors import HarecValueError

MAX_CORNERS = 100

Point = tuple[float, float]
Polygon = tuple[Point, ...]


def checked_polygon(corners: ArrayLike, name: str) -> Polygon:
    expected = f"expected {name} as 3 to {MAX_CORNERS} corners (x, y), in fractions of the frame from 0 to 1"
    try:
        points = np.asarray(corners)
    except (TypeError, ValueError):
        raise HarecValueError(f"{expected}, got corners of unequal length") from None
    if points.dtype.kind not in "iuf":
        raise HarecValueError(f"{expected}, got something other than numbers")
    if points.shape[1:] != (2,) or not 3 <= len(points) <= MAX_CORNERS:
        raise HarecValueError(f"{expected}, got shape {points.shape}")
    points = points.astype(float)
    polygon = tuple((x, y) for x, y in points.tolist())
    for x, y in polygon:
        if not (0 <= x <= 1 and 0 <= y <= 1):
            raise HarecValueError(f"{expected}, got ({x:g}, {y:g})")
    across, down = (points - points[0]).T
    if np.abs(np.outer(across, down) - np.outer(down, across)).max() < 1e-9:
        raise HarecValueError(f"{expected}, got corners that lie on one line")
    return polygon


def fill_polygon(polygon: Polygon, height: int, width: int) -> NDArray[np.bool_]:
    """True at the pixels whose centres are inside."""
    crossings = np.zeros((height, width + 1), bool)
    centres = (np.arange(height) + 0.5) / height
    for (x0, y0), (x1, y1) in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        rows = np.flatnonzero((y0 > centres) != (y1 > centres))
        if rows.size:
            x = x0 + (centres[rows] - y0) * (x1 - x0) / (y1 - y0)
            crossings[rows, np.rint(x * width).astype(int)] ^= True
    return np.logical_xor.accumulate(crossings[:, :width], axis=1)
