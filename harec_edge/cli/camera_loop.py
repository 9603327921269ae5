"""The loop behind `harec run` and `harec demo`: frames go to a recognizer, and its answers to listeners."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from harec_edge import watching
from harec_edge.recognizer import Recognizer
from harec_edge.results import Event, Prediction
from harec_edge.sources import Source
from harec_edge.sources.picture import Picture


class Listener:
    """Hears a frame's events, if it has any, and then the frame."""

    def on_events(self, events: Sequence[Event], epoch: float | None) -> None:
        """`epoch` is the Unix time of timestamp 0, which only a live source has."""

    def on_frame(self, picture: Picture, previous: Picture, prediction: Prediction) -> None:
        """`previous` is the picture before this one, or the same at the start."""


class Totals(NamedTuple):
    frames: int
    events: int
    last_timestamp: float
    predict_s: float


def watch(
    source: Source, recognizer: Recognizer, listeners: Sequence[Listener], *, real_time: bool = False
) -> Totals:
    """Runs until the source ends or is stopped. `real_time` plays a file at its own speed."""
    frames = events = 0
    predict_s = timestamp = 0.0
    epoch = previous = None
    began = time.monotonic()

    def announce(news: Sequence[Event]) -> None:
        nonlocal events
        if news:
            events += len(news)
            for listener in listeners:
                listener.on_events(news, epoch)

    try:
        for update in watching.watch(source, recognizer):
            picture, prediction = update.picture, update.prediction
            if picture is None or prediction is None:
                announce(update.events)
                continue
            timestamp = picture.timestamp
            if source.live:
                # Taken afresh each frame: over weeks the camera's clock drifts, and ours gets set.
                epoch = time.time() - timestamp - picture.late_s
            elif real_time:
                time.sleep(min(max(began + timestamp - time.monotonic(), 0), 1))
            predict_s += update.predict_s
            frames += not picture.repeated
            announce(update.events)
            for listener in listeners:
                listener.on_frame(picture, previous or picture, prediction)
            previous = picture
    finally:
        announce(recognizer.finish())  # Even if a listener fails, each start gets its end.
    return Totals(frames + source.skipped, events, timestamp, predict_s)
