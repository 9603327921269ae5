"""RBF kernel ridge regression on a bounded set of centres, with held-out scores for nearly nothing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve

Rows = NDArray[np.float32]
Codes = NDArray[np.intp]

ALWAYS_SEEN = -1  # the fold of rows that are never held out

_PENALTY = 0.01
_JITTER = 1e-5  # the Gram matrix is summed in float32
_LLOYD_STEPS = 2


class Centres(NamedTuple):
    points: Rows
    codes: Codes
    folds: Codes


def negative_square_distances(points: Rows, centres: Rows) -> Rows:
    result = points @ (2 * centres.T)
    result -= np.square(points).sum(axis=1, keepdims=True)
    result -= np.square(centres).sum(axis=1)
    return result


def place_centres(points: Rows, codes: Codes, folds: Codes, seeds: Codes) -> Centres:
    """Moves the rows `seeds` by k-means within each class and fold, so that a fold can be left out."""
    centres = Centres(points[seeds], codes[seeds], folds[seeds])
    for code, fold in set(zip(centres.codes.tolist(), centres.folds.tolist(), strict=True)):
        members = points[(codes == code) & (folds == fold)]
        own = np.flatnonzero((centres.codes == code) & (centres.folds == fold))
        for _ in range(_LLOYD_STEPS):
            nearest = negative_square_distances(members, centres.points[own]).argmax(axis=1)
            belongs = (nearest == np.arange(len(own))[:, None]).astype(np.float32)
            counts = belongs.sum(axis=1)
            centres.points[own[counts > 0]] = (belongs @ members)[counts > 0] / counts[counts > 0, None]
    return centres


def fit_ridge(
    points: Rows, targets: Rows, weights: Rows, folds: Codes, centres: Centres
) -> tuple[Rows, Rows]:
    """The centres' weights for each target, and each row's scores from a fit without its fold."""
    emphasis = np.sqrt(weights, dtype=np.float32)[:, None]
    kernels, grams, moments = {}, {}, {}
    for fold in np.unique(folds):
        rows = folds == fold
        kernels[fold] = np.exp(negative_square_distances(points[rows], centres.points))
        weighted = kernels[fold] * emphasis[rows]
        grams[fold], moments[fold] = weighted.T @ weighted, weighted.T @ (targets[rows] * emphasis[rows])
    gram = _PENALTY * np.exp(negative_square_distances(centres.points, centres.points), dtype=np.float64)
    for part in grams.values():
        gram += part
    gram[np.diag_indices_from(gram)] += _JITTER * gram.diagonal().mean()
    moment = np.sum(list(moments.values()), axis=0)

    held_out = np.zeros_like(targets)
    for fold, kernel in kernels.items():
        if fold != ALWAYS_SEEN and (kept := centres.folds != fold).any():
            solved = _solve((gram - grams[fold])[np.ix_(kept, kept)], (moment - moments[fold])[kept])
            held_out[folds == fold] = kernel[:, kept] @ solved
    return _solve(gram, moment), held_out


def _solve(gram: NDArray[np.float64], moment: Rows) -> Rows:
    try:
        return np.asarray(cho_solve(cho_factor(gram, check_finite=False), moment), np.float32)
    except np.linalg.LinAlgError:  # centres so alike that rounding outweighs the jitter
        return _solve(gram + np.diag(10 * _JITTER * gram.diagonal()), moment)
