"""Does a taught action fire when it is done, and only then? `python benchmarks/taught_events.py DATA`."""

from collections.abc import Sequence
from pathlib import Path

import click

from harec_edge import UNKNOWN
from harec_export import Checkpoint, Clip, Recipe, Workers, read_dataset, train
from harec_export.evaluation.scorecard import tally
from harec_export.evaluation.scoring import score_clip
from harec_export.extraction.corpus import load_corpus
from harec_export.extraction.variations import AS_FILMED
from scenes import print_table

TEACHERS = 4
# Nobody does any of these in the homes.
TAUGHT = (
    "wave2 jack",
    "wave1 pjump",
    "jump side",
    "run skip",
    "wave1",
    "wave2",
    "jack",
    "pjump",
    "jump",
    "side",
)
EXTENDED = ("wave2 jack", "side skip")


def raised(
    checkpoint: Checkpoint, clips: Sequence[Clip], labels: Sequence[str], workers: Workers
) -> list[list[str]]:
    """For each clip, its events of these labels."""
    info, classify = checkpoint.info, checkpoint.estimator.predict_proba
    traces = load_corpus(clips, info.settings, [AS_FILMED], workers).traces[AS_FILMED]
    return [
        [label for label in score_clip(clip, trace, info, classify).raised if label in labels]
        for clip, trace in zip(clips, traces, strict=True)
    ]


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
def main(data: Path, jobs: int | None) -> None:
    """Teach actions from four Weizmann actors. Count events on the other five, and in the homes."""
    workers, clips = Workers(jobs, progress=True), read_dataset(data / "weizmann" / "clips.csv")
    teachers = sorted({clip.columns["subject"] for clip in clips})[:TEACHERS]
    unseen = [clip for clip in clips if clip.columns["subject"] not in teachers]
    videos = sorted({row.path for row in read_dataset(data / "homes" / "events.csv", continuous=True)})
    homes = [Clip(path, UNKNOWN) for path in videos]

    def row(names: str, recipe: Recipe) -> list[str]:
        labels = names.split()
        lessons = [clip for clip in clips if clip.label in labels and clip not in unseen]
        checkpoint = train(lessons, recipe, workers=workers).checkpoint
        outcomes = list(zip(unseen, raised(checkpoint, unseen, labels, workers), strict=True))
        own = tally(set(events) == {clip.label} for clip, events in outcomes if clip.label in labels)
        others = tally(bool(events) for clip, events in outcomes if clip.label not in labels)
        return [
            " and ".join(labels) + (", with `--extend builtin`" if recipe.extend else ""),
            *(f"{each.right} of {each.total}" for each in (own, others)),
            str(sum(map(len, raised(checkpoint, homes, labels, workers)))),
        ]

    print_table(
        [
            "Taught",
            "Its clips with their own event alone",
            "Other actions' clips with an event",
            "Events in the homes",
        ],
        *(row(names, Recipe()) for names in TAUGHT),
        *(row(names, Recipe(extend="builtin")) for names in EXTENDED),
    )


if __name__ == "__main__":
    main()
