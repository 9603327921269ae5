"""The still part of the picture: floor, walls, and furniture that keeps out of the people's way."""

import numpy as np

from harec_export.render import furniture, materials
from harec_export.render.camera import Camera
from harec_export.render.skeleton import Floats, rotation
from harec_export.render.solids import GLOW, ORIGIN, TONE, UP, Material, Solids, boxes, joined, moved

_WALL_HEIGHT_M = 30.0


def shell(low: Floats, high: Floats, wall: Material, floor: Material) -> Solids:
    """A floor, then four walls, between two corners."""
    (x, _, z), (width, _, depth) = (low + high) / 2, high - low
    base = [
        (x, -1, z),
        (x, 0, high[2] + 0.5),
        (x, 0, low[2] - 0.5),
        (high[0] + 0.5, 0, z),
        (low[0] - 0.5, 0, z),
    ]
    size = [
        (width + 2, 1, depth + 2),
        *[(width + 2, _WALL_HEIGHT_M, 1)] * 2,
        *[(1, _WALL_HEIGHT_M, depth + 2)] * 2,
    ]
    return boxes(base, size, [floor, *[wall] * 4])


def _hangings(rng: np.random.Generator, length: float, clutter: float) -> Solids:
    """Skirting, doors, pictures, cupboards and windows, on a wall along x."""
    count = int(min(length, 10) * (0.3 + 2.5 * clutter)) + 1
    size = np.exp(rng.uniform(np.log([0.06, 0.06, 0.02]), np.log([1.5, 1.6, 0.3]), (count, 3)))
    base = rng.uniform([-length / 2, 0.2, 0], [length / 2, 2.0, 0], (count, 3))
    doors = rng.random(count) < 0.15
    size[doors, :2], base[doors, 1] = (rng.uniform(0.6, 1), 2.05), 0
    size[0], base[0] = (length, rng.choice([0.08, 0.12, 0.9], p=[0.45, 0.45, 0.1]), 0.02), 0
    looks = materials.oddments(rng, count)
    looks[:, 3] *= clutter**0.5
    hangings = boxes(base, size, looks)
    windows = (rng.random(count) < 0.2) & (size[:, :2].min(axis=1) > 0.5)
    hangings[windows, TONE], hangings[windows, GLOW] = rng.uniform(200, 400), 1
    return hangings


def _gap_to_sight_line(spot: Floats, camera: Camera) -> tuple[float, float]:
    """How far a spot is from below the line from the camera to the action, and that line's height there."""
    eye = camera.position
    along = float(np.clip(spot[::2] @ eye[::2] / (eye[::2] @ eye[::2]), 0, 1))
    return float(np.linalg.norm(spot[::2] - along * eye[::2])), 0.5 + along * (eye[1] - 0.5)


def random_room(camera: Camera, path: Floats, rng: np.random.Generator) -> Solids:
    """A room, bare or cluttered, at any angle to the camera. It holds the camera and `path`, [points, 3]."""
    turn = rotation(1, rng.normal(0, 6) if rng.random() < 0.35 else rng.uniform(-45, 45))
    inside = np.vstack([path, camera.position]) @ turn
    margins = 0.4 + np.exp(rng.normal(0, 0.8, (2, 3))) * (1 + np.linalg.norm(camera.position) / 12) * 0.8
    low, high = inside.min(axis=0) - margins[0], inside.max(axis=0) + margins[1]
    clutter = 0.0 if rng.random() < 0.15 else rng.random() ** 0.8
    wall = materials.surface(rng, rng.triangular(50, 190, 240), 0.15, "grain", "stripes", "blobs", "tiles")
    floor = materials.surface(rng, rng.uniform(30, 215), 0.45, "tiles", "tiles", "blobs", "grain", "jumble")
    walls = shell(low, high, wall, floor)
    walls[1:, TONE] *= rng.uniform(0.85, 1.1, 4)
    groups = [walls]

    (x, _, z), (width, _, depth) = (low + high) / 2, high - low
    sides = [(180, (x, 0, high[2]), width), (270, (high[0], 0, z), depth), (90, (low[0], 0, z), depth)]
    groups += [moved(_hangings(rng, length, clutter), rotation(1, yaw), spot) for yaw, spot, length in sides]
    for layer in range(rng.poisson(clutter)):  # rugs and mats
        size = rng.uniform([0.4, 0.002, 0.6], [2.2, 0.004, 2.8]) + 0.004 * layer * UP
        rug = materials.surface(rng, rng.uniform(25, 220), 0.7, "jumble", "blobs", "stripes")
        groups.append(boxes(rng.normal(0, [1, 0, 1]), size, rug, rotation(1, rng.normal(0, 15))))

    for _ in range(int(22 * clutter)):
        yaw, middle, length = sides[rng.integers(3)]
        facing = rotation(1, yaw)
        if rng.random() < 0.55:
            spot = middle + facing @ [rng.uniform(-0.5, 0.5) * length, 0, 0.35]
        else:
            spot, facing = (
                np.clip(rng.normal(0, 1.7, 3), low, high) * [1, 0, 1],
                rotation(1, rng.uniform(0, 360)),
            )
        clearance = np.linalg.norm((inside - spot)[:, ::2], axis=1).min()
        if clearance < 0.6:
            continue
        piece, radius = furniture.random_piece(rng)
        gap, sight_height = _gap_to_sight_line(turn @ spot, camera)
        hides = gap < radius + 0.1 and piece[:, ORIGIN][:, 1].max() > sight_height - 0.1
        if clearance > radius + 0.25 and not hides:
            groups.append(moved(piece, facing, spot))
    return moved(joined(groups), turn)
