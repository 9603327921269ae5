"""A data set's clips with their traces, from the cache or extracted in parallel."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import DataError
from harec_edge.results import UNKNOWN
from harec_edge.settings import FeatureSettings
from harec_export.cache import TraceCache, trace_key
from harec_export.dataset import Clip, name_some
from harec_export.extraction import trace_clip, why_unreadable
from harec_export.splits import column_values, independent_column
from harec_export.trace import Trace
from harec_export.variations import AS_FILMED, Variation
from harec_export.workers import Workers

_log = logging.getLogger(__name__)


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
        parts = []
        for bag, (index, clip) in enumerate(zip(chosen, clips, strict=True)):
            for variation in variations:
                trace = self.traces[variation][index]
                rows = trace.prominent_windows()
                whole = clip.label == UNKNOWN or len(rows) == len(trace.features)
                parts.append((bag, trace.features if whole else trace.features[rows]))
        bags = np.repeat([bag for bag, _ in parts], [len(features) for _, features in parts])
        groups = np.unique(column_values(clips, independent_column(clips)), return_inverse=True)[1]
        labels = np.array([clip.label for clip in clips])
        return Windows(np.concatenate([features for _, features in parts]), labels[bags], bags, groups[bags])


def load_corpus(
    clips: Sequence[Clip], settings: FeatureSettings, variations: Sequence[Variation], workers: Workers
) -> Corpus:
    """Traces every clip in every variation. Unreadable clips are named before any is extracted."""
    cache = TraceCache(workers.cache)
    keys = [{variation: trace_key(clip, settings, variation) for variation in variations} for clip in clips]
    found: dict[str, Trace | None] = {}
    pending: list[tuple[Clip, dict[Variation, str]]] = []
    for clip, own in zip(clips, keys, strict=True):
        unseen = {variation: key for variation, key in own.items() if key not in found}
        found |= {key: cache.get(key) for key in unseen.values()}
        if missing := {variation: key for variation, key in unseen.items() if found[key] is None}:
            pending.append((clip, missing))

    _check_readable([clip for clip, _ in pending], settings.masks, workers)
    traces = {key: trace for key, trace in found.items() if trace is not None}
    calls = [(clip, settings, list(missing)) for clip, missing in pending]
    for traced, (_, missing) in zip(workers.map(trace_clip, calls, "extracting"), pending, strict=True):
        for key, trace in zip(missing.values(), traced, strict=True):
            traces[key] = trace
            cache.put(key, trace)
    cache.prune()

    for warning in sorted({str(warning) for trace in traces.values() for warning in trace.warnings}):
        _log.warning("%s", warning)
    by_variation = {variation: [traces[own[variation]] for own in keys] for variation in variations}
    return Corpus(clips, by_variation, len(pending))


def _check_readable(clips: Sequence[Clip], masks: bool, workers: Workers) -> None:
    # A video's last stretch speaks for the others, and reaching each may mean decoding all before it.
    latest: dict[tuple[Path, Path | None], Clip] = {
        (clip.path, clip.mask): clip for clip in sorted(clips, key=lambda clip: clip.start_s or 0)
    }
    calls = [(clip, masks) for clip in latest.values()]
    reasons = [reason for reason in workers.map(why_unreadable, calls, "checking") if reason]
    if reasons:
        count = f"{len(reasons)} clips cannot be used: " if len(reasons) > 1 else ""
        raise DataError(count + name_some(reasons))
