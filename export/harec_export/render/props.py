"""Things that move and are not people: doors, boxes, pets, cars and foliage."""

import numpy as np

from harec_export.render.shapes import Slabs
from harec_export.render.skeleton import Floats, rotation

_UP = np.array([0.0, 1.0, 0.0])


def _slabs(start: Floats, end: Floats, across: Floats, radius: float, rng: np.random.Generator) -> Slabs:
    start, end, across = np.broadcast_arrays(start, end, across)
    count = len(start)
    tones = np.clip(rng.uniform(20, 220) + rng.normal(0, 25, (count, 1)), 0, 255)
    return Slabs(start, end, across, np.full((count, 2), radius), tones, rng.normal(0, 20, count))


def _door(times: Floats, rng: np.random.Generator) -> Slabs:
    swing = 50 * np.tanh((times - rng.uniform(0.5, 2.5)) * rng.uniform(0.8, 3))
    across = 0.42 * rotation(1, rng.uniform(0, 360) + swing)[None, :, :, 0]
    return _slabs(across, across + 2.0 * _UP, across, 0.02, rng)


def _traveller(times: Floats, rng: np.random.Generator) -> Slabs:
    """Long and low, from a cat to a car."""
    size = float(np.exp(rng.uniform(np.log(0.08), np.log(0.7))))
    heading = rotation(1, rng.uniform(0, 360))[:, 2]
    centre = ((times - times.mean()) * rng.uniform(2, 7) * size)[None, :, None] * heading + 1.3 * size * _UP
    half = rng.uniform(0.5, 2.2) * size * heading
    return _slabs(centre - half, centre + half, 0.4 * size * _UP, 0.8 * size, rng)


def _dropped_box(times: Floats, rng: np.random.Generator) -> Slabs:
    size = rng.uniform(0.1, 0.3)
    height = np.maximum(rng.uniform(0.6, 1.8) - 4.9 * np.maximum(times - rng.uniform(0.3, 2), 0) ** 2, 0)
    base = height[None, :, None] * _UP
    return _slabs(base, base + 2 * size * _UP, np.array([size, 0, 0]), 0.02, rng)


def _foliage(times: Floats, rng: np.random.Generator) -> Slabs:
    """A bush in the wind or, with long leaves, a curtain."""
    count = 24
    roots = rng.normal([0, 1.1, 0], [rng.uniform(0.15, 0.6), 0.35, 0.2], (count, 1, 3))
    phase = times * rng.uniform(2, 8) + rng.normal(0, 0.8, (count, 1))
    sway = (np.sin(phase) + 0.5 * np.sin(2.3 * phase))[..., None] * rng.normal(0, [0.09, 0.03, 0.05])
    leaves = rng.normal(0, [0.12, rng.uniform(0.1, 0.5), 0.1], (count, 1, 3))
    return _slabs(roots + sway / 2, roots + leaves + sway, np.zeros(3), rng.uniform(0.02, 0.08), rng)


def random_prop(times: Floats, rng: np.random.Generator) -> Slabs:
    """One moving thing near the origin."""
    return (_door, _traveller, _dropped_box, _foliage)[rng.integers(4)](times, rng)
