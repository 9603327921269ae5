"""How a stored picture becomes the upright one, with square pixels, that everything else sees."""

import struct
from typing import NamedTuple

_ENOUGH_PIXELS = 480  # across the shorter side: more than the smallest person's patch can use
_NEARLY_SQUARE = 0.01
MAX_PIXEL_RATIO = 8


class Geometry(NamedTuple):
    """The steps, in order. `pixel_ratio` is a stored pixel's width over its height."""

    pixel_ratio: float = 1.0
    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    def turned(self, degrees: int) -> "Geometry":
        """With a further turn clockwise, by a multiple of 90 degrees."""
        ratio, transpose, flip_x, flip_y = self
        for _ in range(degrees // 90 % 4):
            transpose, flip_x, flip_y = not transpose, not flip_y, flip_x
        return Geometry(ratio, transpose, flip_x, flip_y)

    def square_size(self, width: int, height: int) -> tuple[int, int]:
        """The stored size with square pixels: shrunk if enough detail is left, which costs less."""
        ratio = self.pixel_ratio
        if abs(ratio - 1) < _NEARLY_SQUARE:
            return width, height
        wider, taller = (_even(width * ratio), height), (width, _even(height / ratio))
        stretched, shrunk = (wider, taller) if ratio > 1 else (taller, wider)
        return shrunk if min(shrunk) >= _ENOUGH_PIXELS else stretched


def _even(length: float) -> int:
    return max(2 * round(length / 2), 2)


def declared_geometry(display_matrix: bytes | None, pixel_ratio: float) -> Geometry:
    """To the nearest quarter turn. FFmpeg's display matrix also holds a photo's EXIF orientation."""
    if not 1 / MAX_PIXEL_RATIO <= pixel_ratio <= MAX_PIXEL_RATIO:
        pixel_ratio = 1.0  # unknown, or nonsense
    if display_matrix is None:
        return Geometry(pixel_ratio)
    # The stored (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = struct.unpack_from("=5i", display_matrix)
    if abs(a) + abs(d) >= abs(b) + abs(c):
        return Geometry(pixel_ratio, False, a < 0, d < 0)
    return Geometry(pixel_ratio, True, c < 0, b < 0)
