"""Plays a whole video as `harec run` does, and keeps just enough to replay its events."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harec_edge.errors import DataError, HarecValueError
from harec_edge.events.interpreter import Interpreter
from harec_edge.features.stream import FeatureStream, Observation, Sighting
from harec_edge.models.loading import Model
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import Event, Prediction
from harec_edge.sources import Source, open_source
from harec_export.extraction.trace import PART_FRAMES, Trace
from harec_export.extraction.tracing import decoder_warnings


class Alarm(NamedTuple):
    """An event's start and its end, and the time of the frame that returned the start."""

    started: Event
    ended: Event
    reported_s: float


@dataclass(frozen=True)
class Playback:
    """A video's traces, end to end. In place of feature rows they hold the model's probabilities."""

    info: ModelInfo
    parts: Sequence[Trace]
    seconds: float
    cut_short: bool
    warnings: Sequence[str]

    def alarms(self, thresholds: Mapping[str, float]) -> list[Alarm]:
        """The events of a fresh `Recognizer` with these thresholds, in the order that it starts them."""
        interpreter = Interpreter(self.info, thresholds)
        returned = []
        time = 0.0
        for seen, probabilities in self._sightings():
            time = seen.time
            if events := interpreter.update(seen, probabilities).events:
                returned += [(event, time) for event in events]
        returned += [(event, time) for event in interpreter.finish()]
        ends = {event.id: event for event, _ in returned if event.phase == "end"}
        return [Alarm(event, ends[event.id], time) for event, time in returned if event.phase == "start"]

    def predictions(self) -> Iterator[tuple[float, Prediction]]:
        """Each frame's time, and its people with their labels."""
        interpreter = Interpreter(self.info)
        for seen, probabilities in self._sightings():
            yield seen.time, interpreter.update(seen, probabilities)

    def _sightings(self) -> Iterator[Sighting]:
        for part in self.parts:
            yield from part.replay(part.features)


def play(path: Path, model: str | Path, colour: bool) -> Playback:
    """Plays the video once, from its first frame to its last, skipping while nothing moves."""
    loaded = Model(model)
    parts = []
    with decoder_warnings() as warnings, open_source(path, colour=colour, skip_still=True) as source:
        observations = _observations(source, loaded)
        while part := list(itertools.islice(observations, PART_FRAMES)):
            parts.append(Trace.pack(part, len(loaded.info.labels), ()))
    seconds = float(parts[-1].times[-1]) + 1 / source.fps
    return Playback(loaded.info, parts, seconds, source.cut_short, warnings)


def _observations(source: Source, model: Model) -> Iterator[Observation]:
    stream = FeatureStream(model.info.settings, model.body)
    for frame, timestamp in source:
        try:
            seen = stream.push(frame, timestamp)
        except HarecValueError as error:
            raise DataError(f"{source.name}, at {timestamp:.2f} s: {error}") from error
        yield seen if seen.features is None else seen._replace(features=model.probabilities(seen.features))
