"""From a data set to a checkpoint, with an estimate of how well it will do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from harec_edge.errors import DataError
from harec_edge.results import UNKNOWN
from harec_export.builtin.extension import builtin_info
from harec_export.data.dataset import Clip, Data, name_some, read_dataset
from harec_export.data.splits import Split, independent_column, make_splits
from harec_export.evaluation.protocols import score_splits
from harec_export.evaluation.scorecard import Scorecard
from harec_export.extraction.corpus import Corpus
from harec_export.extraction.variations import AS_FILMED
from harec_export.training.checkpoint import Checkpoint
from harec_export.training.recipe import Recipe
from harec_export.training.subjects import load_for_training
from harec_export.workers import Workers

_ESTIMATE_FOLDS = 3  # together they cost about twice the final fit
_EXAMPLES = 200


@dataclass(frozen=True)
class Training:
    """A trained classifier, and the clips that it came from."""

    checkpoint: Checkpoint
    corpus: Corpus
    recipe: Recipe

    @property
    def nobody_seen(self) -> list[Clip]:
        """The clips of an action, or the corrections, that gave nothing to learn from."""
        traced = zip(self.corpus.clips, self.corpus.traces[AS_FILMED], strict=True)
        corrections = [clip for clip, trace in traced if clip.label == UNKNOWN and not len(trace.features)]
        return _nobody_seen(self.corpus) + (corrections if self.recipe.extend else [])

    def estimate(self, workers: Workers | None = None) -> Scorecard:
        """Cross-validates the recipe on held-out people, else on held-out videos.

        Raises `DataError` if the clips allow no honest estimate.
        """
        clips, workers = self.corpus.clips, workers or Workers()
        column = independent_column(clips)
        splits = [
            _testable(clips, split, self.recipe) for split in make_splits(clips, [column], _ESTIMATE_FOLDS)
        ]
        splits = [split for split in splits if split.test]
        if not splits:
            raise DataError(f"no action is shown by more than one {column}")
        card = score_splits(self.corpus, splits, self.recipe, workers)
        return replace(card, protocol={"by": [column], **card.protocol})


def train(data: Data, recipe: Recipe | None = None, *, workers: Workers | None = None) -> Training:
    """Extracts features and fits the recipe on every clip."""
    recipe = recipe or Recipe()
    clips = recipe.prepared(read_dataset(data))
    recipe, corpus = load_for_training(clips, recipe, recipe.variations(clips), workers or Workers())
    _check_every_action_seen(corpus)
    estimator, info = recipe.fit(corpus, range(len(clips)))
    seen = [trace for trace in corpus.traces[AS_FILMED] if len(trace.features)]
    spread = seen[:: -(-len(seen) // _EXAMPLES)]
    each = _EXAMPLES // len(spread)
    examples = np.concatenate([trace.features[:: -(-len(trace.features) // each)] for trace in spread])
    return Training(Checkpoint(estimator, info, examples), corpus, recipe)


def _nobody_seen(corpus: Corpus) -> list[Clip]:
    traced = zip(corpus.clips, corpus.traces[AS_FILMED], strict=True)
    return [clip for clip, trace in traced if clip.label != UNKNOWN and not len(trace.prominent_windows())]


def _check_every_action_seen(corpus: Corpus) -> None:
    empty = set(_nobody_seen(corpus))
    lost = {clip.label for clip in empty} - {clip.label for clip in corpus.clips if clip not in empty}
    if lost:
        raise DataError(
            f"nobody was seen in any clip of {name_some(map(repr, sorted(lost)))} "
            f"({name_some(clip.name for clip in corpus.clips if clip.label in lost)}): "
            "the person must move, for a second or more; for clips cut to the person, use --cropped"
        )


def _testable(clips: Sequence[Clip], split: Split, recipe: Recipe) -> Split:
    """Leaves out the test clips whose action has no other clip: they say nothing of the final model."""
    taught = {clips[index].label for index in split.train}
    if recipe.extend:
        taught.update(builtin_info().labels)
    if taught == {UNKNOWN}:
        return replace(split, test=[])
    return replace(split, test=[index for index in split.test if clips[index].label in {*taught, UNKNOWN}])
