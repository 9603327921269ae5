"""Where the kernel measures distance: principal components, shrunk along what differs between performers."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.extmath import randomized_svd

from harec_export.classifiers.kernel.ridge import Codes, Rows, negative_square_distances
from harec_export.onnx_export.graph import Graph

_WIDEST_FEATURE = 30  # in median deviations, so that no feature's unit lets it drown the others
_EMBEDDING_SHARE = 0.3  # the embedding's variance against that of all the blocks
_SPREAD = 1.4  # the mean squared distance of a row from the mean, which sets the kernel's width
_LEAST_SPREAD = 0.25  # of the mean squared row: a few clips of one action vary less than people will
_ROWS_A_STEP = 2000
_ROWS_FOR_STYLE = 1500  # of each class
# Added to the variance along each axis, in mean variances. A few clips show only some of people's ways.
_CAUTION, _CLIPS_TO_TRUST = 0.15, 200


def balancing_scales(sample: Rows, embedding: int) -> Rows:
    """A factor for each feature. The last `embedding` get a fixed share, whatever the network's scale."""
    deviations = sample.std(axis=0)
    scales, blocks = np.ones_like(deviations), len(deviations) - embedding
    if (widest := _WIDEST_FEATURE * np.median(deviations[:blocks])) > 0:
        scales[:blocks] = widest / np.maximum(deviations[:blocks], widest)
    of_blocks, of_embedding = (part.sum() for part in np.split(np.square(deviations * scales), [blocks]))
    if of_blocks > 0 and of_embedding > 0:
        scales[blocks:] = np.sqrt(_EMBEDDING_SHARE * of_blocks / of_embedding)
    return np.asarray(scales, np.float32)


class Space(BaseEstimator):
    def __init__(self, dimensions: int, embedding: int, random_state: int) -> None:
        self.dimensions = dimensions
        self.embedding = embedding
        self.random_state = random_state

    def fit(self, sample: Rows) -> Self:
        self.mean_, scales = sample.mean(axis=0), balancing_scales(sample, self.embedding)
        centred = (sample - self.mean_) * scales
        spread = max(np.square(centred).sum(), _LEAST_SPREAD * np.square(sample * scales).sum(), 1e-12)
        count = min(self.dimensions, sample.shape[1])
        # Few rows get a full set of axes too, or what is new could be invisible.
        centred = np.pad(centred, ((0, max(count - len(sample), 0)), (0, 0)))
        axes = randomized_svd(centred, count, n_iter=1, random_state=self.random_state)[2].T
        self.axes_ = (axes * scales[:, None] * np.sqrt(_SPREAD * len(sample) / spread)).astype(np.float32)
        return self

    def discount_style(self, points: Rows, codes: Codes, folds: Codes, clips: int) -> Rows:
        """Shrinks the directions in which a window differs from the likest of its class in another fold.

        `points` came from `transform`. Returns the matrix that brings such points up to date.
        """
        differences = [points[:0]]
        for code in np.unique(codes):
            rows = np.flatnonzero(codes == code)
            rows = rows[:: -(-len(rows) // _ROWS_FOR_STYLE)]
            if np.ptp(folds[rows]):
                closeness = negative_square_distances(points[rows], points[rows])
                closeness[folds[rows, None] == folds[rows]] = -np.inf
                differences.append(points[rows] - points[rows[closeness.argmax(axis=1)]])
        style = np.concatenate(differences)
        change = np.eye(points.shape[1], dtype=np.float32)
        if style.any():
            variances, directions = np.linalg.eigh(style.T @ style)
            caution = _CAUTION + _CLIPS_TO_TRUST / clips
            change = directions / np.sqrt(variances + caution * variances.mean())
            sample = points[:: -(-len(points) // _ROWS_A_STEP)]
            change *= np.sqrt(np.square(sample).sum() / np.square(sample @ change).sum())
        self.axes_ = self.axes_ @ change
        return change

    def transform(self, X: Rows) -> Rows:
        steps = range(0, len(X), _ROWS_A_STEP)
        return np.concatenate(
            [(X[first : first + _ROWS_A_STEP] - self.mean_) @ self.axes_ for first in steps]
        )

    def to_graph(self, graph: Graph, features: str) -> str:
        return graph.add("MatMul", graph.add("Sub", features, self.mean_), self.axes_)
