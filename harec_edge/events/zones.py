"""Named areas of the picture, and who is in them."""

import math
from collections.abc import Iterator, Mapping

from numpy.typing import ArrayLike

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.features.polygons import Point, Polygon, checked_polygon
from harec_edge.features.stream import Observation
from harec_edge.results import Box, Posture, Size

MAX_ZONES = 64
# How far down their box someone rests on what carries them: at the feet, the hips or the trunk.
_SUPPORT: dict[Posture | None, float] = {None: 0.95, "standing": 0.95, "sitting": 0.7, "lying": 0.6}
# Someone stays in a zone until they are this share of the frame outside it, since boxes tremble.
_MARGIN = 0.02

Whereabouts = Mapping[int, tuple[str, ...]]  # zone names by person id


class Zones:
    """One camera's zones."""

    def __init__(self, polygons: Mapping[str, ArrayLike]) -> None:
        if not isinstance(polygons, Mapping) or not all(isinstance(name, str) for name in polygons):
            raise HarecTypeError("expected zones as polygons by name, such as {'bed': [(0.1, 0.5), ...]}")
        if len(polygons) > MAX_ZONES:
            raise HarecValueError(f"expected at most {MAX_ZONES} zones, got {len(polygons)}")
        self._polygons = {
            name: checked_polygon(corners, f"the zone {name!r}") for name, corners in polygons.items()
        }
        self._last_seen: object = None
        self._whereabouts: Whereabouts = {}

    def locate(self, seen: Observation, size: Size) -> Whereabouts:
        """The zones of each person in a frame of this size."""
        if self._polygons and (key := (seen.people, dict(seen.postures), size)) != self._last_seen:
            self._last_seen = key
            self._whereabouts = {
                person: self._round(_support(box, seen.postures.get(person), size), person)
                for person, box in seen.people
            }
        return self._whereabouts

    def _round(self, point: Point, person: int) -> tuple[str, ...]:
        before = self._whereabouts.get(person, ())
        return tuple(
            name
            for name, polygon in self._polygons.items()
            if _encloses(polygon, point) or (name in before and _distance(polygon, point) < _MARGIN)
        )


def _support(box: Box, posture: Posture | None, size: Size) -> Point:
    """Kept just inside the frame, for a box that sticks out of it."""
    x, y = (box[0] + box[2] / 2) / size[0], (box[1] + _SUPPORT[posture] * box[3]) / size[1]
    return min(max(x, 0.001), 0.999), min(max(y, 0.001), 0.999)


def _sides(polygon: Polygon) -> Iterator[tuple[Point, Point]]:
    return zip(polygon, polygon[1:] + polygon[:1], strict=True)


def _encloses(polygon: Polygon, point: Point) -> bool:
    x, y = point
    inside = False
    for (x0, y0), (x1, y1) in _sides(polygon):
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside


def _distance(polygon: Polygon, point: Point) -> float:
    nearest = math.inf
    for start, end in _sides(polygon):
        side, offset = complex(*end) - complex(*start), complex(*point) - complex(*start)
        along = min(max((offset / side).real, 0), 1) if side else 0
        nearest = min(nearest, abs(offset - along * side))
    return nearest
