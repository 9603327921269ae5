"""Divides clips into training and test sets that share no person, camera or frame."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from harec_edge.errors import DataError, HarecValueError
from harec_export.data.dataset import Clip
from harec_export.data.table import column_name

CLIP = "clip"  # stands for a column with one value for each video, or for each `event` filmed several times


@dataclass(frozen=True)
class Split:
    """Indices into the list of clips."""

    name: str
    train: list[int]
    test: list[int]


def column_values(clips: Sequence[Clip], column: str) -> list[str]:
    """Each clip's cell in `column`. Raises if one has none."""
    column = column_name(column)
    present = sorted({name for clip in clips for name in clip.columns})
    if column == CLIP and CLIP not in present:
        return [clip.columns.get("event") or str(clip.path.resolve()) for clip in clips]
    if column not in present:
        raise DataError(
            f"the data set has no column {column!r}: expected one of {', '.join([*present, CLIP])} "
            "(a CSV file can add others)"
        )
    for clip in clips:
        if column not in clip.columns:
            raise DataError(f"{clip.name} has no {column}: fill in that column for every clip")
    return [clip.columns[column] for clip in clips]


def independent_column(clips: Sequence[Clip]) -> str:
    """`subject` where every clip names one and they differ, else `clip`."""
    subjects = {clip.columns.get("subject") for clip in clips}
    return "subject" if len(subjects) > 1 and None not in subjects else CLIP


def make_splits(clips: Sequence[Clip], by: Sequence[str], folds: int | None = None) -> list[Split]:
    """Tests every clip once, on a model that saw none of its frames or of its values in the columns `by`.

    Each value is held out in turn, or each of at most `folds` groups of values.
    """
    if not by or (folds is not None and folds < 2):
        raise HarecValueError(f"expected a column to hold out and 2 or more folds, got {by!r} and {folds}")
    places = list(zip(*(_fold_of_each(clips, column, folds) for column in by), strict=True))
    videos = [clip.path.resolve() for clip in clips]
    splits = []
    for held in sorted(set(places)):
        name = ", ".join(held)
        test = [index for index, place in enumerate(places) if place == held]
        tested = defaultdict(list)
        for index in test:
            tested[videos[index]].append(clips[index])
        train = [
            index
            for index, place in enumerate(places)
            if all(own != out for own, out in zip(place, held, strict=True))
            and not any(_overlap(clips[index], other) for other in tested.get(videos[index], ()))
        ]
        if not train:
            raise DataError(f"holding out {name} leaves nothing to train on")
        splits.append(Split(name, train, test))
    return splits


def _overlap(one: Clip, other: Clip) -> bool:
    return max(one.start_s or 0, other.start_s or 0) < min(one.end_s or math.inf, other.end_s or math.inf)


def _fold_of_each(clips: Sequence[Clip], column: str, folds: int | None) -> list[str]:
    values = column_values(clips, column)
    first_label: dict[str, str] = {}
    for value, clip in zip(values, clips, strict=True):
        first_label[value] = min(clip.label, first_label.get(value, clip.label))
    if len(first_label) < 2:
        raise DataError(f"expected two or more values of {column} to hold one out, got only {values[0]!r}")
    if folds is None or folds >= len(first_label):
        return [f"{column} {value}" for value in values]
    # Dealing the values out in order of label spreads each action over the folds.
    ordered = sorted(first_label, key=lambda value: (first_label[value], value))
    fold_of = dict(zip(ordered, itertools.cycle(range(1, folds + 1))))
    return [f"{column} fold {fold_of[value]}" for value in values]
