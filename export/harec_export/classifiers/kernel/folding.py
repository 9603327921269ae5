"""The rows that a fit learns from, as points in folds: the taught ones, and the counter-examples."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harec_export.classifiers.kernel.ridge import Centres, Codes, Rows, negative_square_distances

_FOLDS = 5
# Counter-examples give way somewhat beyond the squared distance that holds most of an action's held-out
# windows. A few that stayed among them would claim every new performance.
_MOST, _MARGIN = 0.75, 1.3
_LONE_REACH = 0.5  # for an action of which nothing can be held out
_LONGEST_REACH = 2.5  # or clips that have little in common would sweep them all away


class Folded(NamedTuple):
    points: Rows
    codes: Codes
    folds: Codes
    weights: Rows


def deal_folds(people: Codes, clips: Codes, codes: Codes) -> Codes:
    """Each row's fold: by person, or by clip if there is only one person. Each action is spread over them."""
    units = people if people.max() > 0 else clips
    first_rows = np.unique(units, return_index=True)[1]
    turns = np.argsort(np.argsort(codes[first_rows], kind="stable"))
    return np.asarray(turns[np.unique(units, return_inverse=True)[1]] % _FOLDS)


def held_out_distances(taught: Folded, centres: Centres) -> Rows:
    """Each row's squared distance from the nearest of these centres outside its fold.

    It is NaN where none of them is of the row's own class.
    """
    distances = np.full(len(taught.codes), np.nan, np.float32)
    for fold in np.unique(taught.folds):
        others = centres.folds != fold
        rows = np.flatnonzero((taught.folds == fold) & np.isin(taught.codes, centres.codes[others]))
        if len(rows):
            distances[rows] = -negative_square_distances(taught.points[rows], centres.points[others]).max(
                axis=1
            )
    return distances


def unlike_actions(points: Rows, centres: Centres, held_out: Rows, codes: Codes) -> NDArray[np.bool_]:
    """Which points are farther from every action's centres than other performances of it are."""
    reaches = np.full(codes.max() + 1, _LONE_REACH)
    for code in np.unique(codes[np.isfinite(held_out)]):
        reaches[code] = min(_MARGIN * np.nanquantile(held_out[codes == code], _MOST), _LONGEST_REACH)
    return np.asarray(
        (-negative_square_distances(points, centres.points) > reaches[centres.codes]).all(axis=1)
    )
