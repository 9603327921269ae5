"""What a cheap camera does to a picture: its lens, exposure, blur, noise, compression and lost packets."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_export.render.skeleton import Floats
from harec_export.render.stage import Levels, blotches

Image = NDArray[np.uint8]

_BANK_SIDE = 768
_MACROBLOCK = 8


@cache
def _noise_bank(clumping: float) -> Levels:
    """Noise with a deviation of 1. Cutting from it is far cheaper than drawing anew."""
    noise = np.random.default_rng(0).standard_normal((_BANK_SIDE, _BANK_SIDE), np.float32)
    clumped = cv2.GaussianBlur(noise, (0, 0), clumping)
    return np.asarray(clumped / clumped.std(), np.float32)


class Lens:
    """Makes a picture of `size` smaller by `shrink`, and bows its lines by `barrel`."""

    def __init__(self, size: tuple[int, int], shrink: int = 1, barrel: float = 0.0) -> None:
        self.size = size[0] // shrink, size[1] // shrink
        self._shrink, self._barrel, self._centre = shrink, barrel, np.array(self.size) / 2
        if barrel:
            offsets = np.dstack(np.meshgrid(*map(np.arange, self.size))) + 0.5 - self._centre
            self._sources = (offsets * self._reach(offsets) + self._centre - 0.5).astype(np.float32)

    def image(self, levels: Levels) -> Levels:
        small = cv2.resize(levels, self.size, interpolation=cv2.INTER_AREA) if self._shrink > 1 else levels
        bowed = cv2.remap(small, self._sources, None, cv2.INTER_LINEAR) if self._barrel else small
        return np.asarray(bowed, np.float32)

    def points(self, pixels: Floats) -> Floats:
        """Where points [..., 2] of the ideal picture end up."""
        straight = bowed = pixels / self._shrink - self._centre
        for _ in range(8 if self._barrel else 0):
            bowed = (bowed + straight / self._reach(bowed)) / 2
        return np.asarray(bowed + self._centre)

    def _reach(self, offsets: Floats) -> Floats:
        radius = (offsets**2).sum(axis=-1, keepdims=True) / (self._centre**2).sum()
        return np.asarray((1 + self._barrel * radius) / (1 + 1.02 * self._barrel))


class Sensor:
    """One random camera's faults, applied to its frames in order. It sets its exposure on `backdrop`."""

    def __init__(self, backdrop: Levels, interval_s: float, rng: np.random.Generator) -> None:
        def sometimes(share: float, low: float, high: float) -> float:
            return rng.uniform(low, high) if rng.random() < share else 0.0

        self._rng, self._interval_s = rng, interval_s
        self.lens = Lens(
            backdrop.shape[::-1],
            2 if backdrop.shape[0] > 200 and rng.random() < 0.7 else 1,
            sometimes(0.15, 0.1, 0.45),
        )
        width, height = self.lens.size
        rows, columns = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
        vignette = 1 - sometimes(0.4, 0, 0.4) * (rows**2 + columns**2)
        uneven = np.exp(rng.uniform(0.02, 0.25) * blotches((height, width), int(rng.integers(2, 6)), rng))
        self._shading = (vignette * uneven).astype(np.float32)
        dark = rng.random() < 0.21
        self._usual = float(self.lens.image(backdrop).mean()) + 1
        brightness = rng.uniform(12, 50) if dark else rng.triangular(50, 110, 200)
        self._gain = min(brightness / self._usual, 1.8)
        self._black = rng.uniform(0, 18) - (0 if dark else sometimes(0.25, 0, 0.35) * brightness)
        self._exposure, self._exposure_rate = 1.0, 0.0
        self._reaction = sometimes(0.3, 0.5, 2.5)  # a camera that meters the middle overreacts to a person
        self._drift = sometimes(0.3, 0, 0.012)
        self._blur = rng.uniform(0.25, 0.6) if rng.random() < 0.75 else rng.uniform(0.6, 1.2)
        self._sharpening = sometimes(0.2, 0.3, 1.2)
        self._noise = rng.uniform(0.5, 5) if dark else 0.2 + 4.5 * rng.random() ** 5
        self._bank = _noise_bank(rng.choice([0.2, 0.55, 0.9]))
        self._smear = sometimes(0.2, 0.1, 0.35) if interval_s < 0.11 else 0.0
        self._shake = sometimes(0.04, 0.1, 0.6)
        self._quality = int(sometimes(0.15, 25, 85))
        self._dead_zone = int(sometimes(0.45, 1, 4))  # video codecs repeat whatever has hardly changed
        self._losses_a_second = sometimes(0.04, 0.2, 1)
        self._damage = (0.0, slice(0), 0)
        self._light: Levels | None = None
        self._previous: Image | None = None

    def capture(self, scene: Levels) -> Image:
        light = self._focus(self.lens.image(scene))
        height, width = light.shape
        top, left, wobble = self._rng.random(3)
        row, column = int(top * (_BANK_SIDE - height)), int(left * (_BANK_SIDE - width))
        noise = self._bank[row : row + height, column : column + width]
        gain = self._expose(light, wobble)
        frame = cv2.addWeighted(light * self._shading, gain, noise, self._noise, self._black, dtype=cv2.CV_8U)
        self._previous = self._transmit(np.asarray(frame, np.uint8))
        return self._previous

    def _focus(self, light: Levels) -> Levels:
        if self._shake:
            shift = np.hstack([np.eye(2), self._rng.normal(0, self._shake, (2, 1))])
            light = np.asarray(cv2.warpAffine(light, shift, self.lens.size, borderMode=cv2.BORDER_REPLICATE))
        light = np.asarray(cv2.GaussianBlur(light, (5, 5), self._blur))
        if self._sharpening:
            light += self._sharpening * (light - cv2.blur(light, (3, 3)))
        if self._smear and self._light is not None:
            light += self._smear * (self._light - light)
        self._light = light
        return light

    def _expose(self, light: Levels, wobble: float) -> float:
        self._exposure_rate = 0.85 * self._exposure_rate + self._drift * (wobble - 0.5)
        self._gain *= 1 + self._exposure_rate
        if self._reaction:
            wanted = (self._usual / (cv2.mean(light)[0] + 1)) ** self._reaction
            self._exposure += (wanted - self._exposure) * min(2 * self._interval_s, 1)
        return self._gain * self._exposure

    def _transmit(self, frame: Image) -> Image:
        if self._quality:
            _, packed = cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, self._quality])
            frame = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE))
        if self._previous is None:
            return frame
        if self._dead_zone:
            change = cv2.blur(cv2.absdiff(frame, self._previous), (5, 5))
            cv2.copyTo(self._previous, (change <= self._dead_zone).view(np.uint8), frame)
        if self._losses_a_second:
            self._lose_packets(frame, self._previous)
        return frame

    def _lose_packets(self, frame: Image, previous: Image) -> None:
        """A decoder patches a lost band with what it had before, which sticks or slides until a key frame."""
        remaining_s, band, slide = self._damage
        if self._rng.random() < self._losses_a_second * self._interval_s:
            first, last = sorted(self._rng.integers(len(frame) // _MACROBLOCK + 1, size=2) * _MACROBLOCK)
            remaining_s, band, slide = (
                self._rng.uniform(0.1, 0.9),
                slice(first, last),
                int(self._rng.integers(3)),
            )
        if remaining_s > 0:
            frame[band] = np.roll(previous, slide, axis=0)[band]
        self._damage = (remaining_s - self._interval_s, band, slide)
