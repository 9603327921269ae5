"""A body and clothes round a skeleton."""

from dataclasses import dataclass

import numpy as np

from harec_export.render import skeleton as joint
from harec_export.render.shapes import Slabs
from harec_export.render.skeleton import Floats

Tone = tuple[float, ...]  # one grey level, or blue, green and red


@dataclass(frozen=True)
class Outfit:
    top: Tone
    trousers: Tone
    skin: Tone
    hair: Tone
    shoes: Tone
    girth: float = 1.0
    pattern: float = 0.0
    short_sleeves: bool = False
    shorts: bool = False
    skirt: bool = False
    backpack: bool = False


def random_outfit(rng: np.random.Generator) -> Outfit:
    def cloth(dark_share: float) -> Tone:
        return (rng.uniform(8, 55) if rng.random() < dark_share else rng.uniform(45, 235),)

    top = cloth(0.45)
    return Outfit(
        top=top,
        trousers=(top[0] * rng.uniform(0.8, 1.1),) if rng.random() < 0.2 else cloth(0.6),
        skin=(rng.triangular(45, 140, 210),),
        hair=cloth(0.8),
        shoes=cloth(0.7),
        girth=rng.triangular(0.85, 1.05, 1.45),
        pattern=rng.choice([-1, 1]) * (3 + 70 * rng.random() ** 4) * (0.4 + top[0] / 150),
        short_sleeves=rng.random() < 0.3,
        shorts=rng.random() < 0.1,
        skirt=rng.random() < 0.1,
        backpack=rng.random() < 0.06,
    )


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))


def dress(joints: Floats, outfit: Outfit) -> Slabs:
    """The slabs of one person, from joints [frames, 23, 3]."""
    at = joints.transpose(1, 0, 2)
    girth = outfit.girth
    hip_line = _unit(at[joint.HIPS[0]] - at[joint.HIPS[1]])
    shoulder_line = _unit(at[joint.SHOULDERS[0]] - at[joint.SHOULDERS[1]])
    crown = _unit(at[joint.HEAD_TOP] - at[joint.NECK])
    facing = np.cross(shoulder_line, crown)
    hips, head, flat = at[list(joint.HIPS)].mean(axis=0), at[joint.HEAD], np.zeros_like(crown)
    collar = 0.75 * at[joint.THORAX] + 0.25 * at[joint.CHEST]
    folds = outfit.pattern * 0.3

    parts: list[tuple[Floats, Floats, Floats, tuple[float, float], Tone, float]] = [
        (hips, at[joint.PELVIS], 0.06 * hip_line, (0.11 * girth, 0.105 * girth), outfit.trousers, 0),
        (
            at[joint.SPINE],
            collar,
            0.06 * shoulder_line,
            (0.112 * girth, 0.115 * girth),
            outfit.top,
            outfit.pattern,
        ),
        (at[joint.NECK], head, flat, (0.04, 0.05), outfit.skin, 0),
        (
            head - 0.02 * crown + 0.025 * facing,
            head + 0.04 * crown + 0.02 * facing,
            flat,
            (0.07, 0.082),
            outfit.skin,
            0,
        ),
        (
            head + 0.02 * crown - 0.02 * facing,
            head + 0.065 * crown - 0.005 * facing,
            flat,
            (0.078, 0.085),
            outfit.hair,
            0,
        ),
    ]
    forearm = outfit.skin if outfit.short_sleeves else outfit.top
    shin = outfit.skin if outfit.shorts or outfit.skirt else outfit.trousers
    limbs = (
        (joint.HIPS, joint.KNEES, (0.088 * girth, 0.066 * girth), outfit.trousers, folds),
        (joint.KNEES, joint.ANKLES, (0.064 * girth, 0.05 * girth), shin, 0),
        (joint.ANKLES, joint.TOES, (0.05, 0.038), outfit.shoes, 0),
        (joint.SHOULDERS, joint.ELBOWS, (0.056 * girth, 0.047 * girth), outfit.top, outfit.pattern),
        (joint.ELBOWS, joint.WRISTS, (0.045 * girth, 0.035 * girth), forearm, 0),
        (joint.WRISTS, joint.HANDS, (0.032, 0.038), outfit.skin, 0),
    )
    for starts, ends, radii, tone, pattern in limbs:
        parts += [(at[a], at[b], flat, radii, tone, pattern) for a, b in zip(starts, ends, strict=True)]
    if outfit.skirt:
        left, right = at[list(joint.KNEES)]
        parts.append((hips, (left + right) / 2, (left - right) / 3, (0.12, 0.14), outfit.trousers, folds))
    if outfit.backpack:
        pack = at[[joint.SPINE, joint.CHEST]] - 0.18 * facing
        parts.append((pack[0], pack[1], 0.04 * shoulder_line, (0.11, 0.11), outfit.shoes, 0))
    return Slabs(*(np.array(column, dtype=np.float64) for column in zip(*parts, strict=True)))
