"""A data set's clips with their traces, from the cache or extracted in parallel."""

import io
import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import DataError, HarecError
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import builtin_body
from harec_edge.results import UNKNOWN
from harec_export.data.dataset import Clip, name_some
from harec_export.data.splits import column_values, independent_column
from harec_export.extraction.cache import TraceCache, trace_key, write_entries
from harec_export.extraction.trace import Trace
from harec_export.extraction.tracing import trace_clip, why_unreadable
from harec_export.extraction.variations import AS_FILMED, Variation
from harec_export.workers import Workers

_log = logging.getLogger(__name__)

MAX_WINDOWS = 45_000  # for one fit, and at most one more for each clip
_ROWS_A_READ = 2000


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
        labels = np.array([clip.label for clip in clips])
        shown = [[self.traces[variation][index] for variation in variations] for index in chosen]
        taught = [[_taught_rows(clip, each) for each in own] for clip, own in zip(clips, shown, strict=True)]
        counts = _quotas(np.array([sum(map(len, own)) for own in taught]), labels)
        bags = np.repeat(np.arange(len(clips)), counts)
        features = np.empty((len(bags), shown[0][0].features.shape[1]), np.float32)
        rng, filled = np.random.default_rng(0), 0
        for traces, own, count in zip(shown, taught, counts, strict=True):
            for trace, rows in zip(traces, _thinned(own, count, rng), strict=True):
                for first in range(0, len(rows), _ROWS_A_READ):  # in place: this is a run's largest array
                    part = trace.features[rows[first : first + _ROWS_A_READ]]
                    features[filled : filled + len(part)] = part
                    filled += len(part)
        groups = np.unique(column_values(clips, independent_column(clips)), return_inverse=True)[1]
        return Windows(features, labels[bags], bags, groups[bags])

    @property
    def fit_bytes(self) -> int:
        """The most that `windows` can return."""
        every = [trace.features for traces in self.traces.values() for trace in traces]
        return 4 * every[0].shape[1] * min(sum(map(len, every)), MAX_WINDOWS)


def _taught_rows(clip: Clip, trace: Trace) -> NDArray[np.intp]:
    return np.arange(len(trace.features)) if clip.label == UNKNOWN else trace.prominent_windows()


def _quotas(counts: NDArray[np.int64], labels: NDArray[np.str_]) -> NDArray[np.int64]:
    """How many of each clip's windows to take. Hours of one label must not crowd out seconds of another."""
    codes = np.unique(labels, return_inverse=True)[1]
    quotas = np.zeros_like(counts)
    for code, budget in enumerate(_levelled(np.bincount(codes, counts).astype(np.int64), MAX_WINDOWS)):
        quotas[codes == code] = np.ceil(_levelled(counts[codes == code], budget))
    return quotas


def _levelled(counts: NDArray[np.int64], budget: float) -> NDArray[np.float64]:
    """The counts, with the largest cut down to one level so that they sum to at most `budget`."""
    rising = np.sort(counts)
    levels = (budget - (rising.cumsum() - rising)) / np.arange(len(rising), 0, -1)
    return np.asarray(np.minimum(counts, next(iter(levels[levels < rising]), math.inf)))


def _thinned(
    parts: Sequence[NDArray[np.intp]], count: int, rng: np.random.Generator
) -> Iterator[NDArray[np.intp]]:
    """`count` of all these rows, evenly spaced from a random start so that no moment is favoured."""
    total, first = sum(map(len, parts)), 0
    places = (np.arange(count) * total + rng.integers(max(total, 1))) // max(count, 1)
    for rows in parts:
        yield rows[places[(first <= places) & (places < first + len(rows))] - first]
        first += len(rows)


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
    cache, body = TraceCache.at(workers.cache), body or builtin_body()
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
    refusals = set()
    for refused, (clip, missing) in zip(
        _extract(pending, settings, body, cache, workers), pending, strict=True
    ):
        refusals.update(refused)
        for key in missing.values():
            if (trace := cache.get(key)) is None:
                raise HarecError(f"the features of {clip.name} were deleted or damaged as soon as written")
            traces[key] = trace
    for refusal in sorted(refusals):
        _log.warning("cannot write the feature cache in %s", refusal)
    cache.prune()
    if pending and sum(len(trace.features) for trace in traces.values()) > MAX_WINDOWS:
        workers.release()  # for the largest fit, which follows; small sets gain more by reusing them

    for warning in sorted({str(warning) for trace in traces.values() for warning in trace.warnings}):
        _log.warning("%s", warning)
    by_variation = {variation: [traces[own[variation]] for own in keys] for variation in variations}
    return Corpus(clips, by_variation, len(pending))


def _extract(
    pending: Sequence[tuple[Clip, Mapping[Variation, str]]],
    settings: FeatureSettings,
    body: BodyNetwork,
    cache: TraceCache,
    workers: Workers,
) -> Iterator[list[str]]:
    """Writes each clip's entries, and yields what `write_entries` returns."""
    if not pending:
        return
    folders = cache.folders()
    if workers.scheduler is None:
        local = [(folders, keys, partial(trace_clip, clip, settings, body)) for clip, keys in pending]
        yield from workers.map(write_entries, local, "extracting")
        return
    calls = [(clip, settings, body, list(keys)) for clip, keys in pending]
    for entries, (_, keys) in zip(workers.map(_trace_far_away, calls, "extracting"), pending, strict=True):
        yield write_entries(folders, keys, partial(_copy, entries))


def _trace_far_away(
    clip: Clip, settings: FeatureSettings, body: BodyNetwork, variations: Sequence[Variation]
) -> dict[Variation, bytes]:
    """A cluster's workers cannot write to the cache, so they send its entries."""
    files = {variation: io.BytesIO() for variation in variations}
    trace_clip(clip, settings, body, files)
    return {variation: file.getvalue() for variation, file in files.items()}


def _copy(entries: Mapping[Variation, bytes], files: Mapping[Variation, IO[bytes]]) -> None:
    for variation, entry in entries.items():
        files[variation].write(entry)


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
