"""Whether the body network takes what the taught clips show for people, as it does not animals."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from harec_edge.results import UNKNOWN
from harec_export.counter_examples import supply
from harec_export.data.dataset import Clip, name_some
from harec_export.extraction.corpus import Corpus, load_corpus
from harec_export.extraction.trace import Trace
from harec_export.extraction.variations import AS_FILMED, Variation
from harec_export.training.recipe import Recipe
from harec_export.workers import Workers

_log = logging.getLogger(__name__)

_ACCEPTED = 0.4  # of the frames in which something is followed; with a person in fewer, a clip is rejected
_BEARABLE = 0.15  # of one action's clips, which may be rejected


def load_for_training(
    clips: Sequence[Clip], recipe: Recipe, variations: Sequence[Variation], workers: Workers
) -> tuple[Recipe, Corpus]:
    """The clips' traces, and the recipe: changed to follow whatever moves if the network rejects them."""
    corpus = load_corpus(clips, recipe.settings, variations, workers)
    if recipe.uses_counter_examples:
        supply.fetch(recipe.settings, workers)  # here, where the caller's cores and cache are known
    if not recipe.settings.people_only or recipe.masks or recipe.cropped:
        return recipe, corpus
    lenient = replace(recipe, people_only=False)
    rejected = _rejected(corpus, lenient, workers)
    counts = Counter(clip.label for clip in clips)
    if all(count <= _BEARABLE * counts[label] for label, count in Counter(c.label for c in rejected).items()):
        return recipe, corpus
    _log.warning(
        "what moves in %s does not look like a person, so this model will follow whatever moves",
        name_some(clip.name for clip in rejected),
    )
    return lenient, load_corpus(clips, lenient.settings, variations, workers)


def _frames_with_someone(trace: Trace) -> int:
    return len(np.unique(trace.people[:, 0]))


def _rejected(corpus: Corpus, lenient: Recipe, workers: Workers) -> list[Clip]:
    doubtful = [
        (clip, frames)
        for clip, trace in zip(corpus.clips, corpus.traces[AS_FILMED], strict=True)
        if clip.label != UNKNOWN and (frames := _frames_with_someone(trace)) < _ACCEPTED * len(trace.times)
    ]
    again = load_corpus([clip for clip, _ in doubtful], lenient.settings, [AS_FILMED], workers)
    return [
        clip
        for (clip, frames), trace in zip(doubtful, again.traces[AS_FILMED], strict=True)
        if frames < _ACCEPTED * _frames_with_someone(trace)
    ]
