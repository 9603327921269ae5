"""Runs the scene stage alone, for tests of boxes, status and foreground."""

import numpy as np

from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from support.scenes import draw_figure


def new_stream(**options):
    return FeatureStream(FeatureSettings((Block("trajectory"),)), None, **options)


def watch(frames, stream=None):
    """The observation for each `(frame, timestamp)`."""
    stream = stream or new_stream()
    return [stream.push(frame, time) for frame, time in frames]


def ids_in(observations):
    return {person for observation in observations for person, _ in observation.people}


def silhouette(pose, shape=(240, 320)):
    """Where `draw_figure` draws this pose."""
    picture = np.zeros(shape, np.uint8)
    draw_figure(picture, *pose)
    return picture > 0


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1


def overlap(first, second):
    """Intersection over union."""
    sides = [
        min(first[i] + first[i + 2], second[i] + second[i + 2]) - max(first[i], second[i]) for i in (0, 1)
    ]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared / (first[2] * first[3] + second[2] * second[3] - shared)


def person_at(observation, pose):
    """The id of the person whose box is round this pose, or None."""
    truth = bounds(silhouette(pose))
    fit, person = max(
        ((overlap(box, truth), person) for person, box in observation.people), default=(0, None)
    )
    return person if fit > 0.35 else None
