"""The still part of the picture: floor, walls, furniture and light."""

from dataclasses import dataclass

import cv2
import numpy as np

from harec_export.render.camera import Camera
from harec_export.render.figure import Tone
from harec_export.render.shapes import SUBPIXEL_BITS, Image, fixed_point
from harec_export.render.skeleton import HIPS, PELVIS, Floats, rotation

_CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)])
_FACES = np.array([[0, 1, 3, 2], [4, 5, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5], [2, 3, 7, 6], [0, 1, 5, 4]])
_FACE_LIGHT = (0.72, 0.8, 0.9, 0.85, 1.05, 0.5)


@dataclass(frozen=True)
class Block:
    """A cuboid, placed by the middle of its base."""

    base: Floats
    size: tuple[float, float, float]
    tone: Tone
    yaw: float = 0.0

    def draw(self, image: Image, camera: Camera) -> None:
        corners = (_CORNERS * self.size) @ rotation(1, self.yaw).T + self.base
        centres = corners[_FACES].mean(axis=1)
        towards_camera = ((centres - corners.mean(axis=0)) * (camera.position - centres)).sum(axis=1) > 0
        pixels = fixed_point(camera.project(corners)[0])
        for face in np.flatnonzero(towards_camera):
            tone = [level * _FACE_LIGHT[face] for level in self.tone]
            cv2.fillConvexPoly(image, pixels[_FACES[face]], tone, cv2.LINE_AA, SUBPIXEL_BITS)


@dataclass(frozen=True)
class Room:
    backdrop: Image
    wall_z: float
    in_front: Image | None = None  # non-zero where furniture hides whatever moves


def seat_blocks(kind: str, joints: Floats, tone: Tone) -> list[Block]:
    """A chair, a bed or a wide mattress under one pose, [23, 3]."""
    across = joints[HIPS[0]] - joints[HIPS[1]]
    forward = np.cross(across, joints[PELVIS] - joints[list(HIPS)].mean(axis=0))
    yaw = float(np.degrees(np.arctan2(forward[0], forward[2])))
    back = -rotation(1, yaw)[:, 2]
    base, height = joints[PELVIS] * [1, 0, 1], max(joints[PELVIS, 1] - 0.15, 0.2)
    if kind == "mattress":
        return [Block(base, (1.7, height, 1.7), tone, yaw)]
    if kind == "bed":
        return [Block(base + 0.3 * back, (2.0, height, 0.95), tone, yaw)]
    return [
        Block(base, (0.5, height, 0.45), tone, yaw),
        Block(base + 0.26 * back, (0.5, 0.9, 0.08), tone, yaw),
    ]


def draw_shell(camera: Camera, wall_z: float, wall: Tone, floor: Tone) -> Image:
    """An empty floor and back wall."""
    width, height = camera.size
    image = np.empty((height, width, len(wall)), np.uint8)
    image[:] = wall
    (left, right), _ = camera.project(np.array([[1.0, 0, wall_z], [-1.0, 0, wall_z]]))
    along = (right - left) / np.linalg.norm(right - left) * 1500
    ground = np.array([left - along, left + along, [1500, 3000], [-1500, 3000]])
    cv2.fillConvexPoly(image, fixed_point(ground), floor, cv2.LINE_AA, SUBPIXEL_BITS)
    return image


def draw_blocks(image: Image, camera: Camera, blocks: list[Block]) -> None:
    for block in sorted(blocks, key=lambda block: -np.linalg.norm(block.base - camera.position)):
        block.draw(image, camera)


def random_room(camera: Camera, path: Floats, seat: list[Block], rng: np.random.Generator) -> Room:
    """A grey room, bare or cluttered, whose furniture keeps clear of `path`, [points, 3]."""
    wall_z = path[:, 2].max() + rng.uniform(0.5, 3)
    image = draw_shell(camera, wall_z, (rng.uniform(70, 235),), (rng.uniform(35, 190),))
    clutter = rng.random() ** 1.5
    span = (wall_z - camera.position[2]) * camera.size[0] / camera.focal * 0.7

    def block(x: float, y: float, z: float, size: Floats, yaw: float = 0.0) -> Block:
        return Block(np.array([x, y, z]), (size[0], size[1], size[2]), (rng.uniform(10, 230),), yaw)

    for _ in range(int(2 + 16 * clutter)):  # doors, pictures and shelves
        size = np.exp(rng.uniform(np.log([0.05, 0.05, 0.01]), np.log([1.5, 2.2, 0.02])))
        block(rng.uniform(-span, span), max(0, rng.uniform(-1, 2)), wall_z, size).draw(image, camera)
    for _ in range(int(4 * clutter)):  # rugs and markings
        size = rng.uniform([0.05, 0.001, 0.5], [1.5, 0.002, 2])
        block(rng.uniform(-span, span), 0, rng.uniform(-1, wall_z - 1), size, rng.uniform(0, 180)).draw(
            image, camera
        )
    behind = list(seat)
    for _ in range(int(10 * clutter)):
        size = rng.uniform([0.2, 0.3, 0.2], [1.4, 1.3, 0.7])
        item = block(rng.uniform(-span, span), 0, rng.uniform(0.3, wall_z), size, rng.normal(0, 25))
        if np.linalg.norm((path - item.base)[:, ::2], axis=1).min() > 0.7:
            behind.append(item)
    draw_blocks(image, camera, behind)

    in_front = None
    front_z = path[:, 2].min() - 0.6
    if rng.random() < 0.2 and front_z > camera.position[2] + 0.8:
        size = rng.uniform([0.3, 0.35, 0.3], [1.3, 0.85, 0.6])
        size[:2] = (0.12, 2.5) if rng.random() < 0.15 else size[:2]  # a post
        table = block(rng.normal(0, 0.8), 0, front_z, size, rng.normal(0, 20))
        table.draw(image, camera)
        in_front = np.zeros_like(image)
        Block(table.base, table.size, (255,), table.yaw).draw(in_front, camera)
        in_front = (in_front > 100).astype(np.uint8)
    return Room(
        weather(image[..., 0], rng.uniform(0.03, 0.2), 0.008 + 0.11 * rng.random() ** 4, rng),
        wall_z,
        in_front,
    )


def weather(image: Image, unevenness: float, roughness: float, rng: np.random.Generator) -> Image:
    """Uneven light, and texture from blotches down to grain."""
    height, width = image.shape
    shade = np.ones((height, width), np.float32)
    for cells, strength in ((3, unevenness), (12, roughness), (35, roughness), (90, roughness)):
        coarse = rng.standard_normal((cells, cells), np.float32) * np.float32(strength)
        shade += cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return np.asarray(np.clip(image * shade, 0, 255), np.uint8)
