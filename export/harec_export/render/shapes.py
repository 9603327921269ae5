"""Everything that moves is a set of rounded slabs, painted from back to front.

A slab is a tapered capsule swept sideways, so it can be a limb, a trunk or a door. All outlines of a clip
are computed at once; painting a frame is then a few OpenCV calls a slab, which touch only its pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_export.render.camera import NEAREST_M, Camera
from harec_export.render.skeleton import Floats

Image = NDArray[np.uint8]

SUBPIXEL_BITS = 4
_CAP = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 6))
_MARKS = 5


@dataclass(frozen=True)
class Slabs:
    start: Floats  # [slabs, frames, 3]
    end: Floats
    across: Floats  # half of the sideways sweep
    radii: Floats  # [slabs, 2]: at the start and the end
    tones: Floats  # [slabs, channels]
    pattern: Floats  # [slabs]: contrast of the stripes and folds on it, in grey levels

    @staticmethod
    def join(groups: "Sequence[Slabs]") -> "Slabs":
        return Slabs(*(np.concatenate([getattr(g, field.name) for g in groups]) for field in fields(Slabs)))


def fixed_point(pixels: Floats) -> NDArray[np.int32]:
    """Coordinates for OpenCV's drawing functions, with `shift=SUBPIXEL_BITS`."""
    return np.ascontiguousarray(np.clip(pixels, -2000, 4000) * (1 << SUBPIXEL_BITS), dtype=np.int32)


def _as_pairs(points: NDArray[np.complex128]) -> Floats:
    return np.ascontiguousarray(points).view(np.float64).reshape(*points.shape, 2)


class Painter:
    """Paints the slabs as a camera sees them. `shading` is how much darker their unlit side is."""

    def __init__(self, slabs: Slabs, camera: Camera, shading: float, rng: np.random.Generator) -> None:
        # Image points are complex numbers here, which makes turning by a slab's direction a product.
        pixels, depths = camera.project(np.stack([slabs.start, slabs.end, slabs.start + slabs.across]))
        start, end, side = (pixels[..., 0] + 1j * pixels[..., 1])[..., None]
        across = side - start
        start_radius, end_radius = (camera.focal * slabs.radii.T[:, :, None] / depths[:2])[..., None]
        along = (end - start + 1e-6) / np.abs(end - start + 1e-6)
        cap = along * _CAP
        bulge = across * np.clip(3 * (cap * across.conj()).real / (np.abs(across) + 1e-6), -1, 1)
        # OpenCV's smooth edge adds over half a pixel all round.
        start_rim = -cap * np.maximum(start_radius - 0.6, 0.1) - bulge
        end_rim = cap * np.maximum(end_radius - 0.6, 0.1) + bulge
        outline = np.concatenate([start + start_rim, end + end_rim], axis=2)

        light = 0.3 * np.exp(1j * rng.uniform(-np.pi, 0))
        lit = [start + 0.62 * start_rim + light * start_radius, end + 0.62 * end_rim + light * end_radius]
        mark_along = rng.random((len(start), 1, _MARKS, 1)) + rng.normal(0, 0.12, (len(start), 1, _MARKS, 2))
        mark_across = rng.uniform(0.1, 0.9, (len(start), 1, _MARKS, 2)) * [-1, 1]
        marks = start[..., None] + (end - start)[..., None] * np.clip(mark_along, 0, 1)
        marks = marks + end_rim[..., -1:, None] * mark_across

        self.outlines = _as_pairs(outline)  # [slabs, frames, corners, 2]
        self._outlines = fixed_point(self.outlines)
        self._lit = fixed_point(_as_pairs(np.concatenate(lit, axis=2)))
        self._marks = fixed_point(_as_pairs(marks))
        self._order = np.argsort(-depths[:2].sum(axis=0), axis=0).T.tolist()
        in_view = (self.outlines.max(axis=2) > 0) & (self.outlines.min(axis=2) < camera.size)
        self.visible = in_view.all(axis=2) & (depths[:2].min(axis=0) > NEAREST_M)  # [slabs, frames]
        self._visible = self.visible.T.tolist()
        self._dark_tones = (slabs.tones * (1 - shading)).tolist()
        self._lit_tones = slabs.tones.tolist()
        self._mark_tones = np.clip(slabs.tones + slabs.pattern[:, None], 0, 255).tolist()
        self._shaded = ((slabs.radii.min(axis=1) > 0.04) & (shading > 0)).tolist()
        self._marked = (slabs.pattern != 0).tolist()

    def paint(self, image: Image, frame: int) -> None:
        visible, smooth, bits = self._visible[frame], cv2.LINE_AA, SUBPIXEL_BITS
        for slab in self._order[frame]:
            if not visible[slab]:
                continue
            cv2.fillConvexPoly(image, self._outlines[slab, frame], self._dark_tones[slab], smooth, bits)
            if self._shaded[slab]:
                cv2.fillConvexPoly(image, self._lit[slab, frame], self._lit_tones[slab], smooth, bits)
            if self._marked[slab]:
                cv2.polylines(image, self._marks[slab, frame], False, self._mark_tones[slab], 1, smooth, bits)
