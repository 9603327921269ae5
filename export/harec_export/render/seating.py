"""The furniture that a motion needs, put where the person uses it."""

import numpy as np

from harec_export.render import furniture, materials
from harec_export.render.skeleton import HIPS, PELVIS, Floats, Span, rotation
from harec_export.render.solids import Solids, boxes, moved


def footing(pose: Floats) -> tuple[Floats, Floats, float]:
    """The way that a pose [23, 3] faces, the spot under it, and the height of a seat there."""
    forward = np.cross(pose[HIPS[0]] - pose[HIPS[1]], pose[PELVIS] - pose[list(HIPS)].mean(axis=0))
    turn = rotation(1, float(np.degrees(np.arctan2(forward[0], forward[2]))))
    return turn, pose[PELVIS] * [1, 0, 1], max(pose[PELVIS, 1] - 0.15, 0.05)


def _piece(kind: str, height: float, rng: np.random.Generator) -> Solids:
    if kind == "chair":
        return (
            furniture.chair(rng, height)
            if rng.random() < 0.7
            else furniture.sofa(rng, height, rng.uniform(0.55, 2))
        )
    if kind == "bed":
        return (
            furniture.bed(rng, height)
            if rng.random() < 0.6
            else moved(furniture.sofa(rng, height, 2.0), shift=(0, 0, -0.15))
        )
    if kind == "table":
        return moved(furniture.table(rng, 0.74 if height < 0.6 else 0.9), shift=(0, 0, 0.62))
    if kind == "wall":
        return boxes((0, 0, -0.25), (rng.uniform(0.8, 2), rng.uniform(0.9, 2.1), 0.1), materials.finish(rng))
    size = rng.uniform(1.0, 1.9), height, rng.uniform(1.0, 1.9)
    return boxes((0, 0, 0), size, materials.cloth(rng, 0.2, 0.5))


def support(
    kind: str, pose: Floats, spans: tuple[Span, ...], times: Floats, rng: np.random.Generator
) -> Solids:
    """A chair, a bed, a table, a wall or a mattress. An obstacle is a chair that stands close by.

    A chair may be pushed, or go over in a fall.
    """
    turn, spot, height = footing(pose)
    if kind == "obstacle":
        turn = rotation(1, rng.uniform(0, 360))
        kind, spot, height = (
            "chair",
            spot + rotation(1, rng.uniform(0, 360))[:, 2] * rng.uniform(0.5, 0.9),
            0.44,
        )
    jolts = [span for span in spans if span.label in ("fall", "sit-down", "stand-up")]
    if kind != "chair" or not jolts or rng.random() < 0.65:
        return moved(_piece(kind, height, rng), turn, spot)
    jolt = jolts[-1]
    progress = np.clip((times - jolt.start) / (jolt.end - jolt.start), 0, 1)
    away = 1 - progress if jolt.label == "sit-down" else progress
    tipped = 88 * away**2 * (jolt.label == "fall" and rng.random() < 0.5)
    swing = rotation(1, rng.uniform(-110, 110))
    upset = rotation(1, rng.normal(0, 25) * away) @ swing @ rotation(0, -tipped) @ swing.T
    pushed = away[:, None] * (turn @ rng.normal([0, 0, -0.25], [0.12, 0, 0.12]))
    return moved(
        furniture.chair(rng, height), turn @ upset, spot + pushed + tipped[:, None] / 400 * [0, 1, 0]
    )
