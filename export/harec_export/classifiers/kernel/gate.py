"""Decides, from held-out windows, how familiar a window must be for a name, and for an event."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, logit

from harec_edge.events.interpreter import DEFAULT_THRESHOLD
from harec_export.classifiers.kernel.ridge import Codes, Rows

# The log-odds of "known" rise with a window's best score for an action, and fall with its squared distance
# from the actions' nearest centre. Far from the mean all windows lie farther apart, so its length makes up.
GAINS = np.array([10.0, -6.0, 4.8], np.float32)

USUAL_DISTANCE = 1.0  # stands in for an action with a single clip, of which nothing can be held out
_USUAL_SHARPNESS = 10.0
_REJECTED_SHARE = 0.05  # of held-out clips
_HIGHEST_SCORE_NEEDED = 0.45  # at the usual distance: easy actions need no tighter gate
_OWN_SHARE = 0.7  # of an action's difference from the others in familiarity, which its gate follows
_FEW_CLIPS_SLACK = 30.0  # in log-odds for one clip: others will go lower than the lowest of a few

_PEAK = 0.9  # the quantile of a clip's confidences that smoothing leaves of its highest
_MISSED_SHARE, _THRESHOLD_MARGIN, _HIGHEST_THRESHOLD = 0.1, 1.5, 0.85


class HeldOut(NamedTuple):
    """The windows of actions, as fits without their fold saw them. Others of its action were not `alone`."""

    scores: Rows
    evidence: Rows  # what `GAINS` weighs
    columns: Codes
    clips: Codes
    alone: NDArray[np.bool_]

    def right_clips(self, actions: NDArray[np.bool_]) -> list[Codes]:
        """The rows of each clip that is told from the other actions."""
        order = np.flatnonzero(~self.alone)[np.argsort(self.clips[~self.alone], kind="stable")]
        clips = np.split(order, np.flatnonzero(np.diff(self.clips[order])) + 1) if len(order) else []
        return [
            rows
            for rows in clips
            if np.where(actions, self.scores[rows].sum(axis=0), -np.inf).argmax() == self.columns[rows[0]]
        ]


def best_sharpness(held: HeldOut) -> float:
    """The factor on the scores whose softmax gives the likeliest labels."""
    scores, columns = held.scores[~held.alone], held.columns[~held.alone]
    if not len(scores):
        return _USUAL_SHARPNESS
    truth = np.arange(len(scores)), columns
    return float(minimize_scalar(lambda k: -log_softmax(k * scores, axis=1)[truth].mean(), bounds=(4, 20)).x)


def needed_familiarity(held: HeldOut, clips: list[Codes], actions: NDArray[np.bool_]) -> Rows:
    """For each column, the weighed evidence at which a window is as likely known as not."""
    needed = np.zeros(len(actions), np.float32)
    at_highest_score = GAINS[0] * _HIGHEST_SCORE_NEEDED + held.evidence[:, 1:] @ GAINS[1:]
    for column in np.flatnonzero(actions):
        own = held.columns == column
        needed[column] = np.median(at_highest_score[own if held.alone[own].all() else ~held.alone])
    if not clips:
        return needed
    familiarity = held.evidence @ GAINS
    medians = np.array([np.median(familiarity[rows]) for rows in clips])
    columns = held.columns[[rows[0] for rows in clips]]
    typical = np.full(len(actions), overall := np.median(medians))
    for column, count in zip(*np.unique(columns, return_counts=True), strict=True):
        typical[column] += (
            _OWN_SHARE * count / (count + 1) * (np.median(medians[columns == column]) - overall)
        )
    lowest = np.quantile(medians - typical[columns], _REJECTED_SHARE) - _FEW_CLIPS_SLACK / len(clips)
    return np.asarray(np.minimum(needed, typical + lowest), np.float32)


def event_thresholds(
    held: HeldOut, clips: list[Codes], probabilities: NDArray[np.float64]
) -> dict[int, float]:
    """For each action's column, the highest confidence that nearly all its held-out clips clear with ease."""
    columns = held.columns[[rows[0] for rows in clips]]
    peaks = np.array([np.quantile(probabilities[rows, held.columns[rows]], _PEAK) for rows in clips])
    weakest = {int(each): np.quantile(peaks[columns == each], _MISSED_SHARE) for each in np.unique(columns)}
    return {
        column: round(
            float(np.clip(expit(logit(peak) - _THRESHOLD_MARGIN), DEFAULT_THRESHOLD, _HIGHEST_THRESHOLD)), 2
        )
        for column, peak in weakest.items()
    }
