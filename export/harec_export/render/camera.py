"""A fixed pinhole camera that stands on the -z side of the action and looks towards +z."""

from dataclasses import dataclass

import numpy as np

from harec_export.render.skeleton import Floats, rotation

NEAREST_M = 0.35
_PERSON_HEIGHT_M = 1.72


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]  # width, height
    position: Floats
    axes: Floats  # columns: the camera's left, up and forward directions
    focal: float  # pixels

    def project(self, points: Floats) -> tuple[Floats, Floats]:
        """Pixel positions [..., 2] and depths [...]. Depth is at least NEAREST_M, even behind the lens."""
        local = (points - self.position) @ self.axes
        depth = np.maximum(local[..., 2], NEAREST_M)
        return np.array(self.size) / 2 - self.focal * local[..., :2] / depth[..., None], depth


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


def random_camera(rng: np.random.Generator) -> Camera:
    """A portrait, a close view, a room seen from a shelf, or a distant outdoor view."""
    kind, roll = rng.random(), rng.normal(0, 2)
    if kind < 0.25:
        size, fill, lens = (96, 128), rng.uniform(0.6, 1.0), rng.uniform(22, 45)
        elevation, offset = rng.uniform(3, 42), (rng.normal(0, 0.07), rng.normal(0, 0.04))
    elif kind < 0.34:  # a webcam, which sees no feet
        size, fill, lens = (160, 120), rng.uniform(1.0, 1.6), rng.uniform(38, 60)
        elevation, offset = (
            rng.uniform(-5, 20),
            (rng.uniform(-0.25, 0.25), (fill - 1) / 2 + rng.uniform(-0.1, 0.15)),
        )
    elif kind < 0.89:
        size = ((160, 120), (192, 144), (208, 120))[rng.choice(3, p=[0.55, 0.3, 0.15])]
        fill, lens = rng.triangular(0.28, 0.5, 1.15), rng.uniform(30, 65)
        elevation = rng.uniform(-2, 14) if rng.random() < 0.55 else rng.triangular(8, 20, 58)
        offset = (rng.uniform(-0.33, 0.33), rng.uniform(-0.12, 0.24))
    else:
        size, fill, lens = (256, 192), rng.uniform(0.12, 0.33), rng.uniform(20, 45)
        elevation, offset = rng.uniform(3, 35), (rng.uniform(-0.3, 0.3), rng.uniform(-0.25, 0.25))
    return aim_camera(size, fill=fill, field_of_view=lens, elevation=elevation, offset=offset, roll=roll)
