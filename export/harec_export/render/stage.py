"""A lit room in front of a camera, and ideal pictures of what moves in it."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_export import _raycast
from harec_export.render.camera import Camera
from harec_export.render.materials import texture_bank
from harec_export.render.skeleton import Floats, rotation
from harec_export.render.solids import Solids, moved

Levels = NDArray[np.float32]  # grey levels before the sensor, which may be over 255

_FAR_M = 200.0
_SHADOW_COLUMNS = 64
_UPSIDE_DOWN = np.diag([1.0, -1.0, 1.0])


class Lamp(NamedTuple):
    """As raycast::Lamp."""

    position: Floats
    ambient: float = 0.6
    strength: float = 0.5
    falloff: float = 0.0
    softness: float = 0.1
    shadow: float = 0.0


def random_lamp(camera: Camera, rng: np.random.Generator) -> Lamp:
    """A ceiling light, a window or the sun; or the infrared lamp beside a night camera's lens."""
    kind, direction = rng.random(), rotation(1, rng.uniform(0, 360))[:, 2]
    if kind < 0.12:
        ambient = rng.uniform(0.1, 0.4)
        return Lamp(
            camera.position + rng.normal(0, 0.06, 3), ambient, 1.1 - ambient, rng.uniform(0.4, 1), 0.01, 0.5
        )
    if kind < 0.6:
        position, falloff = direction * rng.uniform(0.3, 2.5) + [0, rng.uniform(2.3, 3.2), 0], rng.random()
    else:
        position, falloff = direction * rng.uniform(2, 6) + [0, rng.uniform(1.2, 6), 0], rng.uniform(0, 0.6)
    ambient = rng.uniform(0.3, 0.85)
    shadow = (1 - ambient) * rng.uniform(0.05, 0.9)
    return Lamp(position, ambient, 1.35 * (1 - ambient), falloff, 0.3 * rng.random() ** 1.5, shadow)


def blotches(shape: tuple[int, ...], cells: int, rng: np.random.Generator) -> Levels:
    """A smooth random field about 0, with a deviation of about 1."""
    coarse = rng.standard_normal((cells, cells), np.float32)
    return np.asarray(cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC), np.float32)


class Stage:
    """`gloss` is how strongly the floor mirrors what moves over it."""

    def __init__(self, camera: Camera, lamp: Lamp, room: Solids, gloss: float = 0.0) -> None:
        self._camera, self._gloss = camera, gloss
        self._lamp = np.hstack(lamp).astype(np.float32)
        width, height = camera.size
        self.backdrop: Levels = np.zeros((height, width), np.float32)
        self._depth = np.full_like(self.backdrop, _FAR_M)
        self._draw(room, self.backdrop, self._depth)
        # Whatever lies just behind something else gets less light.
        distance = np.log(self._depth)
        recess = distance - cv2.GaussianBlur(distance, (0, 0), height / 45)
        self.backdrop *= 1 - np.clip(4 * recess, 0, 0.3)
        coarse = _SHADOW_COLUMNS, _SHADOW_COLUMNS * height // width
        self._points = camera.unproject(
            np.asarray(cv2.resize(self._depth, coarse, interpolation=cv2.INTER_NEAREST_EXACT))
        )
        if gloss:
            self._under_floor = np.where(camera.unproject(self._depth)[1] < 0.002, _FAR_M, 0).astype(
                np.float32
            )

    def shadowed(self, solids: Solids) -> Levels:
        """The room under the shadows of these solids."""
        light = cv2.resize(_raycast.shade(solids, self._lamp, self._points), self._camera.size)
        return np.asarray(cv2.multiply(light, self.backdrop, light), np.float32)

    def picture(self, solids: Solids) -> tuple[Levels, NDArray[np.int32]]:
        """One frame, and for each solid its count of pixels and their left, top, right and bottom."""
        levels = self.shadowed(solids)
        if self._gloss:
            mirrored = levels.copy()
            self._draw(moved(solids, _UPSIDE_DOWN), mirrored, self._under_floor.copy())
            levels += self._gloss * cv2.blur(mirrored - levels, (3, 7))
        return levels, self._draw(solids, levels, self._depth.copy())

    def _draw(self, solids: Solids, levels: Levels, depth: Levels) -> NDArray[np.int32]:
        return _raycast.draw(solids, self._camera.record, self._lamp, texture_bank(), levels, depth)
