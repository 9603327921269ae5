"""Other ways in which a clip might have been filmed, to learn more from the same footage."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge._core import MIN_FRAME_SIDE
from harec_edge.sources.picture import Pixels

# These bound the cost of a distorted copy, whatever the clip's size and length.
_LONGEST_SIDE = 480
_LONGEST_S = 10.0


class Variation(NamedTuple):
    """`stretch` scales the picture's width. A late start shifts the phase of every window.

    `least_step_s` drops frames, as a slower camera would. Windows come `sparseness` times less often.
    """

    mirrored: bool = False
    speed: float = 1.0
    stretch: float = 1.0
    tilt_degrees: float = 0.0
    late_s: float = 0.0
    least_step_s: float = 0.0
    sparseness: int = 1

    @property
    def distorted(self) -> bool:
        return self.stretch != 1 or self.tilt_degrees != 0

    def wants(self, into_clip_s: float, since_shown_s: float) -> bool:
        """Whether to show a frame."""
        end_s = _LONGEST_S if self.distorted else math.inf
        return self.late_s <= into_clip_s < end_s and since_shown_s >= self.least_step_s

    def show(self, pixels: Pixels, *, is_mask: bool = False) -> Pixels:
        if self.distorted:
            pixels = self._warp(pixels, cv2.INTER_NEAREST if is_mask else cv2.INTER_LINEAR)
        return pixels[:, ::-1] if self.mirrored else pixels

    def movement(self, height: int, width: int) -> list[float]:
        """Where `show` puts each point of a picture of this size: the rows of an affine matrix."""
        matrix, size = self._distortion(height, width) if self.distorted else (np.eye(2, 3), (width, height))
        matrix[:, 2] += 0.5 - matrix[:, :2].sum(axis=1) / 2  # OpenCV counts from the first pixel's middle
        if self.mirrored:
            matrix[0] = (0, 0, size[0]) - matrix[0]
        return [float(value) for value in matrix.flat]

    def _distortion(self, height: int, width: int) -> tuple[NDArray[np.float64], tuple[int, int]]:
        scale = min(_LONGEST_SIDE / max(height, width), 1.0)
        matrix = np.array(cv2.getRotationMatrix2D((width / 2, height / 2), self.tilt_degrees, 1), np.float64)
        matrix[0] *= self.stretch
        matrix[0, 2] += (1 - self.stretch) * width / 2
        return scale * matrix, (
            max(round(width * scale), MIN_FRAME_SIDE),
            max(round(height * scale), MIN_FRAME_SIDE),
        )

    def _warp(self, pixels: Pixels, interpolation: int) -> Pixels:
        matrix, size = self._distortion(*pixels.shape)
        warped = cv2.warpAffine(pixels, matrix, size, flags=interpolation, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(warped, np.uint8)


AS_FILMED = Variation()
MIRRORED = Variation(mirrored=True)
# About 12 and 5 fps. Flow saturates on long steps, so a slow camera sees a different walk.
# They are sparse, so as not to crowd out the clips as filmed.
SLOW = tuple(
    Variation(mirrored, least_step_s=step, sparseness=3)
    for step in (0.06, 0.17)
    for mirrored in (False, True)
)
# Half the frames teach as much as all of them.
DISTORTED = (
    Variation(False, speed=0.85, stretch=0.88, tilt_degrees=5, late_s=0.1, least_step_s=0.06),
    Variation(True, speed=1.18, stretch=1.14, tilt_degrees=5, least_step_s=0.06),
    Variation(False, speed=1.1, stretch=0.9, tilt_degrees=-5, late_s=0.03, least_step_s=0.06),
    Variation(True, speed=0.9, stretch=1.12, tilt_degrees=-5, late_s=0.3, least_step_s=0.06),
)
