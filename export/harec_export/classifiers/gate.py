"""Decides, from held-out windows, how unfamiliar a window must be to count as "unknown"."""

from typing import NamedTuple

import numpy as np

from harec_export.classifiers.ridge import Codes, Rows

_USUAL_DISTANCE = 0.8  # stands in when each action has a single clip, so that nothing can be held out

_SCORE_GAIN = 15.0
_DISTANCE_GAIN = 10.5
_REJECTED_SHARE = 0.025  # of held-out clips
_HIGHEST_SCORE_NEEDED = 0.4  # at the usual distance: easy actions need no tighter gate

_LONE_DISTANCE_GAIN = 30.0
_LONE_BEST_PART = 0.3  # of a clip: enough for an event
_LONE_LEAST_SPREAD = 0.08  # of the mean distance


class HeldOut(NamedTuple):
    """For each window: its class scores, squared distance from the nearest centre, class and clip."""

    scores: Rows
    distances: Rows
    codes: Codes
    clips: Codes

    def by_clip(self) -> list[Codes]:
        order = np.argsort(self.clips, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.clips[order])) + 1)


def gate_for_several(held: HeldOut) -> tuple[float, float, float]:
    """The log-odds of "known", as a gain on the best score, a gain on the distance, and an offset."""
    usual = float(np.median(held.distances)) if len(held.codes) else _USUAL_DISTANCE
    threshold = _SCORE_GAIN * _HIGHEST_SCORE_NEEDED - _DISTANCE_GAIN * usual
    if not len(held.codes):
        return _SCORE_GAIN, -_DISTANCE_GAIN, 0.1 * _SCORE_GAIN - threshold
    familiarity = _SCORE_GAIN * held.scores.max(axis=1) - _DISTANCE_GAIN * held.distances
    clips = held.by_clip()
    right = [rows for rows in clips if held.scores[rows].sum(axis=0).argmax() == held.codes[rows[0]]]
    typical = [np.median(familiarity[rows]) for rows in right or clips]
    # The lowest of a few clips is not yet the lowest that people will give.
    lowest = float(np.quantile(typical, _REJECTED_SHARE)) - 0.3 * _SCORE_GAIN / len(typical)
    return _SCORE_GAIN, -_DISTANCE_GAIN, -min(threshold, lowest)


def gate_for_one(held: HeldOut) -> tuple[float, float, float]:
    """The same for a lone action. Its score has no rival and says nothing, so the distance decides."""
    farthest = _USUAL_DISTANCE
    if len(held.codes):
        best = np.array([np.quantile(held.distances[rows], _LONE_BEST_PART) for rows in held.by_clip()])
        spread = max(best.std(), _LONE_LEAST_SPREAD * best.mean())
        farthest = float(best.mean() + spread * (1 + 2 / len(best)))
    return 0.0, -_LONE_DISTANCE_GAIN, _LONE_DISTANCE_GAIN * farthest
