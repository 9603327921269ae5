"""The clip that `harec demo` plays: `python -m harec_export.render.demo OUT.mp4`.

Its room, colours and sequence of actions are in no training clip.
"""

from pathlib import Path

import click
import cv2
import numpy as np

from harec_edge.sources.writer import VideoWriter
from harec_export.render import falls, lowering, postures, upright
from harec_export.render.camera import Camera, aim_camera
from harec_export.render.clip import film, furnish, place
from harec_export.render.figure import Outfit, Tone, dress
from harec_export.render.room import Block, Room, draw_blocks, draw_shell
from harec_export.render.script import Script
from harec_export.render.shadows import Shadows
from harec_export.render.shapes import Painter
from harec_export.render.skeleton import Motion

_SIZE, _FPS, _YAW = (640, 480), 25, 90
_OVERSAMPLING = 2
_WALL_Z = 1.9
_OUTFIT = Outfit(
    top=(60, 75, 205),
    trousers=(110, 72, 48),
    skin=(135, 165, 215),
    hair=(35, 45, 62),
    shoes=(45, 45, 48),
    pattern=-14,
)


def _performance(rng: np.random.Generator) -> Motion:
    s = Script(rng)
    upright.walk(s, 4.2)
    s.pose(0.7, "walk", postures.standing(s), turn=75)
    s.focus = s.now
    upright.idle(s, 0.8)
    upright.wave(s, 2.2)
    upright.idle(s, 1.0)
    lowering.sit_on_seat(s, 0.55)
    s.rest_on("chair")
    upright.idle(s, 2.0)
    lowering.rise_from_seat(s, 0.55)
    upright.idle(s, 0.8)
    s.pose(0.6, "walk", postures.standing(s), turn=95)
    upright.walk(s, 0.4)
    falls.pitch_forward(s)
    upright.idle(s, 3.0, "lying")
    return s.motion()


def _living_room(camera: Camera, seat: list[Block]) -> Room:
    def block(x: float, y: float, z: float, size: tuple[float, float, float], tone: Tone) -> Block:
        return Block(np.array([x, y, z]), size, tone)

    wood, white, sofa = (85, 125, 170), (250, 252, 252), (150, 140, 95)
    image = draw_shell(camera, _WALL_Z, (212, 224, 230), (140, 172, 200))
    in_painting_order = [
        block(0, 0, _WALL_Z, (14, 0.1, 0.02), white),
        block(-0.9, 0, -0.2, (3.6, 0.002, 2.2), (178, 186, 182)),
        block(1.3, 0.95, _WALL_Z, (1.3, 1.15, 0.02), white),
        *(block(x, 1.01, _WALL_Z, (0.56, 1.03, 0.02), (255, 232, 195)) for x in (1.0, 1.6)),
        block(-3.3, 0, _WALL_Z, (0.9, 2.05, 0.02), wood),
        block(-1.4, 1.3, _WALL_Z, (0.9, 0.6, 0.02), (70, 70, 75)),
        block(-1.4, 1.34, _WALL_Z, (0.82, 0.52, 0.02), (130, 200, 225)),
        block(-1.4, 0, 1.75, (1.9, 0.85, 0.2), sofa),
        block(-2.3, 0, 1.45, (0.2, 0.6, 0.75), sofa),
        block(-1.4, 0, 1.4, (1.6, 0.42, 0.6), sofa),
        block(-0.5, 0, 1.45, (0.2, 0.6, 0.75), sofa),
        block(1.3, 0, 1.65, (1.2, 0.6, 0.4), wood),
    ]
    for item in in_painting_order:
        item.draw(image, camera)
    draw_blocks(image, camera, seat)
    return Room(image, _WALL_Z)


@click.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--seed", default=4, show_default=True)
def main(out: Path, seed: int) -> None:
    """Render the demo clip: someone walks in, waves, sits down, stands up and falls."""
    rng = np.random.default_rng(seed)
    motion = _performance(rng)
    times = np.arange(0, motion.seconds, 1 / _FPS)
    size = (_SIZE[0] * _OVERSAMPLING, _SIZE[1] * _OVERSAMPLING)
    camera = aim_camera(size, fill=0.5, field_of_view=42, elevation=13, offset=(-0.17, 0.05))
    slabs = dress(place(motion, times, _YAW), _OUTFIT)
    room = _living_room(camera, furnish(motion, _YAW, (95, 160, 205)))
    shadows = Shadows(slabs, camera, _WALL_Z, np.array([-0.25, 0.2]), 0.14)
    with VideoWriter(out, _FPS, crf=26, preset="veryslow") as writer:
        images = film(room, Painter(slabs, camera, 0.16, rng), shadows, len(times))
        for image, time in zip(images, times.tolist(), strict=True):
            writer.write(np.asarray(cv2.resize(image, _SIZE, interpolation=cv2.INTER_AREA), np.uint8), time)


if __name__ == "__main__":
    main()
