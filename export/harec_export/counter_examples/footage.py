"""Renders ordinary life from scripted motions, and keeps a few of the feature rows that each clip gives."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge.features.settings import FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import BodyNetwork
from harec_export.render import Footage, gesture_motion, render_motions, scripted_motion
from harec_export.render.sensor import Image

Rows = NDArray[np.float32]

_GESTURE, _THING = "gesture", "thing"
_SHARES = {
    "still": 20,
    "walk": 13,
    _GESTURE: 13,
    "unknown": 9,
    "bend": 8,
    "sit-down": 7,
    "stand-up": 5,
    "lying": 4,
    "fall": 6,
    "jump": 5,
    "wave": 4,
    "run": 3,
    _THING: 3,
}
_FRAME_RATES = (6, 10, 12.5, 12.5, 15, 15, 25)
_LONGEST_S = 7.0
_VACANT_SHARE = 0.5  # of clips that open on the empty room, as for a camera that has long been running
_PORTRAIT_SHARE = 0.15  # a clear view, as people give of what they teach
_ROWS_A_CLIP = 3
# Some clips stop dead at any moment, so that no pose passes for a movement that goes through it.
_FROZEN_SHARE, _FROZEN_S = 0.4, (2.5, 4, 8, 25)
_STEP_S = 0.2
_SEED = 1000  # apart from those of the clips that the body network learnt from


def _film(cropped: bool, rng: np.random.Generator) -> Footage:
    shares = np.array(list(_SHARES.values()))
    story = str(rng.choice(list(_SHARES), p=shares / shares.sum()))
    motions = []
    if story != _THING:
        motions = [gesture_motion(rng) if story == _GESTURE else scripted_motion(story, rng)]
    seconds = min([_LONGEST_S, *(max(motion.seconds, 1) for motion in motions)])
    times = np.arange(0, seconds, 1 / rng.choice(_FRAME_RATES))
    return render_motions(motions, times, rng, portrait=cropped or rng.random() < _PORTRAIT_SHARE)


def _frozen(frame: Image, since: float, rng: np.random.Generator) -> Iterator[tuple[Image, float]]:
    noises = rng.normal(0, rng.choice([0, 1, 2]), (3, *frame.shape))
    takes = (frame + noises).clip(0, 255).astype(np.uint8)
    for step in range(1, round(rng.choice(_FROZEN_S) / _STEP_S)):
        yield takes[step % len(takes)], since + step * _STEP_S


def _clip_rows(settings: FeatureSettings, body: BodyNetwork, rng: np.random.Generator) -> list[Rows]:
    clip = _film(settings.cropped, rng)
    stream = FeatureStream(replace(settings, people_only=bool(clip.actors)), body)

    def some_rows(frames: list[tuple[Image, float]], count: int) -> list[Rows]:
        seen = (stream.push(frame, time).features for frame, time in frames)
        rows = [row for features in seen if features is not None for row in features]
        return [rows[index] for index in rng.permutation(len(rows))[:count]]

    frames = list(clip)
    if not settings.cropped and rng.random() < _VACANT_SHARE:
        some_rows([(frame, (step - len(clip.vacant)) * _STEP_S) for step, frame in enumerate(clip.vacant)], 0)
    if rng.random() >= _FROZEN_SHARE:
        return some_rows(frames, _ROWS_A_CLIP)
    frames = frames[: rng.integers(len(frames) // 3, len(frames)) + 1]
    return some_rows(frames, _ROWS_A_CLIP - 1) + some_rows(list(_frozen(*frames[-1], rng)), 2)


def render_rows(settings: FeatureSettings, body: BodyNetwork, clips: range) -> list[Rows]:
    """The rows of the clips with these numbers. Each has its own seed, so any workers give the same."""
    cv2.setNumThreads(1)
    generators = (np.random.default_rng([_SEED, settings.cropped, clip]) for clip in clips)
    return [row for rng in generators for row in _clip_rows(settings, body, rng)]
