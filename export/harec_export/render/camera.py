"""A fixed pinhole camera that stands on the -z side of the action and looks towards +z."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harec_export.render.skeleton import Floats, rotation

_NEAREST_M = 0.1
_PERSON_HEIGHT_M = 1.72


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]  # width, height
    position: Floats
    axes: Floats  # columns: the camera's left, up and forward directions
    focal: float  # pixels
    squeeze: float = 1.0  # scales the picture's width, as pixels that are not square do

    @cached_property
    def record(self) -> NDArray[np.float32]:
        """As raycast::Camera."""
        return np.array([*self.position, *self.axes.T.flat, *self._focals], np.float32)

    @property
    def _focals(self) -> Floats:
        return np.array([self.focal * self.squeeze, self.focal])

    def project(self, points: Floats) -> Floats:
        """Pixel positions [..., 2]. What is behind the lens lands far outside the picture."""
        local = (points - self.position) @ self.axes
        depth = np.maximum(local[..., 2:], _NEAREST_M)
        return np.asarray(np.array(self.size) / 2 - self._focals * local[..., :2] / depth)

    def unproject(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The points [3, rows, columns] that a depth picture of any size shows."""
        left, up = (
            (0.5 - (np.arange(count) + 0.5) / count) * side / focal
            for count, side, focal in zip(depth.shape[::-1], self.size, self._focals, strict=True)
        )
        axes = self.axes[:, :, None, None]
        rays = axes[:, 0] * left + axes[:, 1] * up[:, None] + axes[:, 2]
        return np.asarray(self.position[:, None, None] + rays * depth, np.float32)


def aim_camera(
    size: tuple[int, int],
    *,
    fill: float,
    field_of_view: float,
    elevation: float,
    offset: tuple[float, float] = (0.0, 0.0),
    roll: float = 0.0,
) -> Camera:
    """A camera for which a person standing at the origin fills `fill` of the frame's height.

    It looks down at their waist by `elevation` degrees; `offset` moves them right and down, in frames.
    """
    focal = size[1] / 2 / np.tan(np.radians(field_of_view / 2))
    distance = focal * _PERSON_HEIGHT_M / (fill * size[1])
    position = np.array([0, _PERSON_HEIGHT_M / 2, 0]) - distance * rotation(0, elevation)[:, 2]
    pan, tilt = np.degrees(np.arctan(np.multiply(offset, size) / focal))
    axes = rotation(1, pan) @ rotation(0, elevation - tilt) @ rotation(2, roll)
    return Camera(size, position, axes, focal)


def random_camera(rng: np.random.Generator, *, portrait: bool = False) -> Camera:
    """A portrait, a close view, a room seen from a shelf or from a top corner, or a distant view."""
    kind, roll = rng.random(), rng.normal(0, 2)
    size = ((320, 240), (336, 224), (384, 216))[rng.choice(3, p=[0.55, 0.15, 0.3])]
    if portrait or kind < 0.13:
        size, fill, lens = (96, 128), rng.uniform(0.65, 1.05), rng.uniform(22, 45)
        elevation, offset = rng.uniform(3, 42), (rng.normal(0, 0.07), rng.normal(0, 0.04))
    elif kind < 0.25:  # a webcam, which sees no feet
        size, fill, lens = (size[0] // 2, size[1] // 2), rng.triangular(0.9, 1.1, 2.1), rng.uniform(35, 62)
        elevation, offset = (
            rng.uniform(-5, 22),
            (rng.uniform(-0.3, 0.3), (fill - 1) / 2 + rng.uniform(-0.1, 0.15)),
        )
    elif kind < 0.57:
        fill, lens = rng.triangular(0.28, 0.5, 1.0), rng.uniform(30, 70)
        elevation = rng.uniform(-2, 14) if rng.random() < 0.7 else rng.uniform(10, 35)
        offset = (rng.uniform(-0.33, 0.33), rng.uniform(-0.12, 0.24))
    elif kind < 0.93:
        lens, elevation = rng.triangular(40, 55, 92), rng.triangular(14, 36, 66)
        distance = (rng.uniform(2.0, 3.1) - _PERSON_HEIGHT_M / 2) / np.sin(np.radians(elevation))
        fill = max(_PERSON_HEIGHT_M / (2 * distance * np.tan(np.radians(lens / 2))), 0.28)
        offset, roll = (rng.uniform(-0.3, 0.3), rng.uniform(-0.25, 0.22)), 2 * roll
    else:
        fill, lens = rng.uniform(0.12, 0.33), rng.uniform(20, 55)
        elevation, offset = rng.uniform(3, 35), (rng.uniform(-0.3, 0.3), rng.uniform(-0.25, 0.25))
    camera = aim_camera(size, fill=fill, field_of_view=lens, elevation=elevation, offset=offset, roll=roll)
    return replace(camera, squeeze=rng.uniform(0.68, 1.35)) if rng.random() < 0.15 else camera
