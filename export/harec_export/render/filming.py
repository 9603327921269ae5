"""Stages motions and things in a room, and films them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from harec_export.render import figure, furniture, materials, props, seating
from harec_export.render.animals import random_animal
from harec_export.render.camera import Camera, aim_camera, random_camera
from harec_export.render.figure import Outfit, dress, random_outfit
from harec_export.render.footage import Actor, Footage
from harec_export.render.glare import Glare, random_glare
from harec_export.render.room import random_room, shell
from harec_export.render.sensor import Image, Lens, Sensor
from harec_export.render.skeleton import HEAD, PELVIS, Floats, Motion, rotation
from harec_export.render.solids import ORIGIN, Material, Solids, joined, moved
from harec_export.render.stage import Lamp, Levels, Stage, blotches, random_lamp
from harec_export.render.stories import scripted_motion

_VACANT_FRAMES = 6


def place(motion: Motion, times: Floats, yaw: float, scale: float = 1.0) -> Floats:
    """The joints at `times`, turned and moved so that the main action happens at the origin."""
    spot = motion.at(np.array([motion.focus]))[0, PELVIS] * [1, 0, 1]
    return np.asarray((motion.at(times) - spot) @ rotation(1, yaw).T * scale)


@dataclass
class _Scene:
    """What stands and moves in front of a camera. `people` holds each one's motion, joints and scale."""

    camera: Camera
    times: Floats
    people: list[tuple[Motion, Floats, float]] = field(default_factory=list)
    bodies: list[Solids] = field(default_factory=list)
    things: list[Solids] = field(default_factory=list)
    glare: Glare | None = None

    def add_person(self, motion: Motion, yaw: float, spot: Floats, rng: np.random.Generator) -> None:
        scale = rng.uniform(0.88, 1.08) if rng.random() < 0.96 else rng.uniform(0.6, 0.85)
        joints = place(motion, self.times, yaw, scale) + spot
        self.people.append((motion, joints, scale))
        self.bodies.append(dress(joints, random_outfit(rng), scale))
        for kind, time in motion.supports:
            pose = place(motion, np.array([time]), yaw, scale)[0] + spot
            self.things.append(seating.support(kind, pose, motion.spans, self.times, rng))
        if motion.covered:
            self.things.append(figure.blanket(joints, rng))
        elif rng.random() < (0.5 if motion.busy else 0.06):
            self.things.append(figure.held_thing(joints, rng))

    def add_stray(self, spot: Floats, rng: np.random.Generator) -> None:
        """Something that moves and is nobody."""
        kind = rng.random()
        if kind < 0.27:
            self.glare = random_glare(self.camera.size, rng)
        elif kind < 0.53:
            self.things += [moved(each, shift=spot) for each in random_animal(self.times, rng)]
        else:
            self.things.append(moved(props.random_prop(self.times, rng), shift=spot))

    @property
    def fixtures(self) -> list[Solids]:
        return [thing for thing in self.things if thing.ndim == 2]

    def film(
        self, stage: Stage, capture: Callable[[Levels], Image], lens: Lens
    ) -> tuple[list[Image], tuple[Actor, ...]]:
        moving = joined([*self.bodies, *(thing for thing in self.things if thing.ndim > 2)])
        frames, coverages = [], []
        for index, time in enumerate(self.times.tolist()):
            levels, coverage = stage.picture(moving[index] if moving.ndim > 2 else moving)
            frames.append(capture(self.glare(levels, time) if self.glare else levels))
            coverages.append(coverage)
        limits = pairwise(accumulate((body.shape[1] for body in self.bodies), initial=0))
        return frames, tuple(
            Actor.seen(motion.spans, joints, scale, np.array(coverages)[:, first:last], self.camera, lens)
            for (motion, joints, scale), (first, last) in zip(self.people, limits, strict=True)
        )


def _nearby(rng: np.random.Generator, camera: Camera) -> Floats:
    """A spot beside the main action that is not on top of the camera."""
    spot = rotation(1, rng.uniform(0, 360))[:, 2] * rng.uniform(0.7, 2.2)
    return np.asarray(spot * [1, 1, -1] if spot[2] < camera.position[2] + 1.2 else spot)


def render_motions(
    motions: Sequence[Motion], times: Floats, rng: np.random.Generator, *, portrait: bool = False
) -> Footage:
    """Films the first motion with the others round it, or with none a moving thing. All else is random."""
    scene, yaw = _Scene(random_camera(rng, portrait=portrait), times), rng.uniform(0, 360)
    if (
        motions and motions[0].travels and rng.random() < 0.4
    ):  # across the picture, where a gait is seen longest
        yaw = rng.choice([90, 270]) + rng.normal(0, 15)
    elif motions and rng.random() < 0.3:  # along the line of sight, where lying looks most like standing
        across, up, along = motions[0].joints[-1, HEAD] - motions[0].joints[-1, PELVIS]
        if up < 0.3:
            yaw = rng.choice([180, 180, 0]) - np.degrees(np.arctan2(across, along)) + rng.normal(0, 20)
    for index, motion in enumerate(motions):
        heading = yaw if index == 0 or rng.random() < 0.3 else rng.uniform(0, 360)
        scene.add_person(motion, heading, _nearby(rng, scene.camera) if index else np.zeros(3), rng)
    if not motions or rng.random() < 0.1:
        scene.add_stray(_nearby(rng, scene.camera) if motions else np.zeros(3), rng)
    paths = [joints[::4, (PELVIS, HEAD)].reshape(-1, 3) for _, joints, _ in scene.people]
    paths += [np.clip(thing[::4, 0, ORIGIN], -3, 3) for thing in scene.things if thing.ndim > 2]
    room = random_room(scene.camera, np.vstack([np.zeros(3), *paths]), rng)
    gloss = rng.uniform(0.08, 0.35) if rng.random() < 0.1 else 0.0
    stage = Stage(scene.camera, random_lamp(scene.camera, rng), joined([room, *scene.fixtures]), gloss)
    sensor = Sensor(stage.backdrop, times[1] - times[0], rng)
    # A chair that will be pushed is there before anyone comes.
    waiting = joined(thing[0] for thing in scene.things if thing.ndim > 2 and thing.shape[1] > 2)
    vacant = [sensor.capture(stage.picture(waiting)[0]) for _ in range(_VACANT_FRAMES)]
    frames, actors = scene.film(stage, sensor.capture, sensor.lens)
    return Footage(frames, times, actors, vacant)


def render_shadow(motion: Motion, times: Floats, rng: np.random.Generator) -> Footage:
    """Films only the long shadow that a low sun gives someone, as when they are outside the picture."""
    camera, slant = random_camera(rng), rng.uniform(0.8, 3) * rotation(1, rng.uniform(0, 360))[:, 2]
    joints = place(motion, times, rng.uniform(0, 360)) - slant
    sun = Lamp(
        50 * (np.array([0, 1, 0]) - slant), softness=rng.uniform(0, 0.05), shadow=rng.uniform(0.3, 0.7)
    )
    stage = Stage(camera, sun, random_room(camera, np.vstack([joints[::4, PELVIS], np.zeros(3)]), rng))
    sensor = Sensor(stage.backdrop, times[1] - times[0], rng)
    vacant = [sensor.capture(stage.backdrop) for _ in range(_VACANT_FRAMES)]
    frames = [sensor.capture(stage.shadowed(body)) for body in dress(joints, random_outfit(rng))]
    return Footage(frames, times, (), vacant)


def render_action(
    action: str, seed: int = 0, *, size: tuple[int, int] = (320, 240), fps: float = 15
) -> Footage:
    """A few seconds of one scripted action in plain view: grey, well lit, noiseless, with no outside data.

    The person may walk up first and walk on afterwards: `actors[0].spans` says what happens when.
    """
    rng = np.random.default_rng(seed)
    motion = scripted_motion(action, rng, plain=True)
    times = np.arange(0, motion.seconds, 1 / fps)
    fine = 2 * size[0], 2 * size[1]
    camera = aim_camera(fine, fill=rng.uniform(0.42, 0.55), field_of_view=40, elevation=rng.uniform(5, 20))
    yaw = rng.uniform(-25, 25) + (180 if action == "wave" else rng.choice([90, 270]))
    top = Material(
        rng.uniform(35, 75), creases=materials.texture(rng, "folds"), crease_contrast=0.15, crease_repeats=2
    )
    outfit = Outfit(top, top._replace(tone=rng.uniform(15, 50)), Material(105), Material(25), Material(20))
    joints = place(motion, times, yaw)
    scene = _Scene(camera, times, [(motion, joints, 1.0)], [dress(joints, outfit)])
    far = np.array([40, 0, joints[..., 2].max() + 1])
    room = [
        shell(np.array([-40, 0, -40]), far, Material(rng.uniform(180, 215)), Material(rng.uniform(140, 165)))
    ]
    for kind, time in motion.supports:
        turn, spot, height = seating.footing(place(motion, np.array([time]), yaw)[0])
        width = 0.55 if kind == "chair" else 2.0
        room.append(moved(furniture.bench(height, width, Material(135)), turn, spot))
    stage = Stage(camera, Lamp(np.array([-10.0, 30, -40]), 0.75, 0.35), joined(room))
    stage.backdrop *= 1 + sum(0.015 * blotches(fine[::-1], cells, rng) for cells in (3, 12, 35, 90))
    lens = Lens(fine, 2)
    frames, actors = scene.film(
        stage, lambda levels: np.clip(lens.image(levels), 0, 255).astype(np.uint8), lens
    )
    return Footage(frames, times, actors)
