"""Teaches one action from clips that are mostly something else: `python benchmarks/filler.py DATA`."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from harec_export import Clip, Recipe, Split, Workers, evaluate_splits, read_dataset
from harec_export.evaluation.scorecard import Tally, tally
from joined_clips import Piece, join, whole
from scenes import print_table

TEACHERS = 5
CAMERAS = ("cam0", "cam1")
ORDINARY = ("walk", "turn-around", "check-watch", "cross-arms", "scratch-head", "sit-down", "get-up")
FILLERS = {
    "None": (),
    "Walking": ("walk",),
    "Checking a watch, scratching the head": ("check-watch", "scratch-head"),
    "Sitting down, getting up": ("sit-down", "get-up"),
    "Any two of seven": ORDINARY,
}


def teachers_of(clips: Sequence[Clip]) -> list[str]:
    return sorted({clip.columns["subject"] for clip in clips})[:TEACHERS]


def events(lessons: Sequence[Clip], tests: Sequence[Clip], recipe: Recipe, workers: Workers) -> list[Tally]:
    """The test clips with an event: those of the taught action, and the others."""
    places = list(range(len(lessons) + len(tests)))
    split = Split("", places[: len(lessons)], places[len(lessons) :])
    results = evaluate_splits([*lessons, *tests], [split], recipe, workers=workers).results
    return [
        tally(bool(each.raised) for each in results if (each.clip.label == lessons[0].label) == own)
        for own in (True, False)
    ]


def untrimmed(
    data: Path, workers: Workers, labels: Sequence[str] = ("fall", "hop", "sitdown")
) -> list[list[object]]:
    """CAUCAFall's whole videos, in which people walk about before the action and stay put after it."""
    clips = [
        Clip(
            path,
            "fall" if path.stem.startswith("Fall") else path.stem[:-3].lower(),
            columns={"subject": path.stem[-3:]},
        )
        for path in sorted(data.glob("homes/caucafall/*.mp4"))
    ]
    teachers = teachers_of(clips)
    tests = [clip for clip in clips if clip.columns["subject"] not in teachers]
    return [
        [
            f"CAUCAFall {label}",
            "As filmed",
            *events(
                [clip for clip in clips if clip.label == label and clip not in tests],
                tests,
                Recipe(),
                workers,
            ),
        ]
        for label in labels
    ]


def joined(
    data: Path,
    folder: Path,
    workers: Workers,
    labels: Sequence[str] = ("kick", "pick-up"),
    kinds: Sequence[str] = tuple(FILLERS),
) -> list[list[object]]:
    """IXMAS clips, each after others of the same actor from the same camera."""
    clips = [
        clip for clip in read_dataset(data / "ixmas/silhouettes.csv") if clip.columns["camera"] in CAMERAS
    ]
    teachers, rng, rows = teachers_of(clips), np.random.default_rng(0), []
    takes = defaultdict(list)
    for clip in clips:
        takes[clip.columns["subject"], clip.columns["camera"], clip.label].append(clip)
    for label in labels:
        for name in kinds:
            fillers, lessons = FILLERS[name], []
            for clip in (
                each for each in clips if each.label == label and each.columns["subject"] in teachers
            ):
                chosen = rng.choice(fillers, 2, replace=False) if len(fillers) > 2 else fillers
                before = [
                    rng.choice(takes[clip.columns["subject"], clip.columns["camera"], each])
                    for each in chosen
                ]
                path = folder / f"{len(rows)}-{len(lessons)}.mp4"
                lessons.append(replace(whole(join([*map(Piece, before), Piece(clip)], path)), mask=None))
            tests = [
                each
                for each in clips
                if each.label in (label, *(fillers or ORDINARY)) and each.columns["subject"] not in teachers
            ]
            rows.append([f"IXMAS {label}", name, *events(lessons, tests, Recipe(cropped=True), workers)])
    return rows


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
def main(data: Path, jobs: int | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = untrimmed(data, Workers(jobs)) + joined(data, Path(folder), Workers(jobs))
    print_table(
        ["Taught", "Filler", "Its clips with an event", "Other clips with one"],
        *(list(map(str, row)) for row in rows),
    )


if __name__ == "__main__":
    main()
