"""Prints the tables of docs/methods.md: the two papers' methods, and weak labels."""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.validation import has_fit_parameter

from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.models.metadata import ModelInfo
from harec_export import Clip, Recipe, Scorecard, Split, Workers, evaluate_splits, make_splits, read_dataset
from harec_export.classifiers import KernelClassifier, MultipleInstanceBoost, PairwiseSVM
from harec_export.evaluation.scorecard import tally
from harec_export.evaluation.scoring import score_clip
from harec_export.extraction.corpus import load_corpus
from harec_export.extraction.variations import AS_FILMED
from joined_clips import FPS, after_a_walk, one_video_an_actor, whole
from radial_readings import READINGS, SEQUENCES, frames_of, frames_right, held_out_votes

PAPER_METHODS = ("radial-svm", "hybrid-mil")
WORKERS = Workers(jobs=1)
EVERY_FRAME = {
    method: FeatureSettings(tuple(Block(name, "latest") for name in descriptors), 1 / FPS, 1 / FPS)
    for method, descriptors in [("radial-svm", ["radial"]), ("hybrid-mil", ["contour", "sector-flow"])]
}
# Each method as it is tried on joined clips, and its classifier alone.
ON_JOINED_CLIPS: list[tuple[Recipe, Callable[[], Any]]] = [
    (Recipe(), KernelClassifier),
    (Recipe("radial-svm", masks=True), PairwiseSVM),
    (Recipe("hybrid-mil", masks=True), MultipleInstanceBoost),
]


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def by_actor(clips: Sequence[Clip], recipe: Recipe) -> Scorecard:
    return evaluate_splits(clips, make_splits(clips, ["subject"]), recipe, workers=WORKERS)


def trained_on(
    training: Sequence[Clip], tests: Sequence[Clip], folds: int | None = None
) -> tuple[list[Clip], list[Split]]:
    """Holds actors out, with different clips to train on and to test on."""
    clips = [*training, *tests]
    count = len(training)
    return clips, [
        Split(split.name, [i for i in split.train if i < count], [i for i in split.test if i >= count])
        for split in make_splits(clips, ["subject"], folds)
    ]


def with_bare_classifier(
    clips: Sequence[Clip], splits: Sequence[Split], recipe: Recipe, make: Callable[[], Any]
) -> tuple[Scorecard, float]:
    """Fits `make()` with no search for weak labels. Also returns the CPU seconds of a fit."""
    variations = recipe.variations([clips[index] for index in splits[0].train])
    corpus = load_corpus(clips, recipe.settings, variations, WORKERS)
    results, seconds = [], []
    for split in splits:
        features, labels, bags, groups = corpus.windows(split.train, variations)
        estimator = make()
        people = {"groups": groups} if has_fit_parameter(estimator, "groups") else {}
        began = time.process_time()
        estimator.fit(features, labels, bags=bags, **people)
        seconds.append(time.process_time() - began)
        info = ModelInfo(tuple(map(str, estimator.classes_)), recipe.settings, recipe.name, (), {}, {})
        for index in split.test:
            trace = corpus.traces[AS_FILMED][index]
            results.append(score_clip(clips[index], trace, info, estimator.predict_proba))
    return Scorecard(results, {}), float(np.median(seconds))


def weizmann(data: Path) -> None:
    clips = read_dataset(data / "weizmann/clips.csv")
    nine = [clip for clip in clips if clip.label != "skip"]
    heading("Weizmann, each actor left out", "Input", *PAPER_METHODS)
    for title, chosen, masks in [
        ("Masks, 10 actions", clips, True),
        ("Masks, 9 actions", nine, True),
        ("Raw video, 10 actions", clips, False),
    ]:
        row(title, *(by_actor(chosen, Recipe(method, masks=masks)).correct for method in PAPER_METHODS))
    framewise = [Recipe(method, EVERY_FRAME[method], masks=True) for method in PAPER_METHODS]
    row("Masks, 10 actions, single frames", *(by_actor(clips, recipe).correct for recipe in framewise))


def parts(data: Path) -> None:
    clips = read_dataset(data / "weizmann/clips.csv")
    classifiers = ("mil", "lda", "svm")
    heading("Features by classifier: Weizmann with masks", "Features", *classifiers)
    for features in ("hybrid", "contour", "sector-flow"):
        recipes = [Recipe(features=features, classifier=name, masks=True) for name in classifiers]
        row(features, *(by_actor(clips, recipe).correct for recipe in recipes))


def querying(data: Path) -> None:
    clips = read_dataset(data / "weizmann/clips.csv")
    splits = make_splits(clips, ["subject"])
    heading("IQH and the cascade: Weizmann", "Instances", "Training", "Right", "CPU seconds a fit")
    for instances, recipe in [
        ("Windows, masks", Recipe("hybrid-mil", masks=True)),
        ("Windows, raw video", Recipe("hybrid-mil")),
        ("Single frames, masks", Recipe("hybrid-mil", EVERY_FRAME["hybrid-mil"], masks=True)),
    ]:
        for title, make in [
            ("Every instance", partial(MultipleInstanceBoost, queries=0)),
            ("IQH", MultipleInstanceBoost),
            ("IQH and cascade", partial(MultipleInstanceBoost, cascade=True)),
        ]:
            card, seconds = with_bare_classifier(clips, splits, recipe, make)
            row(instances, title, card.correct, f"{seconds:.2f}")


def ixmas(data: Path) -> None:
    heading("radial-svm on IXMAS", "Input", "Held out", "One camera", "Fused")
    for source, table, recipe in [
        ("Silhouettes, four side cameras", "silhouettes.csv", Recipe("radial-svm", masks=True)),
        ("Grey crops, five cameras", "clips.csv", Recipe("radial-svm", cropped=True)),
    ]:
        clips = read_dataset(data / "ixmas" / table)
        for title, column in [("Each actor", "subject"), ("10 folds of event", "event")]:
            splits = make_splits(clips, [column], 10)
            card = evaluate_splits(clips, splits, recipe, fuse="event", workers=WORKERS)
            row(source, title, card.correct, card.fused)


def readings(data: Path) -> None:
    clips = read_dataset(data / "ixmas/silhouettes.csv")
    frames, labels = frames_of(clips, WORKERS), [clip.label for clip in clips]
    sequences = {name: list(map(of, clips)) for name, of in SEQUENCES.items()}
    events = sequences["An `event`"]

    def cell(*arguments: Any) -> str:
        votes = held_out_votes(*arguments)
        return f"{votes.right().mean():.1%} / {votes.fused(events).right().mean():.1%}"

    heading(
        "Readings of the first paper: one camera / fused",
        "Classified",
        *sequences,
        "An `event`, range scaling",
    )
    for title, reading in READINGS.items():
        rows = list(map(reading, frames))
        cells = [cell(rows, labels, groups) for groups in sequences.values()]
        row(title, *cells, cell(rows, labels, events, MinMaxScaler))

    counts = 3000, 6000, 12_000, 24_000
    heading("Frames right, by the frames trained on", "Held out", *(f"{count:,}" for count in counts))
    for title, groups in [("A tenth of the `event`s", events), ("Frames at random", None)]:
        row(title, *(f"{frames_right(frames, labels, groups, count):.1%}" for count in counts))


def joined(data: Path) -> None:
    columns = "Frames right", "Actions that raise their event", "Other events"
    heading("Ten actions in one video, each actor left out", "Method", *columns)
    with tempfile.TemporaryDirectory() as folder:
        videos = one_video_an_actor(read_dataset(data / "weizmann/clips.csv"), Path(folder))
        clips, splits = trained_on([each for video in videos for each in video], list(map(whole, videos)))
        for recipe, _ in ON_JOINED_CLIPS:
            frames, found, others = [], [], 0
            results = evaluate_splits(clips, splits, recipe, workers=WORKERS).results
            for video, result in zip(videos, results, strict=True):
                starts = [each.start_s for each in video]
                truth = np.searchsorted(starts, (np.arange(len(result.predictions)) + 0.5) / FPS) - 1
                frames += [
                    each.label == video[i].label for each, i in zip(result.predictions, truth, strict=True)
                ]
                events = [e for e in result.events if e.phase == "end" and e.label in result.actions]
                own = [
                    any(
                        e.label == each.label and e.start < each.end_s and e.end > each.start_s
                        for e in events
                    )
                    for each in video
                ]
                found += own
                others += len(events) - sum(own)
            row(recipe.name, tally(frames), tally(found), others)


def weak(data: Path) -> None:
    clips = read_dataset(data / "weizmann/clips.csv")
    nine = {clip.label for clip in clips} - {"walk"}
    columns = "Mostly walking", "Clean", "Method", "Action clips right", "Walking frames given another action"
    heading("Training clips that are mostly walking, 3 folds of actors: without weak labels / with", *columns)
    with tempfile.TemporaryDirectory() as folder:
        padded = [after_a_walk(clip, clips, Path(folder)) for clip in clips if clip.label in nine]
        for weakly, cleanly in [
            ({"bend"}, set()),
            ({"jack"}, {"wave2"}),
            ({"bend"}, {"walk"}),
            ({"bend", "jack"}, {"wave2"}),
            (nine, {"walk"}),
            (nine, set()),
        ]:
            training = [c for c in padded if c.label in weakly] + [c for c in clips if c.label in cleanly]
            both, splits = trained_on(training, [c for c in clips if c.label in {*weakly, "walk"}], folds=3)
            names = [
                "all but walk" if labels == nine else ", ".join(sorted(labels)) or "none"
                for labels in (weakly, cleanly)
            ]
            # The papers' classifiers need a second label.
            for recipe, make in ON_JOINED_CLIPS[: 1 if len(weakly | cleanly) == 1 else None]:
                bare = with_bare_classifier(both, splits, recipe, make)[0]
                cards = bare, evaluate_splits(both, splits, recipe, workers=WORKERS)
                row(*names, recipe.name, *map(" / ".join, zip(*map(action_and_walk, cards), strict=True)))


def action_and_walk(card: Scorecard) -> tuple[str, str]:
    actions = tally(result.correct for result in card.results if result.clip.label != "walk")
    walks = [result for result in card.results if result.clip.label == "walk"]
    wrong = tally(
        each.label in result.actions - {"walk"}
        for result in walks
        for each in result.predictions
        if each.label
    )
    return f"{actions.right} of {actions.total}", f"{wrong.share:.0%}"


def main() -> None:
    tables = {table.__name__: table for table in (weizmann, parts, querying, ixmas, readings, joined, weak)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of video sets that docs/accuracy.md describes")
    parser.add_argument("--only", nargs="+", choices=tables, default=list(tables), help="the tables to print")
    arguments = parser.parse_args()
    for name in arguments.only:
        tables[name](arguments.data)


if __name__ == "__main__":
    main()
