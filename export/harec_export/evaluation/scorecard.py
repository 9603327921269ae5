"""The figures of an evaluation."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from harec_edge.results import UNKNOWN
from harec_export.data.splits import column_values
from harec_export.evaluation.fusion import fused_label
from harec_export.evaluation.scoring import ClipResult

_CALIBRATION_BINS = 10


class Tally(NamedTuple):
    """So many of so many."""

    right: int
    total: int

    @property
    def share(self) -> float | None:
        return self.right / self.total if self.total else None

    def __str__(self) -> str:
        return f"{self.right} of {self.total}" + (f" ({self.share:.1%})" if self.total else "")


def tally(outcomes: Iterable[bool]) -> Tally:
    listed = list(outcomes)
    return Tally(sum(listed), len(listed))


@dataclass(frozen=True)
class Scorecard:
    """Each tested clip's result. `protocol` says how they came about; `fuse` names the column to fuse by."""

    results: Sequence[ClipResult]
    protocol: Mapping[str, Any]
    fuse: str | None = None

    @property
    def correct(self) -> Tally:
        return tally(result.correct for result in self.results)

    @property
    def accuracy(self) -> float:
        return self.correct.share or 0.0

    @cached_property
    def fused(self) -> Tally:
        """The same count over groups of simultaneous clips, each with one answer."""
        groups = defaultdict(list)
        if self.fuse:
            values = column_values([result.clip for result in self.results], self.fuse)
            for value, result in zip(values, self.results, strict=True):
                groups[value].append(result)
        return tally(fused_label(views) == views[0].clip.label for views in groups.values())

    @property
    def correct_with_unknown(self) -> Tally:
        """Of the clips of a taught action, those that are right when `unknown` votes too."""
        taught = (result for result in self.results if result.clip.label in result.actions)
        return tally(result.predicted_with_unknown == result.clip.label for result in taught)

    @property
    def rejected(self) -> Tally:
        """Of the counter-examples and the clips of untaught actions, those that come out as no action."""
        return tally(
            result.predicted_with_unknown in (None, UNKNOWN)
            for result in self.results
            if result.clip.label not in {*result.actions, *result.info.resting}
        )

    @property
    def untaught(self) -> list[str]:
        """Labels that the model which judged them cannot give."""
        labels = {result.clip.label for result in self.results if result.clip.label not in result.info.labels}
        return sorted(labels - {UNKNOWN})

    @property
    def detected(self) -> Tally:
        """Of the clips of a taught action, those in which its event started."""
        taught = (result for result in self.results if result.clip.label in result.actions)
        return tally(result.clip.label in result.raised for result in taught)

    def false_events(self, action: str | None = None) -> tuple[int, float | None]:
        """Events that started in a clip with another label, of one action or of any: the count, and an hour.

        Only clips in which such an event was possible count towards the hours.
        """
        count, seconds = 0, 0.0
        for result in self.results:
            wrong = (result.actions if action is None else result.actions & {action}) - {result.clip.label}
            count += sum(event.label in wrong for event in result.false_events)
            seconds += result.trace.seconds if wrong else 0.0
        return count, count * 3600 / seconds if seconds else None

    @cached_property
    def calibration_error(self) -> float | None:
        """The mean gap between confidence and being right, in ten bins, over frames that name an action."""
        gaps, frames = np.zeros(_CALIBRATION_BINS), 0
        for result in self.results:
            named = result.frames_of(result.actions)
            confidence, right = result.confidences[named], result.frames_of([result.clip.label])[named]
            bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
            gaps += np.bincount(bins, confidence - right, _CALIBRATION_BINS)
            frames += len(confidence)
        return float(np.abs(gaps).sum() / frames) if frames else None

    @property
    def confusion(self) -> Counter[tuple[str, str | None]]:
        """Clips by true and predicted label."""
        return Counter((result.clip.label, result.predicted) for result in self.results)

    def by(self, column: str) -> dict[str, Tally]:
        """The clips that are right, for each value of `label` or of a column of the data set."""
        outcomes = defaultdict(list)
        for result in self.results:
            value = result.clip.label if column == "label" else result.clip.columns.get(column)
            if value is not None:
                outcomes[value].append(result.correct)
        return {value: tally(outcomes[value]) for value in sorted(outcomes)}

    def to_dict(self) -> dict[str, Any]:
        """What `harec eval --json` prints."""
        false_events, an_hour = self.false_events()
        return {
            "accuracy": self.accuracy,
            "clips": len(self.results),
            **({"fused_accuracy": self.fused.share, "fuse": self.fuse} if self.fuse else {}),
            "accuracy_with_unknown": self.correct_with_unknown.share,
            "rejection_rate": self.rejected.share,
            "detection_rate": self.detected.share,
            "false_events": false_events,
            "false_events_per_hour": an_hour,
            "calibration_error": self.calibration_error,
            **self.protocol,
            "results": [_clip_record(result) for result in self.results],
        }


def _clip_record(result: ClipResult) -> dict[str, Any]:
    clip = result.clip
    return {
        "path": str(clip.path),
        "start_s": clip.start_s,
        "end_s": clip.end_s,
        "label": clip.label,
        "predicted": result.predicted,
        "correct": result.correct,
        "confidence": result.confidence,
        "predicted_with_unknown": result.predicted_with_unknown,
        "votes": result.votes,
        "events": result.raised,
        "split": result.split,
        "columns": dict(clip.columns),
    }
