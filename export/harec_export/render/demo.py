"""The clip that `harec demo` plays: `python -m harec_export.render.demo OUT.mp4`.

Its room and its sequence of actions are in no training clip.
"""

from pathlib import Path

import click
import cv2
import numpy as np

from harec_edge.sources.writer import VideoWriter
from harec_export.render import falls, furniture, lowering, postures, seating, upright
from harec_export.render.camera import aim_camera
from harec_export.render.figure import Outfit, dress
from harec_export.render.filming import place
from harec_export.render.materials import texture
from harec_export.render.room import shell
from harec_export.render.script import Script
from harec_export.render.skeleton import Floats, Motion, rotation
from harec_export.render.solids import Material, Solids, boxes, joined, moved
from harec_export.render.stage import Lamp, Stage

_SIZE, _FPS, _YAW = (640, 480), 25, 90
_OVERSAMPLING = 2
_WALL_Z = 1.9
# Blue, green and red. The renderer draws in grey, so each is drawn by itself.
_COLOURS = {
    "top": (60, 75, 205),
    "trousers": (110, 72, 48),
    "skin": (135, 165, 215),
    "hair": (35, 45, 62),
    "shoes": (45, 45, 48),
    "wall": (212, 224, 230),
    "floor": (140, 172, 200),
    "wood": (85, 125, 170),
    "white": (250, 252, 252),
    "rug": (178, 186, 182),
    "sky": (255, 232, 195),
    "frame": (70, 70, 75),
    "picture": (130, 200, 225),
    "sofa": (150, 140, 95),
}


def _performance(rng: np.random.Generator) -> Motion:
    s = Script(rng, plain=True)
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
    upright.walk(s, 0.9)
    falls.pitch_forward(s)
    upright.idle(s, 3.0, "lying")
    return s.motion()


def _palette(channel: int) -> dict[str, Material]:
    rng = np.random.default_rng(0)
    palette = {name: Material(colour[channel]) for name, colour in _COLOURS.items()}
    for name, kind, contrast in (
        ("top", "folds", 0.06),
        ("trousers", "folds", 0.06),
        ("picture", "jumble", 0.15),
    ):
        palette[name] = palette[name]._replace(
            print=texture(rng, kind), print_contrast=contrast, print_repeats=1.5
        )
    return palette | {"sky": palette["sky"]._replace(glow=1)}


def _living_room(palette: dict[str, Material], seated: Floats) -> Solids:
    rng = np.random.default_rng(1)
    base, size, names = zip(
        ((0, 0, _WALL_Z), (14, 0.1, 0.04), "white"),
        ((-0.9, 0, -0.2), (3.6, 0.002, 2.2), "rug"),
        ((1.3, 0.95, _WALL_Z), (1.3, 1.15, 0.04), "white"),
        *(((x, 1.01, _WALL_Z), (0.56, 1.03, 0.05), "sky") for x in (1.0, 1.6)),
        ((-3.3, 0, _WALL_Z), (0.9, 2.05, 0.06), "wood"),
        ((-1.4, 1.3, _WALL_Z), (0.9, 0.6, 0.04), "frame"),
        ((-1.4, 1.34, _WALL_Z), (0.82, 0.52, 0.05), "picture"),
        ((1.3, 0, 1.65), (1.2, 0.6, 0.4), "wood"),
        strict=True,
    )
    turn, spot, height = seating.footing(seated)
    return joined(
        [
            shell(np.array([-9, 0, -9]), np.array([9, 0, _WALL_Z]), palette["wall"], palette["floor"]),
            boxes(base, size, [palette[name] for name in names]),
            moved(furniture.sofa(rng, width=1.7, material=palette["sofa"]), rotation(1, 180), (-1.4, 0, 1.3)),
            moved(furniture.chair(rng, height, palette["wood"]), turn, spot),
        ]
    )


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
    lamp = Lamp(np.array([4.0, 12, -9]), ambient=0.72, strength=0.36, softness=0.08, shadow=0.14)
    joints, seated = place(motion, times, _YAW), place(motion, np.array([motion.supports[0][1]]), _YAW)[0]
    channels = []
    for palette in map(_palette, range(3)):
        outfit = Outfit(
            palette["top"], palette["trousers"], palette["skin"], palette["hair"], palette["shoes"]
        )
        channels.append((Stage(camera, lamp, _living_room(palette, seated)), dress(joints, outfit)))
    with VideoWriter(out, _FPS, crf=26, preset="veryslow") as writer:
        for frame, time in enumerate(times.tolist()):
            levels = cv2.merge([stage.picture(body[frame])[0] for stage, body in channels])
            small = cv2.resize(levels, _SIZE, interpolation=cv2.INTER_AREA)
            writer.write(np.clip(small, 0, 255).astype(np.uint8), time)


if __name__ == "__main__":
    main()
