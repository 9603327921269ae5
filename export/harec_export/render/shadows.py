"""Soft shadows on the floor and the back wall."""

import cv2
import numpy as np

from harec_export.render.camera import Camera
from harec_export.render.shapes import SUBPIXEL_BITS, Image, Slabs, fixed_point
from harec_export.render.skeleton import Floats

_COARSE = 4  # shadows are drawn this many times smaller, which is cheap and softens them


class Shadows:
    """`slant` is the light's sideways travel (x, z) for each metre it descends; `depth` is from 0 to 1."""

    def __init__(self, slabs: Slabs, camera: Camera, wall_z: float, slant: Floats, depth: float) -> None:
        ends = np.stack([slabs.start, slabs.end], axis=2).transpose(1, 0, 2, 3)
        drop = ends[..., 1]
        if slant[1] > 0:
            drop = np.minimum(drop, (wall_z - ends[..., 2]) / slant[1])
        pixels, depths = camera.project(ends + drop[..., None] * np.array([slant[0], -1, slant[1]]))
        self._strokes = fixed_point(pixels / _COARSE)
        self._widths = np.clip(0.13 * camera.focal / depths.mean(axis=(1, 2)) / _COARSE, 1, 30).astype(int)
        self._level = 255 * (1 - depth)
        self._size = camera.size

    def cast_on(self, backdrop: Image, frame: int) -> Image:
        width, height = self._size
        light = np.full((height // _COARSE, width // _COARSE, *backdrop.shape[2:]), 255, np.uint8)
        level, stroke = (self._level,) * 3, int(self._widths[frame])
        cv2.polylines(light, self._strokes[frame], False, level, stroke, cv2.LINE_8, SUBPIXEL_BITS)
        soft = cv2.resize(cv2.GaussianBlur(light, (5, 5), 0), self._size)
        return np.asarray(cv2.multiply(backdrop, soft, scale=1 / 255), np.uint8)
