"""Simple scenes drawn with numpy alone, for tests that must run on the base install."""

import numpy as np


def room(width=320, height=240, seed=0):
    """A grey background with texture at several scales."""
    rng = np.random.default_rng(seed)
    picture = np.full((height, width), 150.0)
    for side, strength in ((40, 25), (8, 8), (2, 4)):
        cells = rng.uniform(-strength, strength, (height // side + 1, width // side + 1))
        picture += cells.repeat(side, 0).repeat(side, 1)[:height, :width]
    return picture.astype(np.uint8)


def _limb(picture, start, end, radius, level):
    (x0, y0), (x1, y1) = start, end
    left, right = np.clip([min(x0, x1) - radius, max(x0, x1) + radius + 1], 0, picture.shape[1]).astype(int)
    top, bottom = np.clip([min(y0, y1) - radius, max(y0, y1) + radius + 1], 0, picture.shape[0]).astype(int)
    y, x = np.ogrid[top:bottom, left:right]
    dx, dy = x1 - x0, y1 - y0
    along = np.clip(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy + 1e-9), 0, 1)
    picture[top:bottom, left:right][np.hypot(x - x0 - along * dx, y - y0 - along * dy) <= radius] = level


def draw_figure(picture, x, floor, height, stride=0.0, arms=(0.15, -0.15)):
    """Draws a figure in place. `stride` and `arms` are angles in radians from straight down."""
    hip, neck = (x, floor - 0.5 * height), (x, floor - 0.8 * height)

    def swung(joint, angle, length):
        return joint[0] + length * height * np.sin(angle), joint[1] + length * height * np.cos(angle)

    for angle, level in ((stride + 0.05, 30), (-stride - 0.05, 50)):
        _limb(picture, hip, swung(hip, angle, 0.46), 0.045 * height, level)
    _limb(picture, hip, neck, 0.075 * height, 70)
    for angle in arms:
        _limb(picture, neck, swung(neck, angle, 0.36), 0.03 * height, 45)
    _limb(picture, (x, floor - 0.93 * height), (x, floor - 0.91 * height), 0.06 * height, 60)


def walker(time, start=40.0, floor=200.0, height=120.0):
    """`draw_figure`'s arguments for someone walking to the right."""
    swing = 0.42 * np.sin(2 * np.pi * 0.9 * time)
    return start + 0.65 * height * time, floor, height, swing, (swing, -swing)


def waver(time, x=160.0, floor=200.0, height=120.0, sweep=0.7):
    """`draw_figure`'s arguments for someone waving both arms."""
    angle = 2.7 - sweep + sweep * np.sin(2 * np.pi * 1.1 * time)
    return x + 0.02 * height * np.sin(2 * np.pi * 0.55 * time), floor, height, 0.05, (angle, -angle)


def film(*figures, seconds=3.0, fps=15, background=None, empty_s=0.0):
    """`(grey frame, timestamp)` pairs. Each figure is a function of time; they appear after `empty_s`."""
    background = room() if background is None else background
    frames = []
    for index in range(round((empty_s + seconds) * fps)):
        frame, time = background.copy(), index / fps
        for figure in figures if time >= empty_s else ():
            draw_figure(frame, *figure(time - empty_s))
        frames.append((frame, time))
    return frames
