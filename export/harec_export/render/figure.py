"""A body and clothes round a skeleton."""

from dataclasses import dataclass

import numpy as np

from harec_export.render import materials
from harec_export.render import skeleton as joint
from harec_export.render.skeleton import Floats
from harec_export.render.solids import Material, Solids, limbs, unit


@dataclass(frozen=True)
class Outfit:
    """`sleeves` and `legs` are the shares of the limbs that are covered; `hem` that of the thighs."""

    top: Material
    trousers: Material
    skin: Material
    hair: Material
    shoes: Material
    girth: float = 1.0
    belly: float = 1.0
    shoulders: float = 1.0
    looseness: float = 1.0
    sleeves: float = 1.0
    legs: float = 1.0
    hem: float = 0.0
    hair_length: float = 0.0
    arms: Material | None = None  # where they differ from the top, as under a waistcoat
    backpack: Material | None = None


def random_outfit(rng: np.random.Generator) -> Outfit:
    top = materials.cloth(rng, 0.45)
    plain = materials.cloth(rng, 0.55, 0.08)
    return Outfit(
        top=top,
        trousers=plain._replace(tone=top.tone * rng.uniform(0.8, 1.1)) if rng.random() < 0.2 else plain,
        skin=Material(rng.triangular(45, 150, 215)),
        hair=materials.cloth(rng, 0.75, 0),
        shoes=materials.cloth(rng, 0.6, 0),
        girth=rng.triangular(0.85, 1.02, 1.35),
        belly=rng.triangular(0.88, 1.0, 1.25),
        shoulders=rng.uniform(0.88, 1.1),
        looseness=rng.triangular(0.9, 1.05, 1.35),
        sleeves=rng.choice([1, 0.7, 0.3, 0.02], p=[0.55, 0.08, 0.3, 0.07]),
        legs=rng.choice([1, 0.7, 0.45, 0.2], p=[0.78, 0.04, 0.12, 0.06]),
        hem=rng.uniform(0.3, 1.3) if rng.random() < 0.16 else 0.0,
        hair_length=rng.uniform(0.05, 0.3) if rng.random() < 0.3 else 0.0,
        arms=materials.cloth(rng) if rng.random() < 0.1 else None,
        backpack=materials.cloth(rng) if rng.random() < 0.04 else None,
    )


class _Parts:
    """Collects limbs, so that all are built in one go."""

    def __init__(self, across: Floats) -> None:
        self._across = across
        self._rows: list[tuple[Floats, Floats, Floats, tuple[float, float], Material, float]] = []

    def add(
        self,
        start: Floats,
        end: Floats,
        radii: tuple[float, float],
        material: Material,
        flatten: float = 1.0,
        across: Floats | None = None,
    ) -> None:
        self._rows.append((start, end, self._across if across is None else across, radii, material, flatten))

    def add_clothed(
        self, joints: Floats, radii: Floats, covered: float, cloth: Material, outfit: Outfit
    ) -> None:
        """An arm or a leg through three `joints`, clothed from the top for the share `covered`."""
        for bone in range(2):
            (start, end), (thick, thin) = joints[bone : bone + 2], radii[bone : bone + 2]
            share = min(2 * covered - bone, 1)
            if share < 1:
                self.add(start, end, (0.9 * thick, 0.85 * thin), outfit.skin)
            if share > 0:
                hem = (thick + share * (thin - thick)) * outfit.looseness
                self.add(start, start + share * (end - start), (thick * outfit.looseness**0.5, hem), cloth)

    def solids(self) -> Solids:
        start, end, across, radii, material, flatten = zip(*self._rows, strict=True)
        return limbs(np.stack(start, 1), np.stack(end, 1), radii, material, np.stack(across, 1), flatten)


def dress(joints: Floats, outfit: Outfit, scale: float = 1.0) -> Solids:
    """One person, from joints [frames, 23, 3] that are `scale` times an average adult's."""
    at = joints.transpose(1, 0, 2)
    girth, top = outfit.girth * scale, outfit.top
    hip_line = unit(at[joint.HIPS[0]] - at[joint.HIPS[1]])
    shoulder_line = unit(at[joint.SHOULDERS[0]] - at[joint.SHOULDERS[1]])
    crown = unit(at[joint.HEAD_TOP] - at[joint.NECK])
    facing = np.cross(shoulder_line, crown)
    hips, head = at[list(joint.HIPS)].mean(axis=0), at[joint.HEAD]
    waist = 0.152 * girth * outfit.belly * outfit.looseness**0.5
    chest = 0.168 * girth**0.7 * outfit.shoulders

    parts = _Parts(shoulder_line)
    parts.add(
        0.4 * hips + 0.6 * at[joint.PELVIS],
        at[joint.PELVIS],
        (0.165 * girth,) * 2,
        outfit.trousers,
        0.72,
        hip_line,
    )
    parts.add(at[joint.SPINE], at[joint.CHEST], (waist, (waist + chest) / 2), top, 0.76 * outfit.belly)
    parts.add(
        at[joint.CHEST], 0.4 * at[joint.CHEST] + 0.6 * at[joint.THORAX], (0.97 * chest, chest), top, 0.72
    )
    parts.add(at[joint.SHOULDERS[0]], at[joint.SHOULDERS[1]], (0.055 * girth,) * 2, top, across=crown)
    parts.add(at[joint.THORAX], head, (0.055 * scale, 0.045), outfit.skin)
    parts.add(
        head - 0.03 * crown + 0.035 * facing,
        head + 0.03 * crown + 0.015 * facing,
        (0.058, 0.075),
        outfit.skin,
        1.15,
    )
    parts.add(head + 0.01 * crown - 0.025 * facing, head + 0.055 * crown, (0.074, 0.078), outfit.hair, 1.18)
    if outfit.hair_length:
        nape = at[joint.NECK] - 0.075 * facing + (0.1 - outfit.hair_length) * crown
        parts.add(head - 0.035 * facing, nape, (0.09, 0.085), outfit.hair, 0.7)
    for side in range(2):
        leg = at[[joint.HIPS[side], joint.KNEES[side], joint.ANKLES[side]]]
        parts.add_clothed(leg, np.array([0.092, 0.063, 0.046]) * girth, outfit.legs, outfit.trousers, outfit)
        parts.add(
            leg[2] - 0.02 * scale * np.array([0, 1, 0]),
            at[joint.TOES[side]],
            (0.05 * scale, 0.036),
            outfit.shoes,
        )
        arm = at[[joint.SHOULDERS[side], joint.ELBOWS[side], joint.WRISTS[side]]]
        parts.add_clothed(
            arm, np.array([0.056, 0.045, 0.033]) * girth, outfit.sleeves, outfit.arms or top, outfit
        )
        parts.add(arm[2], at[joint.HANDS[side]], (0.032 * scale, 0.042 * scale), outfit.skin, 0.65)
    if outfit.hem:
        hem = hips + outfit.hem * (at[list(joint.KNEES)].mean(axis=0) - hips) * 0.75
        parts.add(at[joint.PELVIS], hem, (0.172 * girth, 0.2 * girth), top, 0.76, hip_line)
    if outfit.backpack:
        parts.add(
            at[joint.SPINE] - 0.18 * facing,
            at[joint.CHEST] - 0.18 * facing,
            (0.15, 0.14),
            outfit.backpack,
            0.7,
        )
    return parts.solids()


def held_thing(joints: Floats, rng: np.random.Generator) -> Solids:
    """A cup, a book, a bundle, a hanging cloth or a long handle."""
    left, right = joints[:, joint.HANDS, None].transpose(1, 0, 2, 3)
    hand, down, material = (left, right)[rng.integers(2)], np.array([0, -1.0, 0]), materials.cloth(rng, 0.2)
    kind = rng.random()
    if kind < 0.35:
        return limbs(hand, hand - down * rng.uniform(0.02, 0.14), rng.uniform(0.03, 0.06), material)
    if kind < 0.6:
        size, middle = rng.uniform(0.1, 0.24), (left + right) / 2
        return limbs(middle, middle - 0.1 * down, size, material, unit(left - right), rng.uniform(0.15, 0.9))
    if kind < 0.85:
        width = rng.uniform(0.08, 0.3)
        hem = hand + down * rng.uniform(0.25, 0.8)
        return limbs(hand + down * width / 2, hem, (width / 2, width), material, unit(left - right), 0.3)
    foot = (hand + 0.5 * (hand - joints[:, joint.PELVIS, None])) * [1, 0, 1]
    return limbs(hand, foot, (0.015, 0.03), material)


def blanket(joints: Floats, rng: np.random.Generator) -> Solids:
    """Over someone who lies, from the feet to the waist or the chest."""
    top = joints[:, joint.CHEST if rng.random() < 0.6 else joint.PELVIS]
    knees, feet = (joints[:, pair].mean(axis=1) for pair in (joint.KNEES, joint.ANKLES))
    start, end = np.stack([top + 0.3 * unit(knees - top), knees], 1), np.stack([knees, feet], 1)
    across = np.cross(end - start, [0, 1.0, 0])
    return limbs(start, end, rng.uniform(0.38, 0.5), materials.cloth(rng, 0.15, 0.5), across, 0.45)
