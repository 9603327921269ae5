"""Kernel ridge regression whose gate, sharpness and thresholds are set on held-out people."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit, softmax
from sklearn.utils.validation import validate_data

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.kernel import gate
from harec_export.classifiers.kernel.folding import Folded, deal_folds, held_out_distances, unlike_actions
from harec_export.classifiers.kernel.ridge import (
    ALWAYS_SEEN,
    Centres,
    Rows,
    fit_ridge,
    negative_square_distances,
    place_centres,
)
from harec_export.classifiers.kernel.space import Space
from harec_export.classifiers.sampling import balanced_sample
from harec_export.onnx_export.graph import Graph

_MOST_WINDOWS = 30_000
_WINDOWS_FOR_AXES = 3000
_WINDOWS_A_CENTRE = 2
_COUNTER_EXAMPLES_A_CENTRE = 8
_COUNTER_SHARE_FOR_AXES = 0.5  # of the taught windows that the axes come from
_OUT_OF_REACH = 1e4  # lowers a score or a closeness so that it is never the highest


class KernelClassifier(WindowClassifier):
    """`classes_` always holds "unknown". Time and memory grow linearly with the windows, up to a bound.

    `embedding` is how many of a row's last values come from the body network. After a fit, `thresholds_`
    has the confidence that an action's event should need, for those that could be held out.
    """

    def __init__(
        self, dimensions: int = 256, centres: int = 2000, random_state: int = 0, embedding: int = 0
    ) -> None:
        self.dimensions = dimensions
        self.centres = centres
        self.random_state = random_state
        self.embedding = embedding

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        bags: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        counter_examples: Rows | None = None,
    ) -> Self:
        """`bags` is each row's clip, and `groups` its person.

        `counter_examples` are more rows of "unknown", which give way where they resemble an action.
        """
        features, labels = validate_data(self, X, y, dtype=np.float32)
        names, codes = np.unique(labels.astype(str), return_inverse=True)
        self.classes_ = np.union1d(names, [UNKNOWN])
        columns = np.searchsorted(self.classes_, np.append(names, UNKNOWN))  # of each code
        is_action = self.classes_[columns] != UNKNOWN
        clips = numbered(bags, np.arange(len(codes)))
        folds = deal_folds(numbered(groups, clips), clips, codes)
        others = features[:0] if counter_examples is None else counter_examples
        rng = np.random.default_rng(self.random_state)

        sample = features[balanced_sample(codes, clips, _WINDOWS_FOR_AXES, rng)]
        count = max(round(_COUNTER_SHARE_FOR_AXES * len(sample)), self.dimensions)
        some_others = others[rng.permutation(len(others))[:count]]
        self.space_ = Space(self.dimensions, self.embedding, self.random_state)
        points = self.space_.fit(np.concatenate([sample, some_others])).transform(features)
        rows = balanced_sample(codes, clips, _MOST_WINDOWS, rng)
        points, codes, clips, folds = points[rows], codes[rows], clips[rows], folds[rows]
        points = points @ self.space_.discount_style(points, codes, folds, len(np.unique(clips)))

        # Every label counts equally.
        weights = (len(codes) / len(names) / np.bincount(codes)[codes]).astype(np.float32)
        folded = Folded(points, codes, folds, weights)
        count = max(min(self.centres, len(codes) // _WINDOWS_A_CENTRE), len(names))
        centres = place_centres(points, codes, folds, balanced_sample(codes, clips, count, rng))
        of_actions = Centres(*(part[is_action[centres.codes]] for part in centres))
        distances = held_out_distances(folded, of_actions)
        if len(others):
            against = self.space_.transform(others)
            against = against[unlike_actions(against, of_actions, distances, codes)]
            folded, centres = _with_counter_examples(folded, centres, against, rng)
        self.centres_, self.of_actions_ = centres.points, is_action[centres.codes]
        targets = np.eye(len(self.classes_), dtype=np.float32)[columns[folded.codes]]
        self.weights_, scores = fit_ridge(folded.points, targets, folded.weights, folded.folds, centres)

        rows = np.flatnonzero(is_action[codes])
        evidence = self._evidence(
            points[rows], scores[rows], np.nan_to_num(distances[rows], nan=gate.USUAL_DISTANCE)
        )
        self._calibrate(
            gate.HeldOut(scores[rows], evidence, columns[codes[rows]], clips[rows], np.isnan(distances[rows]))
        )
        return self

    @property
    def _actions(self) -> NDArray[np.bool_]:
        return np.asarray(self.classes_ != UNKNOWN)

    def _calibrate(self, held: gate.HeldOut) -> None:
        clips = held.right_clips(self._actions)
        self.gains_, self.sharpness_ = gate.GAINS, gate.best_sharpness(held)
        self.needed_ = gate.needed_familiarity(held, clips, self._actions)
        thresholds = gate.event_thresholds(held, clips, self._gated(held.scores, held.evidence))
        self.thresholds_ = {str(self.classes_[column]): value for column, value in thresholds.items()}

    def _evidence(self, points: Rows, scores: Rows, distances: Rows) -> Rows:
        best = scores[:, self._actions].max(axis=1, initial=-_OUT_OF_REACH)
        return np.stack([best, distances, np.square(points).sum(axis=1)], axis=1)

    def _gated(self, scores: Rows, evidence: Rows) -> NDArray[np.float64]:
        known = expit((evidence @ self.gains_)[:, None] - self.needed_) * self._actions
        named = softmax(self.sharpness_ * scores.astype(np.float64), axis=1) * known
        return np.asarray(named + np.maximum(1 - named.sum(axis=1, keepdims=True), 0) * ~self._actions)

    def _probabilities(self, X: Rows) -> NDArray[np.float64]:
        points = self.space_.transform(X)
        closeness = negative_square_distances(points, self.centres_)
        scores = np.exp(closeness) @ self.weights_
        distances = -(closeness - _OUT_OF_REACH * ~self.of_actions_).max(axis=1)
        return self._gated(scores, self._evidence(points, scores, distances))

    def to_graph(self, graph: Graph, features: str) -> str:
        points = self.space_.to_graph(graph, features)
        length = graph.add("ReduceSumSquare", points, axes=[1])
        product = graph.add("Gemm", points, 2 * self.centres_.T, -np.square(self.centres_).sum(axis=1))
        closeness = graph.add("Sub", product, length)
        scores = graph.add("MatMul", graph.add("Exp", closeness), self.weights_)

        def highest(values: str, among: NDArray[np.bool_]) -> str:
            return graph.add("ReduceMax", graph.add("Sub", values, _OUT_OF_REACH * ~among), axes=[1])

        distance = graph.add("Neg", highest(closeness, self.of_actions_))
        evidence = graph.add("Concat", highest(scores, self._actions), distance, length, axis=1)
        familiarity = graph.add("MatMul", evidence, self.gains_[:, None])
        known = graph.add("Sigmoid", graph.add("Sub", familiarity, self.needed_))
        named = graph.add(
            "Mul", graph.add("Softmax", graph.add("Mul", scores, self.sharpness_), axis=1), known
        )
        # What the actions do not take goes to "unknown".
        unknown = (~self._actions).astype(np.float32)
        shares = (np.eye(len(unknown)) - unknown) * self._actions[:, None]
        return graph.add("Relu", graph.add("Gemm", named, shares, unknown))


def _with_counter_examples(
    taught: Folded, centres: Centres, points: Rows, rng: np.random.Generator
) -> tuple[Folded, Centres]:
    """They get a code after the labels' and a fold that is never held out, since no new person is in them."""
    codes, folds = np.full(len(points), taught.codes.max() + 1), np.full(len(points), ALWAYS_SEEN)
    added = Folded(points, codes, folds, np.ones(len(points), np.float32))
    more = place_centres(points, codes, folds, rng.permutation(len(points))[::_COUNTER_EXAMPLES_A_CENTRE])
    return Folded(*_joined(taught, added)), Centres(*_joined(centres, more))


def _joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> list[NDArray[Any]]:
    return [np.concatenate(pair) for pair in zip(first, second, strict=True)]
