"""A data set's clips with their traces, from the cache or extracted in parallel."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import DataError
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import builtin_body
from harec_edge.results import UNKNOWN
from harec_export.data.dataset import Clip, name_some
from harec_export.data.splits import column_values, independent_column
from harec_export.extraction.cache import TraceCache, trace_key
from harec_export.extraction.trace import Trace
from harec_export.extraction.tracing import trace_clip, why_unreadable
from harec_export.extraction.variations import AS_FILMED, Variation
from harec_export.workers import Workers

_log = logging.getLogger(__name__)

MAX_WINDOWS = 45_000  # for one fit, and at most one more for each trace


class Windows(NamedTuple):
    """Training rows. `bags` numbers each row's clip; `groups` its person, or else its video."""

    features: NDArray[np.float32]
    labels: NDArray[np.str_]
    bags: NDArray[np.int64]
    groups: NDArray[np.int64]


@dataclass(frozen=True)
class Corpus:
    """`traces[variation][i]` belongs to `clips[i]`. `extracted` counts the clips that were not cached."""

    clips: Sequence[Clip]
    traces: Mapping[Variation, Sequence[Trace]]
    extracted: int

    def windows(self, chosen: Sequence[int], variations: Sequence[Variation] = (AS_FILMED,)) -> Windows:
        """The windows of the chosen clips. A label speaks of the most prominent person, `unknown` of all."""
        clips = [self.clips[index] for index in chosen]
        parts = [
            (
                bag,
                trace,
                np.arange(len(trace.features)) if clip.label == UNKNOWN else trace.prominent_windows(),
            )
            for bag, (index, clip) in enumerate(zip(chosen, clips, strict=True))
            for trace in (self.traces[variation][index] for variation in variations)
        ]
        if (total := sum(len(rows) for *_, rows in parts)) > MAX_WINDOWS:
            rng = np.random.default_rng(0)
            parts = [(bag, trace, _thinned(rows, MAX_WINDOWS / total, rng)) for bag, trace, rows in parts]
        bags = np.repeat([bag for bag, *_ in parts], [len(rows) for *_, rows in parts])
        features = np.empty((len(bags), parts[0][1].features.shape[1]), np.float32)
        filled = 0
        for _, trace, rows in parts:  # in place, because this is the largest array of a run
            features[filled : filled + len(rows)] = trace.features[rows]
            filled += len(rows)
        groups = np.unique(column_values(clips, independent_column(clips)), return_inverse=True)[1]
        labels = np.array([clip.label for clip in clips])
        return Windows(features, labels[bags], bags, groups[bags])


def _thinned(rows: NDArray[np.intp], share: float, rng: np.random.Generator) -> NDArray[np.intp]:
    """Evenly spaced, from a random start so that no moment of an action is favoured."""
    count = math.ceil(len(rows) * share)
    return rows[(np.arange(count) * len(rows) + rng.integers(max(len(rows), 1))) // max(count, 1)]


def load_corpus(
    clips: Sequence[Clip],
    settings: FeatureSettings,
    variations: Sequence[Variation],
    workers: Workers,
    body: BodyNetwork | None = None,
) -> Corpus:
    """Traces every clip in every variation. Unreadable clips are named before any is extracted.

    `body` is the built-in model's unless given.
    """
    cache, body = TraceCache(workers.cache), body or builtin_body()
    keys = [
        {variation: trace_key(clip, settings, body, variation) for variation in variations} for clip in clips
    ]
    found: dict[str, Trace | None] = {}
    pending: list[tuple[Clip, dict[Variation, str]]] = []
    for clip, own in zip(clips, keys, strict=True):
        unseen = {variation: key for variation, key in own.items() if key not in found}
        found |= {key: cache.get(key) for key in unseen.values()}
        if missing := {variation: key for variation, key in unseen.items() if found[key] is None}:
            pending.append((clip, missing))

    check_readable([clip for clip, _ in pending], settings.masks, workers)
    traces = {key: trace for key, trace in found.items() if trace is not None}
    calls = [(clip, settings, body, list(missing)) for clip, missing in pending]
    for traced, (_, missing) in zip(workers.map(trace_clip, calls, "extracting"), pending, strict=True):
        for key, trace in zip(missing.values(), traced, strict=True):
            traces[key] = trace
            cache.put(key, trace)
    cache.prune()

    for warning in sorted({str(warning) for trace in traces.values() for warning in trace.warnings}):
        _log.warning("%s", warning)
    by_variation = {variation: [traces[own[variation]] for own in keys] for variation in variations}
    return Corpus(clips, by_variation, len(pending))


def check_readable(clips: Sequence[Clip], masks: bool, workers: Workers) -> None:
    """Raises one error that names the clips which cannot be opened."""
    # A video's last stretch speaks for the others, and reaching each may mean decoding all before it.
    latest: dict[tuple[Path, Path | None], Clip] = {
        (clip.path, clip.mask): clip for clip in sorted(clips, key=lambda clip: clip.start_s or 0)
    }
    calls = [(clip, masks) for clip in latest.values()]
    reasons = [reason for reason in workers.map(why_unreadable, calls, "checking") if reason]
    if reasons:
        count = f"{len(reasons)} clips cannot be used: " if len(reasons) > 1 else ""
        raise DataError(count + name_some(reasons))
