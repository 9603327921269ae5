"""The figures of a continuous evaluation."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN
from harec_export.data.dataset import Clip, name_some
from harec_export.evaluation.continuous.matching import ROUNDING_S, EventResult, RowResult
from harec_export.evaluation.continuous.playback import Playback
from harec_export.evaluation.continuous.selection import PATH
from harec_export.evaluation.scorecard import Tally, tally

PROMPT_S = 2.0


@dataclass(frozen=True)
class VideoResult:
    """One video, with the outcome of each of its rows and events."""

    path: Path
    playback: Playback
    rows: Sequence[RowResult]
    events: Sequence[EventResult]

    @property
    def name(self) -> str:
        return Clip(self.path, UNKNOWN).name

    def ends_before(self, row: RowResult) -> bool:
        return (row.clip.start_s or 0.0) >= self.playback.seconds


class Figures(NamedTuple):
    """Of some labels in some videos. `timed` counts the rows with an end; `delays` are the found ones'."""

    found: Tally
    false_events: int
    repeats: int
    hours: float
    timed: int
    delays: Sequence[float]

    @property
    def false_per_hour(self) -> float:
        return self.false_events / self.hours

    @property
    def prompt(self) -> Tally:
        """Of the timed rows that were found, those reported within 2 s of their end."""
        return tally(delay <= PROMPT_S + ROUNDING_S for delay in self.delays)

    def delay_s(self, percentile: float) -> float | None:
        return float(np.percentile(self.delays, percentile)) if self.delays else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "rows": self.found.total,
            "found": self.found.right,
            "recall": self.found.share,
            "false_events": self.false_events,
            "false_events_per_hour": self.false_per_hour,
            "repeats": self.repeats,
            "hours": self.hours,
            "timed_rows": self.timed,
            "timed_found": len(self.delays),
            "delay_median_s": self.delay_s(50),
            "delay_p90_s": self.delay_s(90),
            "within_2_s": self.prompt.share,
        }


@dataclass(frozen=True)
class EventScorecard:
    """Each video's result. `thresholds` are those in force; `columns` are the ones to break down by."""

    results: Sequence[VideoResult]
    labels: Sequence[str]
    columns: Sequence[str]
    thresholds: Mapping[str, float]
    model: str
    colour: bool

    @property
    def info(self) -> ModelInfo:
        return self.results[0].playback.info

    def figures(self, label: str | None = None) -> Figures:
        """Of one scored label, or of them all."""
        return _figures(self.results, self.labels if label is None else [label])

    def by(self, column: str) -> dict[str, dict[str, Figures]]:
        """Each label's figures for each value of a column, where "" stands for an empty cell.

        No row owns a video's hours and false events, so they count under every value that the video has.
        """
        groups = defaultdict(list)
        for video in self.results:
            own = defaultdict(list)
            for row in video.rows:
                value = str(video.path) if column == PATH else row.clip.columns.get(column, "")
                if value or row.outcome != "unscored":
                    own[value].append(row)
            for value, rows in (own or {"": []}).items():
                groups[value].append(replace(video, rows=rows))
        return {
            value: {label: _figures(groups[value], [label]) for label in self.labels}
            for value in sorted(groups)
        }

    def misses(self) -> list[tuple[VideoResult, RowResult]]:
        return [(video, row) for video in self.results for row in video.rows if row.outcome == "missed"]

    def false_events(self) -> list[tuple[VideoResult, EventResult]]:
        return [(video, each) for video in self.results for each in video.events if each.outcome == "false"]

    @property
    def unscored(self) -> dict[str, int]:
        """The number of rows of each marked label that was not scored."""
        labels = Counter(row.clip.label for video in self.results for row in video.rows)
        return {label: labels[label] for label in sorted(labels.keys() - {*self.labels, UNKNOWN})}

    @property
    def warnings(self) -> list[str]:
        """Damage to the videos, and scored rows that lie beyond them."""
        warnings = [warning for video in self.results for warning in video.playback.warnings]
        late = [
            f"{row.clip.name}, which ends at {video.playback.seconds:.1f} s"
            for video, row in self.misses()
            if video.ends_before(row)
        ]
        if late:
            cause = "rows that start after their video's end count as missed (times are in seconds)"
            warnings.append(f"{cause}: {name_some(late)}")
        return warnings

    def to_dict(self) -> dict[str, Any]:
        """What `harec eval --continuous --json` prints."""
        return {
            "model": self.model,
            "method": self.info.method,
            "colour": self.colour,
            "thresholds": dict(self.thresholds),
            "videos": len(self.results),
            "overall": self.figures().to_dict(),
            "labels": {label: self.figures(label).to_dict() for label in self.labels},
            "by": {
                column: {
                    value: {label: figures.to_dict() for label, figures in labels.items()}
                    for value, labels in self.by(column).items()
                }
                for column in self.columns
            },
            "unscored": self.unscored,
            "results": [_video_record(video) for video in self.results],
        }


def _figures(videos: Sequence[VideoResult], labels: Collection[str]) -> Figures:
    rows = [row for video in videos for row in video.rows if row.clip.label in labels]
    events = (event for video in videos for event in video.events if event.label in labels)
    return Figures(
        found=tally(row.outcome == "found" for row in rows),
        false_events=sum(event.outcome == "false" for event in events),
        repeats=sum(row.repeats for row in rows),
        hours=sum(video.playback.seconds for video in videos) / 3600,
        timed=sum(row.clip.end_s is not None for row in rows),
        delays=[row.delay_s for row in rows if row.delay_s is not None],
    )


def _video_record(video: VideoResult) -> dict[str, Any]:
    return {
        "path": str(video.path),
        "seconds": video.playback.seconds,
        "cut_short": video.playback.cut_short,
        "warnings": list(video.playback.warnings),
        "rows": [
            {
                "label": row.clip.label,
                "start_s": row.clip.start_s,
                "end_s": row.clip.end_s,
                "columns": dict(row.clip.columns),
                "outcome": row.outcome,
                "event": row.alarm.started.id if row.alarm else None,
                "delay_s": row.delay_s,
                "repeats": row.repeats,
                "past_end": video.ends_before(row),
            }
            for row in video.rows
        ],
        "events": [_event_record(event) for event in video.events],
    }


def _event_record(event: EventResult) -> dict[str, Any]:
    started, ended, reported_s = event.alarm
    return {
        "id": started.id,
        "person_id": started.person_id,
        "label": started.label,
        "start": started.start,
        "end": ended.end,
        "confidence": started.confidence,
        "peak_confidence": ended.confidence,
        "reported_s": reported_s,
        "outcome": event.outcome,
        "row": event.row,
    }
