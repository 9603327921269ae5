"""Stages motions in a room and films them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import cv2
import numpy as np

from harec_export.render.camera import Camera, aim_camera, random_camera
from harec_export.render.figure import Outfit, Tone, dress, random_outfit
from harec_export.render.props import random_prop
from harec_export.render.room import Block, Room, draw_blocks, draw_shell, random_room, seat_blocks, weather
from harec_export.render.sensor import Sensor
from harec_export.render.shadows import Shadows
from harec_export.render.shapes import Image, Painter, Slabs
from harec_export.render.skeleton import PELVIS, Floats, Motion, Span, rotation
from harec_export.render.stories import scripted_motion

_VACANT_FRAMES = 8


@dataclass(frozen=True)
class Actor:
    spans: tuple[Span, ...]
    boxes: Floats  # [frames, 4]: x, y, width, height, cut to the frame
    in_view: Floats  # [frames]: the share of the body that is inside the frame


@dataclass(frozen=True)
class Footage:
    frames: list[Image]
    times: Floats
    actors: tuple[Actor, ...]
    vacant: Sequence[Image] = ()  # the room just before, with nobody in it

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        """Frames with their timestamps, as a source gives them."""
        return zip(self.frames, self.times.tolist(), strict=True)

    def mirrored(self) -> "Footage":
        flip = np.array([[-1, 0, 0, 0], [0, 1, 0, 0], [-1, 0, 1, 0], [0, 0, 0, 1]])
        width = self.frames[0].shape[1]
        actors = tuple(replace(actor, boxes=actor.boxes @ flip + [width, 0, 0, 0]) for actor in self.actors)
        frames, vacant = (
            [np.asarray(cv2.flip(image, 1), np.uint8) for image in own] for own in (self.frames, self.vacant)
        )
        return Footage(frames, self.times, actors, vacant)


def place(motion: Motion, times: Floats, yaw: float, scale: float = 1.0) -> Floats:
    """The joints at `times`, turned and moved so that the main action happens at the origin."""
    spot = motion.at(np.array([motion.focus]))[0, PELVIS] * [1, 0, 1]
    return np.asarray((motion.at(times) - spot) @ rotation(1, yaw).T * scale)


def furnish(motion: Motion, yaw: float, tone: Tone, scale: float = 1.0) -> list[Block]:
    """The chair or bed that a placed motion needs, if any."""
    if motion.furniture is None:
        return []
    return seat_blocks(motion.furniture, place(motion, np.array([motion.seated]), yaw, scale)[0], tone)


def film(room: Room, painter: Painter, shadows: Shadows | None, count: int) -> Iterator[Image]:
    """The ideal pictures, before the sensor."""
    for frame in range(count):
        image = shadows.cast_on(room.backdrop, frame) if shadows else room.backdrop.copy()
        painter.paint(image, frame)
        if room.in_front is not None:
            cv2.copyTo(room.backdrop, room.in_front, image)
        yield image


def _actor(motion: Motion, painter: Painter, own: slice, camera: Camera) -> Actor:
    low = np.clip(painter.outlines[own].min(axis=(0, 2)), 0, camera.size)
    high = np.clip(painter.outlines[own].max(axis=(0, 2)), 0, camera.size)
    return Actor(motion.spans, np.hstack([low, high - low]), painter.visible[own].mean(axis=0))


def render_motions(motions: Sequence[Motion], times: Floats, rng: np.random.Generator) -> Footage:
    """Films the first motion with the others round it, or with none a moving thing. All else is random."""
    camera, yaw = random_camera(rng), rng.uniform(0, 360)
    groups, seat, path = [], [], np.zeros((1, 3))
    for index, motion in enumerate(motions):
        scale = rng.uniform(0.9, 1.08)
        heading = yaw if index == 0 or rng.random() < 0.4 else rng.uniform(0, 360)
        joints = place(motion, times, heading, scale) + (rng.normal(0, [1.0, 0, 1.0]) if index else 0)
        groups.append(dress(joints, random_outfit(rng)))
        path = np.concatenate([path, joints[::4, PELVIS]])
        if index == 0:
            seat = furnish(motion, heading, (rng.uniform(15, 220),), scale)
    slabs = Slabs.join(groups) if groups else random_prop(times, rng)
    room = random_room(camera, path, seat, rng)
    painter = Painter(slabs, camera, rng.uniform(0.08, 0.35) if rng.random() < 0.6 else 0.0, rng)
    shadows = None
    if rng.random() < 0.6:
        shadows = Shadows(slabs, camera, room.wall_z, rng.normal(0, 0.55, 2), rng.uniform(0.08, 0.45))
    sensor = Sensor(rng)
    vacant = [sensor.capture(room.backdrop) for _ in range(_VACANT_FRAMES)]
    frames = [sensor.capture(image) for image in film(room, painter, shadows, len(times))]
    limits = pairwise(accumulate((len(group.tones) for group in groups), initial=0))
    actors = (_actor(m, painter, slice(*own), camera) for m, own in zip(motions, limits, strict=True))
    return Footage(frames, times, tuple(actors), vacant)


def render_shadow(motion: Motion, times: Floats, rng: np.random.Generator) -> Footage:
    """Films only the long shadow that a low sun gives someone, as when they are outside the picture."""
    camera, slant = random_camera(rng), rng.uniform(0.8, 3) * rotation(1, rng.uniform(0, 360))[:, 2]
    joints = place(motion, times, rng.uniform(0, 360)) - slant
    room = random_room(camera, np.vstack([joints[::4, PELVIS], slant]), [], rng)
    shadows = Shadows(
        dress(joints, random_outfit(rng)), camera, room.wall_z, slant[::2], rng.uniform(0.3, 0.7)
    )
    sensor = Sensor(rng)
    vacant = [sensor.capture(room.backdrop) for _ in range(_VACANT_FRAMES)]
    frames = [sensor.capture(shadows.cast_on(room.backdrop, frame)) for frame in range(len(times))]
    return Footage(frames, times, (), vacant)


def render_action(
    action: str, seed: int = 0, *, size: tuple[int, int] = (320, 240), fps: float = 15
) -> Footage:
    """A few seconds of one scripted action in plain view: grey, well lit, noiseless, with no outside data.

    The person may walk up first and walk on afterwards: `clip.actors[0].spans` says what happens when.
    """
    rng = np.random.default_rng(seed)
    motion = scripted_motion(action, rng)
    times = np.arange(0, motion.seconds, 1 / fps)
    camera = aim_camera(size, fill=rng.uniform(0.42, 0.55), field_of_view=40, elevation=rng.uniform(5, 20))
    yaw = rng.uniform(-25, 25) + (180 if action == "wave" else rng.choice([90, 270]))
    outfit = Outfit((rng.uniform(35, 75),), (rng.uniform(15, 50),), (105,), (25,), (20,), pattern=25)
    joints = place(motion, times, yaw)
    slabs = dress(joints, outfit)
    wall_z = joints[..., 2].max() + 1
    backdrop = draw_shell(camera, wall_z, (rng.uniform(180, 215),), (rng.uniform(140, 165),))
    draw_blocks(backdrop, camera, furnish(motion, yaw, (135,)))
    painter = Painter(slabs, camera, 0.2, rng)
    frames = list(film(Room(weather(backdrop[..., 0], 0.03, 0.015, rng), wall_z), painter, None, len(times)))
    return Footage(frames, times, (_actor(motion, painter, slice(None), camera),))
