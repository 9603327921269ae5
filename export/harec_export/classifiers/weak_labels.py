"""Finds the windows that do not show their clip's label, such as the walk before a fall.

A clip's label promises only that some of the clip shows the action. The action is the part that
resembles other people's clips of that label and no others; the filler is as common under another label.
Each window is compared with a sample of bounded size, so the cost is linear in the windows.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import median_filter
from scipy.special import logit, softmax
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import randomized_svd

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import numbered
from harec_export.classifiers.sampling import balanced_sample
from harec_export.classifiers.scaling import TailScaler

Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]

_REFERENCES = 2000
_COLUMNS = 512
_DIMENSIONS = 32
_BATCH = 512
_NEAREST_CLIPS = 6
# A label's density is taken to fall with this power of the squared distance to its nearest clips.
_FALL_OFF = 4
_PLATEAU_QUANTILE = 0.4
# In log-odds of the share. Above this plateau, no other label has much of a claim on it.
_HIGHEST_PLATEAU = 1.0
_CLEAR_LIFT = 2.0
_LIKELY_LIFT = 1.15
_FEWEST_CLIPS = 3
# As parts of the rise from plateau to peak.
_ACTION_HEIGHT = 0.4
_FILLER_SPREAD = 0.3


def resolve_weak_labels(
    X: NDArray[np.float32], y: NDArray[Any], *, bags: ArrayLike, groups: ArrayLike, seed: int
) -> tuple[Numbers, NDArray[Any]]:
    """The rows to train on, and their labels. A clip's rows are in order of time.

    Only labels whose clips are mostly filler are touched. The filler is left out where another label
    stands for it, and otherwise becomes "unknown".
    """
    names, codes = np.unique(y, return_inverse=True)
    if len(names) < 2:
        return np.arange(len(y)), y
    clips = numbered(numbered(bags, codes) * len(names) + codes, codes)
    shares = _label_shares(X, codes, clips, numbered(groups, clips), np.random.default_rng(seed))
    own = shares[np.arange(len(y)), codes]
    profiles = np.empty((clips.max() + 1, 3), np.float32)  # each clip's trough, plateau and peak
    for clip, rows in enumerate(_rows_by_number(clips)):
        own[rows] = median_filter(own[rows], 3)
        profiles[clip] = np.quantile(own[rows], [0, _PLATEAU_QUANTILE, 1], method="nearest")

    members = _rows_by_number(codes)
    by_label = [profiles[np.unique(clips[rows])] for rows in members]
    # [label, label]: the shares of a typical window on each label's plateau.
    plateaus = np.stack(
        [np.median(shares[rows[own[rows] <= np.median(own[rows])]], axis=0) for rows in members]
    )
    claims = plateaus >= plateaus.diagonal()[:, None] / 2
    weak = _find_weak(by_label, claims, names != UNKNOWN)
    keep, unknown = np.ones(len(y), bool), np.zeros(len(y), bool)
    for code in np.flatnonzero(weak):
        rows = members[code]
        _, plateau, peak = np.median(by_label[code], axis=0)
        # Windows that are neither clearly action nor clearly filler are left out.
        keep[rows] = (own[rows] > plateau + _ACTION_HEIGHT * (peak - plateau)) | (
            own[rows] == profiles[clips[rows], 2]
        )
        if not (claims[code] & ~weak).any():
            spread = np.abs(shares[rows] - plateaus[code]).sum(axis=1) / 2
            unknown[rows] = spread < _FILLER_SPREAD * (peak - plateau)
    rows = np.flatnonzero(keep | unknown)
    return rows, np.where(keep, y, UNKNOWN)[rows]


def _rows_by_number(numbers: Numbers) -> list[Numbers]:
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])


def _find_weak(by_label: list[NDArray[Any]], claims: Flags, actions: Flags) -> Flags:
    """The labels whose share, in most of their clips, has a low plateau and a peak well above it.

    `claims[a, b]` says that label b's clips also show what is on label a's plateau.
    """
    typical, least = np.zeros((2, len(by_label)))
    for code, profiles in enumerate(by_label):
        troughs, plateaus, peaks = logit(profiles.clip(1e-3, 1 - 1e-3)).T
        if actions[code] and np.median(plateaus) <= _HIGHEST_PLATEAU:
            # Noise, or an action that becomes clear gradually, makes a peak too, but also a trough.
            lifts = peaks - plateaus - (plateaus - troughs) / 2
            typical[code] = np.median(lifts)
            if len(lifts) >= _FEWEST_CLIPS:
                # One standard error below the median: the fewer the clips, the more of them must agree.
                least[code] = np.quantile(lifts, (1 - len(lifts) ** -0.5) / 2)
    clear = least >= _CLEAR_LIFT
    # A weak label that alone kept the filler would become the filler's name. So those that share a clear
    # label's filler need less proof, and the less the more labels share it.
    sharers = claims[clear].sum(axis=0)
    return np.asarray(clear | (typical * np.sqrt(sharers) >= _LIKELY_LIFT))


def _label_shares(
    X: NDArray[np.float32], codes: Numbers, clips: Numbers, people: Numbers, rng: np.random.Generator
) -> NDArray[np.float32]:
    """[window, label]: how much more like that label's clips the window is than the others', summing to 1."""
    references = balanced_sample(codes, clips, _REFERENCES, rng)
    references = references[np.lexsort((clips[references], codes[references]))]
    clip_starts = np.flatnonzero(np.diff(clips[references], prepend=-1))
    one_a_clip = references[clip_starts]
    label_starts = np.flatnonzero(np.diff(codes[one_a_clip])) + 1
    if any(np.ptp(actors) == 0 for actors in np.split(people[one_a_clip], label_starts)):
        people = clips  # a label that one person acted can only be compared between clips

    columns = np.sort(rng.permutation(X.shape[1])[:_COLUMNS])
    sample = X[np.ix_(references, columns)]
    scaler = TailScaler().fit(sample)
    sample = scaler.transform(sample)
    axes = randomized_svd(sample - sample.mean(axis=0), _DIMENSIONS, n_iter=1, random_state=0)[2].T
    points = sample @ axes

    shares = []
    for first in range(0, len(X), _BATCH):
        rows = slice(first, first + _BATCH)
        distances = euclidean_distances(scaler.transform(X[rows, columns]) @ axes, points, squared=True)
        to_clips = np.minimum.reduceat(distances, clip_starts, axis=1)
        to_clips[people[rows, None] == people[one_a_clip]] = np.inf
        to_labels = [_log_distance(part) for part in np.split(to_clips, label_starts, axis=1)]
        shares.append(softmax(-_FALL_OFF * np.stack(to_labels, axis=1), axis=1))
    return np.concatenate(shares)


def _log_distance(to_clips: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean over a label's nearest few clips: the nearest alone may just share the window's viewpoint."""
    nearest = np.sort(to_clips, axis=1)[:, : np.clip(to_clips.shape[1] // 2, 1, _NEAREST_CLIPS)]
    nearest = np.where(np.isinf(nearest), nearest[:, :1], nearest)
    return np.asarray(np.log(np.clip(nearest, 1e-6, 1e30)).mean(axis=1))
