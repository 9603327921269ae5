"""Settles what to score before any video plays: the videos, the labels and the columns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from harec_edge.errors import DataError, HarecValueError
from harec_edge.events.interpreter import DEFAULT_THRESHOLD, event_thresholds
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN
from harec_export.data.dataset import Clip, name_some, speller
from harec_export.data.table import column_name
from harec_export.onnx_export.thresholds import with_thresholds

PATH = "path"
_FEW_VALUES = 12


def rows_by_video(clips: Sequence[Clip]) -> list[list[Clip]]:
    """The rows of each video, however they spell its path, in the list's order."""
    videos: defaultdict[Path, list[Clip]] = defaultdict(list)
    for clip in clips:
        videos[clip.path.resolve()].append(clip)
    return list(videos.values())


def thresholds_in_force(info: ModelInfo, chosen: Mapping[str, float] | None = None) -> dict[str, float]:
    """The threshold of each label that raises events."""
    return event_thresholds(with_thresholds(info, chosen), {})


def scored_labels(
    clips: Sequence[Clip], info: ModelInfo, thresholds: Mapping[str, float], asked: str | Sequence[str] | None
) -> list[str]:
    """The labels asked for, in the model's spelling; or else the list's labels that raise events."""
    raisable = [label for label in info.labels if label in thresholds and label != UNKNOWN]
    if asked is None:
        marked = sorted({clip.label for clip in clips})
        if labels := [label for label in marked if label in raisable]:
            return labels
        raise DataError(
            f"the list marks no action that the model raises, only {name_some(marked, 10)}: "
            f"to count false events, give --labels among {', '.join(raisable)}"
        )
    spell = speller(info.labels)
    whole = isinstance(asked, str) and spell(asked) in info.labels  # a label may hold a comma
    labels = list(dict.fromkeys(map(spell, [str(asked)] if whole else _names(asked))))
    for label in labels or [""]:
        if label in info.resting and label not in thresholds:
            raise HarecValueError(
                f"{label!r} is a resting state, which raises no event unless it has a threshold: "
                f"add --threshold {label}={DEFAULT_THRESHOLD}"
            )
        if label not in raisable:
            raise HarecValueError(
                f"expected labels that the model raises, among {', '.join(raisable)}, got {label!r}"
            )
    return labels


def breakdown_columns(clips: Sequence[Clip], asked: str | Sequence[str] | None) -> list[str]:
    """The columns asked for; or else those that divide the list into a few groups."""
    present = sorted({name for clip in clips for name in clip.columns})
    if asked is None:
        values = {name: {clip.columns.get(name) for clip in clips} for name in present}
        return [name for name in present if 1 < len(values[name]) <= _FEW_VALUES]
    columns = list(dict.fromkeys(map(column_name, _names(asked))))
    known = [*present, PATH, "label"]
    for column in columns:
        if column not in known:
            raise DataError(f"expected a column to break down by, among {', '.join(known)}, got {column!r}")
    return [column for column in columns if column != "label"]  # every table is by label already


def _names(names: str | Sequence[str]) -> list[str]:
    return [name.strip() for name in (names.split(",") if isinstance(names, str) else names) if name.strip()]
