"""The clips that went most wrong, each with thumbnails and a timeline."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from harec_export.evaluation.report.thumbnails import Shot, spread, take
from harec_export.evaluation.scoring import ClipResult

_MISTAKES = 12


class Stretch(NamedTuple):
    """Successive frames with one label."""

    label: str | None
    start_s: float
    end_s: float


class Mistake(NamedTuple):
    """`thumbnails` are JPEGs in base64."""

    result: ClipResult
    thumbnails: Mapping[Shot, str]
    timeline: list[Stretch]


def worst_mistakes(results: Sequence[ClipResult]) -> list[Mistake]:
    """Those in which the wrong answer led the right one by most, a frame."""

    def lead(result: ClipResult) -> float:
        votes = result.votes
        return (votes.get(result.predicted or "", 0) - votes.get(result.clip.label, 0)) / len(
            result.trace.times
        )

    worst = sorted((result for result in results if not result.correct), key=lead, reverse=True)[:_MISTAKES]
    return [Mistake(result, _thumbnails(result), list(_timeline(result))) for result in worst]


def _timeline(result: ClipResult) -> Iterator[Stretch]:
    edges = [*result.trace.times.tolist(), result.trace.times[0] + result.trace.seconds]
    first = 0
    for label, run in itertools.groupby(prediction.label for prediction in result.replay()):
        after = first + sum(1 for _ in run)
        yield Stretch(label, edges[first], edges[after])
        first = after


def _thumbnails(result: ClipResult) -> Mapping[Shot, str]:
    times = result.trace.times
    shown = set(map(int, spread(0, len(times))))
    shots = [
        Shot(float(times[frame]), tuple(person.box for person in prediction.people))
        for frame, prediction in enumerate(result.replay())
        if frame in shown
    ]
    return take(result.clip.path, shots)
