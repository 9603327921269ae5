"""Training from very little, on Weizmann: `python benchmarks/few_clips.py DATA`."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import click

from harec_export import Clip, Recipe, Scorecard, Split, Workers, evaluate_splits, make_splits, read_dataset
from harec_export.evaluation.scorecard import Tally, tally


def pair_splits(clips: Sequence[Clip]) -> list[Split]:
    """Trains on each pair of actors, and tests on all the others."""
    actors = [clip.columns["subject"] for clip in clips]
    return [
        Split(
            " and ".join(pair),
            train=[index for index, actor in enumerate(actors) if actor in pair],
            test=[index for index, actor in enumerate(actors) if actor not in pair],
        )
        for pair in itertools.combinations(sorted(set(actors)), 2)
    ]


def one_action_splits(clips: Sequence[Clip], people: Sequence[Split]) -> list[Split]:
    """For each action, keeps only its clips for training. Tests on every action of the unseen people."""
    return [
        Split(action, [index for index in split.train if clips[index].label == action], split.test)
        for action in sorted({clip.label for clip in clips})
        for split in people
    ]


def report_pairs(title: str, card: Scorecard) -> None:
    pairs = dict.fromkeys(result.split for result in card.results)
    shares = [Scorecard([each for each in card.results if each.split == pair], {}).accuracy for pair in pairs]
    print(f"{title}, {len(pairs)} pairs: {card.correct}; a pair gets {min(shares):.1%} to {max(shares):.1%}")


def raised(card: Scorecard, own: bool) -> Tally:
    """Clips with an event, among those of the taught action or among the others."""
    return tally(bool(result.raised) for result in card.results if (result.clip.label == result.split) == own)


def report_one_action(title: str, card: Scorecard) -> None:
    print(f"\n{title}\n{'':8}{'its clips with an event':26}{'other clips with one':26}false events an hour")
    actions = dict.fromkeys(str(result.split) for result in card.results)
    cards = {
        action: Scorecard([each for each in card.results if each.split == action], {}) for action in actions
    }
    for name, own in (cards | {"all": card}).items():
        print(f"{name:8}{raised(own, True)!s:26}{raised(own, False)!s:26}{own.false_events()[1]:.0f}")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
def main(data: Path, jobs: int | None) -> None:
    """Score the default method when it is trained on two actors, or on one action alone."""
    clips = read_dataset(data / "weizmann" / "clips.csv")

    def score(splits: Sequence[Split], **options: bool) -> Scorecard:
        return evaluate_splits(clips, splits, Recipe(**options), workers=Workers(jobs, progress=True))

    pairs = pair_splits(clips)
    report_pairs("Two actors", score(pairs))
    report_pairs("Two actors, --no-augment", score(pairs, augment=False))
    eight = make_splits(clips, ["subject"])
    three = [Split(split.name, split.test, split.train) for split in make_splits(clips, ["subject"], folds=3)]
    report_one_action("One action alone, from eight actors", score(one_action_splits(clips, eight)))
    report_one_action("One action alone, from three actors", score(one_action_splits(clips, three)))


if __name__ == "__main__":
    main()
