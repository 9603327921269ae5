"""Rendered clips as video files."""

import numpy as np

from harec_edge import Recognizer
from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export.render import render_action

FPS = 15


def acted(action, seed, size=(160, 120)):
    """The frames of the action itself, without what leads up to it."""
    clip = render_action(action, seed, size=size, fps=FPS)
    span = next(span for span in clip.actors[0].spans if span.label == action)
    return [frame for frame, time in clip if span.start <= time <= span.end + 0.3]


def empty_room(seconds=2):
    return [np.tile(np.linspace(60, 200, 160).astype(np.uint8), (120, 1))] * (seconds * FPS)


def write(path, frames, fps=FPS):
    with VideoWriter(path, fps, crf=16) as writer:
        for frame in frames:
            writer.write(np.ascontiguousarray(frame))
    return path


def film(path, action, seed):
    return write(path, acted(action, seed))


def play(model, clip):
    """The predictions and events of a fresh Recognizer."""
    recognizer = Recognizer(model)
    frames = read_video(clip.path, start_s=clip.start_s, end_s=clip.end_s)
    predictions = [recognizer.predict(frame, timestamp) for frame, timestamp in frames]
    return predictions, [*(event for each in predictions for event in each.events), *recognizer.finish()]
