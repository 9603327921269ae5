"""Joins a source to a recognizer, for the commands, the service and programs alike."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from harec_edge.errors import HarecError, SourceError
from harec_edge.sources.source import Source, StatusChange

if TYPE_CHECKING:
    from harec_edge.recognizer import Recognizer
    from harec_edge.results import Event, Prediction
    from harec_edge.sources.picture import Picture

_log = logging.getLogger(__name__)

_NO_SIGNAL = "the picture is black or covered"


class Update(NamedTuple):
    """A frame with its prediction, or a change of status, or both. Either can bring events."""

    timestamp: float
    events: tuple[Event, ...]
    change: StatusChange | None = None
    picture: Picture | None = None
    prediction: Prediction | None = None
    predict_s: float = 0.0


def watch(source: Source, recognizer: Recognizer) -> Iterator[Update]:
    """Gives the recognizer each frame of the source, until it ends or is stopped.

    Each event that starts also ends: as `"lost"` when the camera is, and before any error is raised.
    """
    timestamp = 0.0
    covered = False
    try:
        for item in source.updates():
            timestamp = item.timestamp
            if not isinstance(item, StatusChange):
                grey = item.pixels(colour=False)
                began = time.perf_counter()
                prediction = recognizer.predict(grey, timestamp)
                took = time.perf_counter() - began
                change = None
                if covered != (prediction.status == "no-signal"):
                    covered = not covered
                    change = _signal_change(source.name, covered, timestamp)
                yield Update(timestamp, prediction.events, change, item, prediction, took)
            elif item.status in ("lost", "ended"):
                covered = False
                whole = item.cause is None
                yield Update(timestamp, recognizer.finish("over" if whole else "lost"), item)
            else:
                yield Update(timestamp, (), item)
    except HarecError as error:
        if events := recognizer.finish("lost" if isinstance(error, SourceError) else "over"):
            yield Update(timestamp, events)
        raise


def _signal_change(name: str, covered: bool, timestamp: float) -> StatusChange:
    if covered:
        _log.warning("%s has no signal: %s", name, _NO_SIGNAL)
        return StatusChange("no-signal", timestamp, _NO_SIGNAL)
    _log.warning("%s has a picture again", name)
    return StatusChange("ok", timestamp)
