"""Finds the windows that do not show their clip's label, such as the walk before a fall.

A clip's label promises only that some of the clip shows the action. The action is the part that
resembles other clips of that label and no others; the filler is as common under another label. So
through a weak clip, its label's share lies on a low plateau and then rises to a peak. Filler that no
other label shows is known by being ordinary.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import median_filter
from scipy.special import logit

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import numbered
from harec_export.classifiers.everyday import CLEAR_LIFT, NOTABLE, idling, profile
from harec_export.classifiers.label_shares import Numbers, label_shares, some_columns
from harec_export.classifiers.lda import LinearDiscriminant
from harec_export.classifiers.sampling import ranks_within

Flags = NDArray[np.bool_]

_FEWEST_CLIPS = 3
_PLATEAU_QUANTILE = 0.4
# These are in log-odds of the share.
_HIGHEST_PLATEAU = 1.0  # above it, no other label has much of a claim
_CLEAR_LIFT = 2.5
_LIKELY_LIFT = 1.15
_LIFT_OVER_CONTAINED = 3.5
_ACTION_LIFT = 1.0
# A label contains another if it has this much of the other's share on the other's own windows.
_CONTAINING_SHARE = 0.75
# How far filler's shares may lie from the plateau's, as a part of the rise from plateau to peak.
_FILLER_SPREAD = 0.3
# The part of a clip with the highest shares, which is never taken as an example of filler.
_DOUBTFUL_PART = 0.35
_RECOVERY_ROUNDS = 3


class _Label:
    """One label's rows, and each of its clips' trough, plateau and peak."""

    def __init__(self, code: int, rows: Numbers, shares: NDArray[Any], clips: Numbers) -> None:
        self.code, self.rows, self.shares = code, rows, shares
        self.smoothed = own = shares[:, code].copy()
        self.best_of_clip = np.zeros(len(rows), bool)
        profiles = []
        for clip in _rows_by_number(numbered(clips, clips)):
            own[clip] = median_filter(own[clip], 3)
            profiles.append(np.quantile(own[clip], [0, _PLATEAU_QUANTILE, 1]))
            self.best_of_clip[clip] = own[clip] == own[clip].max()
        troughs, plateaus, self.peaks = _log_odds(profiles).T
        self.plateau = float(np.median(plateaus))
        self.rise = float(np.diff(np.median(profiles, axis=0))[1])
        # Noise, or an action that becomes clear gradually, makes a peak too, but also a trough.
        self.lifts = (self.peaks - plateaus - (plateaus - troughs) / 2) * (self.plateau <= _HIGHEST_PLATEAU)
        # Every label's share on a typical window, and on one from the plateau.
        self.usual_shares = np.median(shares, axis=0)
        self.plateau_shares = np.median(shares[own <= np.quantile(own, _PLATEAU_QUANTILE)], axis=0)
        self.claimants = self.plateau_shares >= self.plateau_shares[code] / 2

    def action(self, plateau: float) -> Flags:
        # Smoothing would erase an action that only one window shows, so a strong one counts unsmoothed.
        sustained = _log_odds(self.smoothed) > plateau + _ACTION_LIFT
        strong = _log_odds(self.shares[:, self.code]) > plateau + 2 * _ACTION_LIFT
        return np.asarray(self.best_of_clip | sustained | strong)

    def filler(self) -> Flags:
        spread = np.abs(self.shares - self.plateau_shares).sum(axis=1) / 2
        return np.asarray(spread < _FILLER_SPREAD * self.rise)


def resolve_weak_labels(
    X: NDArray[np.float32],
    y: NDArray[Any],
    *,
    bags: ArrayLike,
    groups: ArrayLike,
    seed: int,
    notability: NDArray[np.float64] | None = None,
) -> tuple[Numbers, NDArray[Any]]:
    """The rows to train on, and their labels. A clip's rows are in order of time.

    Only labels whose clips hold filler are touched. It is left out where another label stands for it,
    and otherwise becomes "unknown". What is neither clearly action nor clearly filler is left out.
    `notability` tells how far each row is from ordinary life, from 0 to 1, if that is known.
    """
    names, codes = np.unique(y, return_inverse=True)
    clips = numbered(numbered(bags, codes) * len(names) + codes, codes)
    rng = np.random.default_rng(seed)
    keep, unknown, strength = np.ones(len(y), bool), np.zeros(len(y), bool), np.zeros(len(y))
    if len(names) > 1:
        shares = label_shares(X, codes, clips, numbered(groups, clips), rng)
        keep, unknown = _by_other_labels(shares, names, codes, clips)
        strength[:] = shares[np.arange(len(y)), codes]
    ordinary = np.zeros(len(y), bool)
    if notability is not None:
        whole = [rows for rows in _rows_by_number(codes) if y[rows[0]] != UNKNOWN and keep[rows].all()]
        for rows, action, filler in _by_everyday_life(notability, whole, clips):
            keep[rows], unknown[rows], strength[rows] = action, filler, notability[rows]
            ordinary[rows] = ~action
    if not keep.all():
        doubtful = ranks_within(clips, -strength) < _DOUBTFUL_PART * np.bincount(clips)[clips]
        recovered = _with_recovered(X[:, some_columns(X, rng)], codes, keep, doubtful)
        # The first windows of filler are unlike the rest too, so being unlike it is not enough.
        keep = recovered & (~ordinary | _adjoining(recovered, keep, clips))
    rows = np.flatnonzero(keep | unknown)
    return rows, np.where(keep, y, UNKNOWN)[rows]


def _by_everyday_life(
    notability: NDArray[np.float64], labels: list[Numbers], clips: Numbers
) -> Iterator[tuple[Numbers, Flags, Flags]]:
    """For clips of these labels' rows that hold filler: the rows, the action, and what is unknown."""
    weak: list[Numbers] = []
    clean: list[Numbers] = []
    plainest_clean = np.inf
    for rows in labels:
        own = [rows[each] for each in _rows_by_number(numbered(clips[rows], rows))]
        if _in_most_clips(np.array([profile(notability[each]).lift for each in own])) >= CLEAR_LIFT:
            weak += own
        else:
            clean += own
            plainest_clean = min(plainest_clean, float(np.median(notability[rows])))
    for rows in weak:
        # The filler may be what a clean label teaches, or the action itself in a clip with no clear peak.
        lift, filler, action = profile(notability[rows])
        clear, unclaimed = lift >= CLEAR_LIFT, notability[rows] < plainest_clean - CLEAR_LIFT / 2
        yield rows, action & clear, filler & clear & unclaimed
    # Even a clean clip's lead-in is worth having: no other counter-example is from the user's own room.
    for rows in clean if plainest_clean >= NOTABLE else ():
        idle = idling(notability[rows])
        yield rows, ~idle, idle


def _by_other_labels(
    shares: NDArray[Any], names: NDArray[Any], codes: Numbers, clips: Numbers
) -> tuple[Flags, Flags]:
    """The rows that show their label, and those that are filler for which no label stands."""
    labels = [
        _Label(code, rows, shares[rows], clips[rows]) for code, rows in enumerate(_rows_by_number(codes))
    ]
    actions = [label for label in labels if names[label.code] != UNKNOWN]
    weak = np.isin(np.arange(len(names)), _mostly_filler(actions))

    keep, unknown = np.ones(len(codes), bool), np.zeros(len(codes), bool)
    for label in actions:
        if weak[label.code]:
            keep[label.rows] = label.action(label.plateau)
            if not (label.claimants & ~weak).any():
                unknown[label.rows] = label.filler()
        elif (plateau := _plateau_of_contained(label, labels)) is not None:
            keep[label.rows] = label.action(plateau)
    return keep, unknown


def _with_recovered(X: NDArray[np.float32], codes: Numbers, sure: Flags, doubtful: Flags) -> Flags:
    """Nearest neighbours find only an action's plainest windows. A classifier taught by those finds more."""
    filler = codes.max() + 1
    thinned = np.unique(codes[~sure])
    keep = sure
    for _ in range(_RECOVERY_ROUNDS):
        used = keep | ~doubtful
        if keep[used].all():
            break
        judge = LinearDiscriminant().fit(X[used], np.where(keep, codes, filler)[used])
        keep = sure | np.isin(judge.predict(X), thinned)
    return keep


def _adjoining(chosen: Flags, sure: Flags, clips: Numbers) -> Flags:
    """The rows of each unbroken stretch of chosen rows that holds a sure one."""
    stretches = np.cumsum(np.r_[False, (np.diff(clips) != 0) | (chosen[1:] != chosen[:-1])])
    return np.isin(stretches, stretches[sure])


def _mostly_filler(labels: list[_Label]) -> list[int]:
    clear = [label for label in labels if _in_most_clips(label.lifts) >= _CLEAR_LIFT]
    # A weak label that alone kept the filler would become the filler's name. So those that share a clear
    # label's filler need less proof, and the less the more labels share it.
    return [
        label.code
        for label in labels
        if np.median(label.lifts) * sum(each.claimants[label.code] for each in clear) ** 0.5 >= _LIKELY_LIFT
    ]


def _plateau_of_contained(label: _Label, labels: list[_Label]) -> float | None:
    """If the label's clips show all that another's do and more, its level on that part, however short."""
    for other in labels:
        share = other.usual_shares[label.code]
        if other is not label and share >= _CONTAINING_SHARE * other.usual_shares[other.code]:
            plateau = float(_log_odds(share))
            enough_clips = min(len(label.peaks), len(other.peaks)) > _FEWEST_CLIPS
            if enough_clips and _in_most_clips(label.peaks - plateau) >= _LIFT_OVER_CONTAINED:
                return plateau
    return None


def _in_most_clips(values: NDArray[Any]) -> float:
    """One standard error below the median: the fewer the clips, the more of them must agree."""
    if len(values) < _FEWEST_CLIPS:
        return -np.inf
    return float(np.quantile(values, (1 - len(values) ** -0.5) / 2))


def _log_odds(shares: ArrayLike) -> NDArray[Any]:
    return np.asarray(logit(np.clip(shares, 1e-3, 1 - 1e-3)))


def _rows_by_number(numbers: Numbers) -> list[Numbers]:
    return np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
