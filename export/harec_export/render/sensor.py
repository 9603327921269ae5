"""What a cheap camera does to a picture: exposure, blur, noise and compression."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_export.render.shapes import Image

_BANK_SIDE = 768


@cache
def _noise_bank() -> NDArray[np.int8]:
    """Slightly clumped noise with a deviation of 24. Cutting from it is far cheaper than drawing anew."""
    noise = np.random.default_rng(0).standard_normal((_BANK_SIDE, _BANK_SIDE), np.float32)
    clumped = cv2.GaussianBlur(noise, (0, 0), 0.55)
    return np.asarray(np.clip(clumped * (24 / clumped.std()), -127, 127), np.int8)


class Sensor:
    """One random camera's faults, applied to its grey frames in order."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._gain = rng.uniform(0.75, 1.15) if rng.random() < 0.65 else rng.uniform(0.2, 0.75)
        self._black = rng.uniform(0, 18)
        self._drift = rng.uniform(0, 0.012) if rng.random() < 0.3 else 0.0
        self._exposure_rate = 0.0
        self._blur = rng.uniform(0.3, 0.7) if rng.random() < 0.6 else rng.uniform(0.7, 1.4)
        self._noise = 0.3 + 3.5 * rng.random() ** 3
        self._quality = int(rng.integers(35, 85)) if rng.random() < 0.12 else None
        # Video codecs repeat whatever has hardly changed.
        self._dead_zone = int(rng.integers(1, 4)) if rng.random() < 0.3 else 0
        self._previous: Image | None = None

    def capture(self, scene: Image) -> Image:
        height, width = scene.shape
        top, left, wobble = self._rng.random(3)
        row, column = int(top * (_BANK_SIDE - height)), int(left * (_BANK_SIDE - width))
        noise = _noise_bank()[row : row + height, column : column + width]
        self._exposure_rate = 0.85 * self._exposure_rate + self._drift * (wobble - 0.5)
        self._gain *= 1 + self._exposure_rate
        blurred = cv2.GaussianBlur(scene, (5, 5), self._blur)
        frame = cv2.addWeighted(blurred, self._gain, noise, self._noise / 24, self._black, dtype=cv2.CV_8U)
        if self._quality:
            _, packed = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, self._quality])
            frame = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
        if self._dead_zone and self._previous is not None:
            change = cv2.blur(cv2.absdiff(frame, self._previous), (5, 5))
            cv2.copyTo(self._previous, (change <= self._dead_zone).view(np.uint8), frame)
        self._previous = np.asarray(frame, np.uint8)
        return self._previous
