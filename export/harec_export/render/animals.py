"""Cats and dogs that wander, pause, lie down, and jump on and off things."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from harec_export.render import materials
from harec_export.render.skeleton import Floats, rotation
from harec_export.render.solids import UP, Solids, boxes, joined, limbs, moved

_GRAVITY = 9.8


def _body(stride: Floats, crouch: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """The starts, ends and radii of an animal one unit tall at the shoulder, which faces +z."""
    length, girth, leg = rng.uniform(0.4, 0.7), rng.uniform(0.17, 0.3), rng.uniform(0.05, 0.085)
    back = (0.75 - (0.75 - girth) * crouch)[:, None] * UP
    rump, chest = back - [0, 0, length], back + np.array([0, 0, length])
    head = chest + np.array([0, rng.uniform(-0.05, 0.45), 0.32]) + 0.04 * np.sin(stride / 3)[:, None]
    tail = rump + np.array([0, rng.uniform(-0.4, 0.6), -0.45]) + 0.2 * np.sin(stride / 2)[:, None] * [1, 0, 0]
    parts = [
        (rump, chest, girth, girth * rng.uniform(0.9, 1.15)),
        (chest, head, 0.75 * girth, 0.19),
        (head, head + np.array([0, -0.05, rng.uniform(0.05, 0.3)]), 0.19, 0.1),
        (rump, tail, 0.06, 0.04),
    ]
    for index, (top, side) in enumerate((top, side) for top in (rump, chest) for side in (-0.6, 0.6)):
        hip = top + np.array([side * girth, 0, 0])
        swing = 0.28 * np.sin(stride + np.pi * (index in (1, 2))) + 0.4 * crouch
        parts.append((hip, hip * [1, 0, 1] + swing[:, None] * [0, 0, 1] + 0.05 * UP, 1.7 * leg, leg))
    start, end, *radii = zip(*parts, strict=True)
    return np.stack(start, 1), np.stack(end, 1), np.transpose(radii)


def random_animal(times: Floats, rng: np.random.Generator) -> tuple[Solids, Solids]:
    """An animal that passes the origin half way through, and whatever it jumps from or onto."""
    height, step_s = float(np.exp(rng.uniform(np.log(0.2), np.log(0.7)))), times[1] - times[0]
    moment = times[-1] * rng.uniform(0.3, 0.6)
    resting = times > moment + rng.uniform(0.4, 1.2) if rng.random() < 0.6 else np.zeros(len(times), bool)
    resting &= times < moment + rng.uniform(2, 6)
    speed = gaussian_filter1d(~resting * rng.uniform(0.3, 1.5), 0.15 / step_s)
    crouch = gaussian_filter1d(resting * rng.choice([0.0, 0.5, 1.0]), 0.25 / step_s)
    ledge = rng.uniform(0.35, 1.0) if rng.random() < 0.6 else 0.0
    way = rng.choice([1, 1, -1])  # down, or up
    airborne = np.maximum(way * (times - moment), 0)
    lift = np.maximum(ledge - _GRAVITY * rng.uniform(0.2, 0.5) * airborne**2, 0)
    yaw = np.cumsum(speed) * step_s * (0 if ledge else rng.normal(0, 35))
    pitch = np.clip(-np.gradient(lift, step_s), -2, 2) * rng.uniform(0, 25)
    heading = rotation(1, yaw)
    path = np.cumsum(heading[..., 2] * speed[:, None] * step_s, axis=0)
    path += lift[:, None] * UP - path[np.searchsorted(times, moment)]

    start, end, radii = _body(np.cumsum(speed) * step_s * 4 / height, crouch, rng)
    fur = materials.cloth(rng, 0.5, 0.3)
    fur = fur._replace(crease_contrast=fur.crease_contrast * rng.choice([0, 1]))
    animal = moved(
        limbs(start * height, end * height, radii * height, fur), heading @ rotation(0, pitch), path
    )
    perch = joined([boxes((0, 0, -way), (1.2, ledge, 2), materials.cloth(rng, 0.2, 0.5))] if ledge else [])
    turn = rotation(1, rng.uniform(0, 360))
    return moved(animal, turn), moved(perch, turn)
