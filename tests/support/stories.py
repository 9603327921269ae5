"""Stretches of the demo clip, joined into the stories that the service's tests tell."""

from functools import cache

import av
import numpy as np

from support.processes import DEMO_CLIP
from support.videos import write_video

FPS = 12.5
FALL_S = 20.4  # in the demo


@cache
def _demo(size):
    with av.open(str(DEMO_CLIP)) as container:
        frames = container.decode(video=0)
        return [frame.to_ndarray(width=size[0], height=size[1], format="bgr24") for frame in frames][::2]


def demo(start_s=0.0, end_s=99.0, size=(320, 240)):
    return _demo(size)[round(start_s * FPS) : round(end_s * FPS)]


def held(frames, seconds):
    return frames + frames[-1:] * round(seconds * FPS)


def black(seconds):
    return held([np.zeros_like(demo()[0])], seconds)


def quick_fall(size=(320, 240)):
    """The empty room, and then someone who takes two steps and falls."""
    return demo(0, 1, size) + demo(17.5, 24, size)


def film(path, frames, **options):
    return write_video(path, frames, fps=round(FPS * 2), times=np.arange(len(frames)) / FPS, **options)
