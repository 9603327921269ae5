"""A strip of pictures for each missed row and each false event."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harec_edge.results import Prediction
from harec_export.evaluation.continuous.matching import EARLY_S, EventResult, RowResult, window
from harec_export.evaluation.continuous.scorecard import EventScorecard, VideoResult
from harec_export.evaluation.continuous.summary import event_name
from harec_export.evaluation.report.thumbnails import Shot, spread, take
from harec_export.workers import Workers

MAX_STRIPS = 100  # of misses, and as many of false events
_LONGEST_FALSE_S = 5.0  # What set a long event off is at its start.


@dataclass
class Strip:
    """A stretch of a video. `peak` is the label's highest score in it, or None if nobody had a label."""

    video: VideoResult
    label: str
    name: str
    first_s: float
    last_s: float
    person_id: int | None = None
    peak: float | None = None
    shots: list[Shot] = field(default_factory=list)
    jpegs: Mapping[Shot, str] = field(default_factory=dict)

    def see(self, time: float, prediction: Prediction) -> None:
        """Takes each frame of the stretch in turn."""
        people = [person for person in prediction.people if self.person_id in (None, person.id)]
        scores = [person.scores[self.label] for person in people if person.label]
        if scores:
            self.peak = max(self.peak or 0.0, *scores)
        due = spread(self.first_s, self.last_s)[len(self.shots) :]
        if due and time >= due[0]:
            said = [f"{person.label} {person.confidence:.0%}" for person in people if person.label]
            note = said[0] if said else "no label yet" if people else "not seen"
            self.shots.append(Shot(time, tuple(person.box for person in people), note))


def make_strips(card: EventScorecard, workers: Workers) -> tuple[list[Strip], list[Strip]]:
    """The misses in the list's order, and the false events from the most confident down."""
    confident = sorted(card.false_events(), key=lambda each: -each[1].alarm.ended.confidence)
    misses = _capped(itertools.starmap(_of_miss, card.misses()))
    strips = misses + _capped(itertools.starmap(_of_false_event, confident))
    places: defaultdict[Path, list[int]] = defaultdict(list)
    for index, strip in enumerate(strips):
        places[strip.video.path].append(index)
    calls = [([strips[index] for index in own],) for own in places.values()]
    for filled, own in zip(workers.map(_fill, calls, "drawing"), places.values(), strict=True):
        for index, strip in zip(own, filled, strict=True):
            strips[index] = strip
    return strips[: len(misses)], strips[len(misses) :]


def _of_miss(video: VideoResult, row: RowResult) -> Strip:
    opens, closes = window(row.clip)
    name = row.clip.name + ("" if row.clip.end_s is None else f" to {row.clip.end_s:g} s")
    return Strip(video, row.clip.label, name, max(opens, 0.0), min(closes, video.playback.seconds))


def _of_false_event(video: VideoResult, event: EventResult) -> Strip:
    started, ended, reported_s = event.alarm
    last_s = max(min(ended.end or 0.0, started.start + _LONGEST_FALSE_S), reported_s)
    first_s = max(started.start - EARLY_S, 0.0)
    return Strip(video, event.label, event_name(video, event), first_s, last_s, started.person_id)


def _capped(strips: Iterable[Strip]) -> list[Strip]:
    """The labels take turns at the places, so that a flood of one hides no other."""
    by_label = defaultdict(list)
    for strip in strips:
        by_label[strip.label].append(strip)
    in_turn = (strip for turn in itertools.zip_longest(*by_label.values()) for strip in turn if strip)
    return sorted(itertools.islice(in_turn, MAX_STRIPS), key=lambda strip: strip.label)


def _fill(strips: Sequence[Strip]) -> Sequence[Strip]:
    """Replays and decodes their one video once for them all."""
    video, last_s = strips[0].video, max(strip.last_s for strip in strips)
    for time, prediction in video.playback.predictions():
        if time > last_s:
            break
        for strip in strips:
            if strip.first_s <= time <= strip.last_s:
                strip.see(time, prediction)
    jpegs = take(video.path, [shot for strip in strips for shot in strip.shots])
    for strip in strips:
        strip.jpegs = {shot: jpegs[shot] for shot in strip.shots if shot in jpegs}
    return strips
