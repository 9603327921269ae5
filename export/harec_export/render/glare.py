"""Light with no solid behind it: insects by the lens, beams that sweep a room, and switched lamps."""

from collections.abc import Callable

import cv2
import numpy as np

from harec_export.render.skeleton import Floats
from harec_export.render.stage import Levels, blotches

Glare = Callable[[Levels, float], Levels]  # a picture and its time


def _wandering(size: Floats, pace: float, rng: np.random.Generator) -> Callable[[float], Floats]:
    rates, phases = rng.uniform([[0.5], [4.0]], [[2], [12]], (2, 2)) * pace, rng.uniform(0, 7, (2, 2))
    reach = np.array([[rng.uniform(0.15, 0.5)], [rng.uniform(0, 0.1)]])
    return lambda time: np.asarray(size * (0.5 + (reach * np.sin(rates * time + phases)).sum(axis=0)))


def _blurred_over(
    levels: Levels, strokes: list[tuple[Floats, Floats, float]], tone: float, blur: float
) -> Levels:
    cover = np.zeros_like(levels)
    for start, end, width in strokes:
        cv2.line(cover, start.astype(int).tolist(), end.astype(int).tolist(), (1,), max(int(width), 1))
    return np.asarray(levels + cv2.GaussianBlur(cover, (0, 0), blur) * (tone - levels), np.float32)


def _insect(size: Floats, rng: np.random.Generator) -> Glare:
    """A moth that streaks about, or a fly that crawls over the lens."""
    flying = rng.random() < 0.7
    place = _wandering(size, rng.uniform(0.6, 1.6) if flying else 0.2, rng)
    width, blur = size[1] * rng.uniform([0.02, 0.003], [0.14, 0.02])
    tone, shutter_s = rng.uniform(250, 700) if flying else rng.choice([10, 400]), rng.uniform(0.02, 0.08)
    return lambda levels, time: _blurred_over(
        levels, [(place(time), place(time + shutter_s), width)], tone, blur
    )


def _web(size: Floats, rng: np.random.Generator) -> Glare:
    """Threads that tremble, with or without their spider."""
    place, middle = _wandering(size, rng.uniform(0.7, 2), rng), size * rng.uniform(0.2, 0.8, 2)
    anchors = middle + rng.normal(0, size[1], (rng.integers(1, 4), 2))
    anchors = np.vstack([anchors, 2 * middle - anchors[0] + rng.normal(0, size[1] / 4, 2)])
    thread, spider, blur = size[1] * rng.uniform([0.005, 0, 0.003], [0.035, 0.18, 0.02])
    tone, give = rng.uniform(200, 700), rng.uniform(0.05, 0.3, 2)

    def draw(levels: Levels, time: float) -> Levels:
        knot = middle + give * (place(time) - size / 2)
        return _blurred_over(
            levels, [(knot, knot, spider), *((end, knot, thread) for end in anchors)], tone, blur
        )

    return draw


def _beam(size: Floats, rng: np.random.Generator) -> Glare:
    """A torch, headlights or sun through leaves."""
    place, strength = _wandering(size, rng.uniform(0.15, 0.7), rng), rng.uniform(-0.5, 1.5)
    radii, edge = size[1] * rng.uniform(0.06, 0.4, 2), rng.uniform(1, 6)

    def draw(levels: Levels, time: float) -> Levels:
        across, down = (
            np.exp(-(np.abs((np.arange(side) - centre) / radius) ** (2 * edge)), dtype=np.float32)
            for side, centre, radius in zip(size, place(time), radii, strict=True)
        )
        return np.asarray(levels * (1 + strength * down[:, None] * across), np.float32)

    return draw


def changing_light(size: Floats, rng: np.random.Generator) -> Glare:
    """A lamp that is switched, or a cloud that passes."""
    moment, seconds = rng.uniform(0.5, 4), rng.choice([0.05, 0.4, 2])
    change = np.exp(rng.normal(0, 0.4) + 0.25 * blotches((int(size[1]), int(size[0])), 3, rng)) - 1
    return lambda levels, time: levels * (1 + change * min(max((time - moment) / float(seconds), 0.0), 1.0))


def random_glare(size: tuple[int, int], rng: np.random.Generator) -> Glare:
    return (_insect, _insect, _web, _web, _beam, changing_light)[rng.integers(6)](np.array(size, float), rng)
