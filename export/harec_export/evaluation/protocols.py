"""Scores a model on a data set, or a recipe on clips that it was not trained on."""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from harec_edge.errors import DataError
from harec_edge.models.loading import Model
from harec_export.data.dataset import Clip, Data, read_dataset, respelled
from harec_export.data.splits import Split, make_splits
from harec_export.evaluation.continuous import selection
from harec_export.evaluation.continuous.judging import judge_video
from harec_export.evaluation.continuous.scorecard import EventScorecard
from harec_export.evaluation.fusion import check_fusable
from harec_export.evaluation.scorecard import Scorecard
from harec_export.evaluation.scoring import ClipResult, score_clip
from harec_export.extraction.corpus import Corpus, check_readable, load_corpus
from harec_export.extraction.variations import AS_FILMED
from harec_export.onnx_export.thresholds import with_thresholds
from harec_export.training.recipe import Recipe
from harec_export.training.subjects import load_for_training
from harec_export.workers import Workers

_log = logging.getLogger(__name__)

# Fits that run side by side on one machine. Each needs a few times the size of its windows.
_MOST_FITS = 4
_MOST_WINDOW_BYTES = 300 << 20


def evaluate_model(
    data: Data,
    model: str | os.PathLike[str] = "builtin",
    *,
    masks: bool = False,
    cropped: bool = False,
    fuse: str | None = None,
    thresholds: Mapping[str, float] | None = None,
    workers: Workers | None = None,
) -> Scorecard:
    """Scores an ONNX model. One that was trained on crops always takes the frame as a crop."""
    loaded = Model(model)
    info = with_thresholds(loaded.info, thresholds)
    clips = respelled(read_dataset(data), info.labels)
    if fuse:
        check_fusable(clips, fuse)
    settings = replace(info.settings, masks=masks, cropped=cropped or info.settings.cropped)
    corpus = load_corpus(clips, settings, [AS_FILMED], workers or Workers(), loaded.body)
    results = [
        score_clip(clip, trace, info, loaded.probabilities)
        for clip, trace in zip(clips, corpus.traces[AS_FILMED], strict=True)
    ]
    protocol = {"model": str(model), "method": info.method, "masks": masks, "cropped": settings.cropped}
    return Scorecard(results, protocol, fuse)


def evaluate_events(
    data: Data,
    model: str | os.PathLike[str] = "builtin",
    *,
    labels: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    thresholds: Mapping[str, float] | None = None,
    colour: bool = False,
    workers: Workers | None = None,
) -> EventScorecard:
    """Plays each video once, whole, as `harec run` would, and scores its events against the list's rows.

    `labels` are the actions that the list marks wherever they occur; `by` names columns to break down by.
    """
    info, workers = Model(model).info, workers or Workers()
    clips = respelled(read_dataset(data, continuous=True), info.labels)
    in_force = selection.thresholds_in_force(info, thresholds)
    scored = selection.scored_labels(clips, info, in_force, labels)
    columns = selection.breakdown_columns(clips, by)
    videos = selection.rows_by_video(clips)
    check_readable([Clip(rows[0].path, rows[0].label) for rows in videos], False, workers)
    located = "builtin" if model == "builtin" else Path(model).absolute()  # workers have their own folders
    calls = [(rows, located, colour, scored, in_force) for rows in videos]
    results = list(workers.map(judge_video, calls, "playing"))
    card = EventScorecard(results, scored, columns, in_force, str(model), colour)
    for warning in card.warnings:
        _log.warning("%s", warning)
    return card


def cross_validate(
    data: Data,
    by: str | Sequence[str] = "subject",
    recipe: Recipe | None = None,
    *,
    folds: int | None = None,
    fuse: str | None = None,
    workers: Workers | None = None,
) -> Scorecard:
    """Tests each clip once, on a model that saw none of its values of the columns `by`."""
    clips = read_dataset(data)
    columns = [column.strip() for column in by.split(",")] if isinstance(by, str) else list(by)
    splits = make_splits(clips, columns, folds)
    card = evaluate_splits(clips, splits, recipe, fuse=fuse, workers=workers)
    tested = [index for split in splits for index in split.test]
    in_order = [result for _, result in sorted(zip(tested, card.results, strict=True))]
    return Scorecard(in_order, {"by": columns, **card.protocol}, fuse)


def evaluate_splits(
    data: Data,
    splits: Sequence[Split],
    recipe: Recipe | None = None,
    *,
    fuse: str | None = None,
    workers: Workers | None = None,
) -> Scorecard:
    """Trains and tests on each of the caller's own splits. Results come split by split."""
    recipe, workers = recipe or Recipe(), workers or Workers()
    clips = recipe.prepared(read_dataset(data))
    if fuse:
        check_fusable(clips, fuse)
    training_sets = ([clips[index] for index in split.train] for split in splits)
    variations = dict.fromkeys(each for chosen in training_sets for each in recipe.variations(chosen))
    recipe, corpus = load_for_training(clips, recipe, list(variations), workers)
    return replace(score_splits(corpus, splits, recipe, workers), fuse=fuse)


def score_splits(corpus: Corpus, splits: Sequence[Split], recipe: Recipe, workers: Workers) -> Scorecard:
    """The same, on traces that are already loaded."""
    calls = [(corpus, split, recipe) for split in splits]
    at_once = min(max(_MOST_WINDOW_BYTES // max(corpus.fit_bytes, 1), 1), _MOST_FITS)
    scored = workers.map(_score_split, calls, "testing", shared=corpus, at_once=at_once)
    results = [result for own in scored for result in own]
    protocol = {
        "folds": len(splits),
        "method": recipe.name,
        "masks": recipe.masks,
        "cropped": recipe.cropped,
        "mirror": recipe.mirror,
        "augment": recipe.augment,
        "seed": recipe.seed,
    }
    return Scorecard(results, protocol)


def _score_split(corpus: Corpus, split: Split, recipe: Recipe) -> list[ClipResult]:
    try:
        estimator, info = recipe.fit(corpus, split.train)
    except DataError as error:
        raise DataError(f"with {split.name} held out, {error}") from error
    traces = corpus.traces[AS_FILMED]
    return [
        score_clip(corpus.clips[index], traces[index], info, estimator.predict_proba, split.name)
        for index in split.test
    ]
