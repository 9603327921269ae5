"""The default classifier: principal components, kernel ridge regression, and a gate for the unknown.

The gate looks at a window's best class score and at its distance from the nearest centre. It and the
sharpness of the probabilities are set on held-out people, so one action alone is enough to train on.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import expit, log_softmax, softmax
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import validate_data

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.gate import HeldOut, gate_for_one, gate_for_several
from harec_export.classifiers.ridge import Codes, Rows, fit_ridge, negative_square_distances, place_centres
from harec_export.classifiers.sampling import balanced_sample
from harec_export.onnx_export.graph import Graph

_MOST_WINDOWS = 30_000
_WINDOWS_FOR_AXES = 3000
_WINDOWS_A_CENTRE = 2
_FOLDS = 5
_WIDEST_FEATURE = 30  # in median deviations, so that no feature's unit lets it drown the others
_LEAST_SPREAD = 0.25  # of the mean squared row: a few clips of one action vary less than people will
_USUAL_SHARPNESS = 10.0


class KernelClassifier(WindowClassifier):
    """`classes_` always holds "unknown". Time and memory grow linearly with the windows, up to a bound."""

    def __init__(self, dimensions: int = 256, centres: int = 2000, random_state: int = 0) -> None:
        self.dimensions = dimensions
        self.centres = centres
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """`bags` is each row's clip, and `groups` its person."""
        features, labels = validate_data(self, X, y, dtype=np.float32)
        taught, codes = np.unique(labels.astype(str), return_inverse=True)
        self.classes_ = np.union1d(taught, [UNKNOWN])
        self.columns_ = (taught[:, None] == self.classes_).astype(np.float32)
        clips = numbered(bags, np.arange(len(codes)))
        folds = _deal_folds(numbered(groups, clips), clips, codes)
        rng = np.random.default_rng(self.random_state)
        if len(codes) > _MOST_WINDOWS:
            rows = balanced_sample(codes, clips, _MOST_WINDOWS, rng)
            features, codes, clips, folds = features[rows], codes[rows], clips[rows], folds[rows]

        self._fit_axes(features[balanced_sample(codes, clips, _WINDOWS_FOR_AXES, rng)])
        points, remainders = self._project(features)
        count = max(min(self.centres, len(codes) // _WINDOWS_A_CENTRE), len(taught))
        centres = place_centres(points, codes, folds, balanced_sample(codes, clips, count, rng))
        self.centres_ = centres.points
        self.weights_, scores = fit_ridge(points, codes, folds, centres)

        distances = np.full(len(codes), np.inf, np.float32)
        for fold in np.unique(folds):
            others = centres.folds != fold
            rows = np.flatnonzero((folds == fold) & np.isin(codes, centres.codes[others]))
            if len(rows):
                nearest = negative_square_distances(points[rows], centres.points[others]).max(axis=1)
                distances[rows] = remainders[rows] - nearest
        tested = np.isfinite(distances) & (taught[codes] != UNKNOWN)
        held = HeldOut(scores[tested], distances[tested], codes[tested], clips[tested])
        self.sharpness_ = _best_sharpness(held)
        self.gate_ = (gate_for_several if len(self.classes_) > 2 else gate_for_one)(held)
        return self

    def _fit_axes(self, sample: Rows) -> None:
        self.mean_ = sample.mean(axis=0)
        deviations = sample.std(axis=0)
        widest = _WIDEST_FEATURE * np.median(deviations)
        scale = widest / np.maximum(deviations, widest) if widest > 0 else np.ones_like(deviations)
        centred = (sample - self.mean_) * scale
        spread = max(np.square(centred).sum(), _LEAST_SPREAD * np.square(sample * scale).sum(), 1e-12)
        self.scale_ = (scale * np.sqrt(len(sample) / spread)).astype(np.float32)
        count = min(self.dimensions, *sample.shape)
        self.axes_ = randomized_svd(centred, count, n_iter=1, random_state=self.random_state)[2].T.copy()

    def _project(self, X: Rows) -> tuple[Rows, Rows]:
        """Each row's place along the axes, and its squared distance from them."""
        centred = X - self.mean_
        centred *= self.scale_
        points = centred @ self.axes_
        return points, np.einsum("ij,ij->i", centred, centred) - np.square(points).sum(axis=1)

    def _probabilities(self, X: Rows) -> NDArray[np.float64]:
        points, remainders = self._project(X)
        closeness = negative_square_distances(points, self.centres_)
        scores = (np.exp(closeness) @ self.weights_).astype(np.float64)
        score_gain, distance_gain, offset = self.gate_
        distances = remainders - closeness.max(axis=1)
        known = expit(score_gain * scores.max(axis=1) + distance_gain * distances + offset)[:, None]
        named = softmax(self.sharpness_ * scores, axis=1) @ self.columns_
        return np.asarray(known * named + (1 - known) * (self.classes_ == UNKNOWN))

    def to_graph(self, graph: Graph, features: str) -> str:
        centred = graph.add("Mul", graph.add("Sub", features, self.mean_), self.scale_)
        points = graph.add("MatMul", centred, self.axes_)
        # Closeness, but for the row's own squared length: along the axes for the kernel, whole for the gate.
        partial = graph.add("Gemm", points, 2 * self.centres_.T, -np.square(self.centres_).sum(axis=1))
        kernel = graph.add("Exp", graph.add("Sub", partial, graph.add("ReduceSumSquare", points, axes=[1])))
        scores = graph.add("MatMul", kernel, self.weights_)
        length = graph.add("ReduceSumSquare", centred, axes=[1])
        distance = graph.add("Sub", length, graph.add("ReduceMax", partial, axes=[1]))
        evidence = graph.add("Concat", graph.add("ReduceMax", scores, axes=[1]), distance, axis=1)
        gate = np.array(self.gate_)
        known = graph.add("Sigmoid", graph.add("Gemm", evidence, gate[:2, None], gate[2:]))
        taught = graph.add("Softmax", graph.add("Mul", scores, self.sharpness_), axis=1)
        named = graph.add("Mul", graph.add("MatMul", taught, self.columns_), known)
        unknown = (self.classes_ == UNKNOWN).astype(np.float32)
        return graph.add("Add", named, graph.add("Mul", graph.add("Sub", 1.0, known), unknown))


def _best_sharpness(held: HeldOut) -> float:
    if not len(held.codes):
        return _USUAL_SHARPNESS
    truth = np.arange(len(held.codes)), held.codes
    return float(
        minimize_scalar(lambda k: -log_softmax(k * held.scores, axis=1)[truth].mean(), bounds=(2, 20)).x
    )


def _deal_folds(people: Codes, clips: Codes, codes: Codes) -> Codes:
    """Each row's fold: by person, or by clip if there is only one person. Each action is spread over them."""
    units = people if people.max() > 0 else clips
    first_rows = np.unique(units, return_index=True)[1]
    turns = np.argsort(np.argsort(codes[first_rows], kind="stable"))
    return np.asarray(turns[np.unique(units, return_inverse=True)[1]] % _FOLDS)
