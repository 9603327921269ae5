"""Adds two people's actions to the built-in model: `python benchmarks/builtin_extension.py DATA`."""

from dataclasses import replace
from pathlib import Path

import click

from builtin_sets import IXMAS, WEIZMANN
from few_clips import pair_splits
from harec_export import Clip, Recipe, Split, Workers, evaluate_model, evaluate_splits, read_dataset
from harec_export.evaluation.scorecard import tally

PAIRS = 4


def report(
    title: str, clips: list[Clip], old: dict[str, str], new: set[str], workers: Workers, remind: bool = False
) -> None:
    """Teaches `new` from each of a few pairs of actors. Scores it and the `old` actions on the others."""
    clips = [
        replace(clip, label=old.get(clip.label, clip.label)) for clip in clips if clip.label in {*old, *new}
    ]
    pairs = pair_splits(clips)
    splits = [
        Split(pair.name, [index for index in pair.train if remind or clips[index].label in new], pair.test)
        for pair in pairs[:: len(pairs) // PAIRS][:PAIRS]
    ]
    results = evaluate_splits(clips, splits, Recipe(extend="builtin"), workers=workers).results
    print(f"{title}\n  new actions: {tally(each.correct for each in results if each.clip.label in new)}")
    if kept := [each for each in results if each.clip.label not in new]:
        before = evaluate_model([each.clip for each in kept], workers=workers).correct
        print(f"  old actions: {tally(each.correct for each in kept)}; before, {before}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
def main(data: Path, jobs: int | None) -> None:
    """Score `--extend builtin` on people who were not in its training clips."""
    workers = Workers(jobs, progress=True)
    weizmann = read_dataset(data / "weizmann" / "clips.csv")
    ixmas = [clip for clip in read_dataset(data / "ixmas" / "clips.csv") if clip.columns["camera"] == "cam1"]
    other_jumps = {label: ours for label, ours in WEIZMANN.items() if label != "jack"}
    report("Weizmann, adding jack", weizmann, other_jumps, {"jack"}, workers)
    report("Weizmann, adding side", weizmann, WEIZMANN, {"side"}, workers)
    report("Weizmann, adding side and skip", weizmann, WEIZMANN, {"side", "skip"}, workers)
    report(
        "The same, with clips of the old actions too",
        weizmann,
        WEIZMANN,
        {"side", "skip"},
        workers,
        remind=True,
    )
    report("Weizmann, teaching all ten labels", weizmann, {}, {clip.label for clip in weizmann}, workers)
    report("IXMAS cam1, adding kick", ixmas, IXMAS, {"kick"}, workers)


if __name__ == "__main__":
    main()
