"""Judges the videos at the thresholds in force, and again at others for the threshold curves."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harec_export.data.dataset import Clip
from harec_export.evaluation.continuous.matching import match
from harec_export.evaluation.continuous.playback import play
from harec_export.evaluation.continuous.scorecard import EventScorecard, VideoResult
from harec_export.evaluation.continuous.selection import thresholds_in_force
from harec_export.evaluation.scorecard import Tally
from harec_export.workers import Workers

# Only a person's leading label raises an event, so little changes at low thresholds.
_THRESHOLDS = (0.0, 0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)


class CurvePoint(NamedTuple):
    """One label's figures at one threshold."""

    threshold: float
    found: Tally
    false_events: int
    false_per_hour: float


def judge_video(
    rows: Sequence[Clip],
    model: str | Path,
    colour: bool,
    labels: Collection[str],
    thresholds: Mapping[str, float],
) -> VideoResult:
    """Plays the video that the rows share."""
    playback = play(rows[0].path, model, colour)
    return VideoResult(rows[0].path, playback, *match(rows, playback.alarms(thresholds), labels))


def threshold_curves(card: EventScorecard, workers: Workers | None = None) -> dict[str, list[CurvePoint]]:
    """Each scored label's figures as its threshold rises and the others stay. Decodes no video."""
    own = thresholds_in_force(card.info)
    trials = [
        (label, threshold)
        for label in card.labels
        for threshold in sorted({*_THRESHOLDS, card.thresholds[label], own.get(label, 0.0)})
    ]
    calls = [(video, card.thresholds, trials) for video in card.results]
    counts = (workers or Workers()).map(_try_thresholds, calls, "replaying")
    curves: dict[str, list[CurvePoint]] = {label: [] for label in card.labels}
    figures = {label: card.figures(label) for label in card.labels}
    for (label, threshold), videos in zip(trials, zip(*counts, strict=True), strict=True):
        found, false = map(sum, zip(*videos, strict=True))
        rows, hours = figures[label].found.total, figures[label].hours
        curves[label].append(CurvePoint(threshold, Tally(found, rows), false, false / hours))
    return curves


def _try_thresholds(
    video: VideoResult, thresholds: Mapping[str, float], trials: Sequence[tuple[str, float]]
) -> list[tuple[int, int]]:
    """The rows found and the false events in each trial."""
    rows = [row.clip for row in video.rows]
    counts = []
    for label, threshold in trials:
        _, events = match(rows, video.playback.alarms({**thresholds, label: threshold}), [label])
        outcomes = [event.outcome for event in events]
        counts.append((outcomes.count("found"), outcomes.count("false")))
    return counts
