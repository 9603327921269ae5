"""The radial-svm paper's classifier: one-against-one RBF support vector machines, with a grid search."""

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.sampling import balanced_sample
from harec_export.classifiers.scaling import TailScaler
from harec_export.onnx_export.graph import Graph

_INNER_FOLDS = 3
_SLOPES = (2.0, 3.0, 4.5, 7.0)
_LARGEST_LOG_ODDS = 30.0


class PairwiseSVM(WindowClassifier):
    """One machine for each pair of classes, all sharing one kernel.

    `C` and `gamma` are the grid; gamma is relative to one over the number of features. The search
    also fits the slope that turns margins into odds. Where too few groups allow no search, the first
    value of each is used. The machines see at most `max_windows` rows and the search
    `search_windows`, spread evenly over classes and bags.
    """

    def __init__(
        self,
        C: Sequence[float] = (10.0, 1.0, 100.0),
        gamma: Sequence[float] = (0.3, 0.1, 1.0),
        max_windows: int = 4000,
        search_windows: int = 1200,
        random_state: int | None = 0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.max_windows = max_windows
        self.search_windows = search_windows
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """`bags` is each row's clip and `groups` its person. No group is on both sides of an inner fold."""
        features, codes = self._begin_fit(X, y)
        clips = numbered(bags, np.arange(len(codes)))
        people = numbered(groups, clips)
        rng = np.random.default_rng(self.random_state)
        self.scaler_ = TailScaler().fit(features)

        rows = balanced_sample(codes, clips, self.search_windows, rng)
        self._search(self.scaler_.transform(features[rows]), codes[rows], people[rows])

        rows = balanced_sample(codes, clips, self.max_windows, rng)
        scaled = self.scaler_.transform(features[rows])
        kernel = np.exp(-self.gamma_ * euclidean_distances(scaled, squared=True))
        support, self.weights_, self.intercepts_ = _fit_machines(kernel, codes[rows], self.C_)
        self.support_vectors_ = scaled[support]
        return self

    def _search(self, scaled: NDArray[Any], codes: NDArray[np.intp], people: NDArray[np.intp]) -> None:
        gammas = [gamma / scaled.shape[1] for gamma in self.gamma]
        self.C_, self.gamma_, self.slope_ = self.C[0], gammas[0], _SLOPES[1]
        folds = inner_folds(codes, people)
        if not folds:
            return
        distances = euclidean_distances(scaled, squared=True)
        truth = np.concatenate([codes[test] for _, test in folds])
        best = -np.inf
        for gamma, penalty in product(gammas, self.C):
            kernel = np.exp(-gamma * distances)
            held_out = []
            for train, test in folds:
                support, weights, intercepts = _fit_machines(
                    kernel[np.ix_(train, train)], codes[train], penalty
                )
                held_out.append(kernel[np.ix_(test, train[support])] @ weights + intercepts)
            for slope in _SLOPES:
                probabilities = _couple(slope * np.concatenate(held_out), len(self.classes_))
                likelihood = np.log(probabilities[np.arange(len(truth)), truth] + 1e-3).mean()
                if likelihood > best:
                    best, self.C_, self.gamma_, self.slope_ = likelihood, penalty, gamma, slope

    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        scaled = self.scaler_.transform(X).astype(np.float64)
        kernel = np.exp(-self.gamma_ * euclidean_distances(scaled, self.support_vectors_, squared=True))
        return _couple(self.slope_ * (kernel @ self.weights_ + self.intercepts_), len(self.classes_))

    def to_graph(self, graph: Graph, features: str) -> str:
        # Gemm, Exp, Gemm: onnxruntime runs these several times faster than its SVMClassifier operator.
        vectors = self.support_vectors_.astype(np.float64)
        scaled = self.scaler_.to_graph(graph, features)
        cross = graph.add(
            "Gemm", scaled, 2 * self.gamma_ * vectors.T, -self.gamma_ * (vectors**2).sum(axis=1)
        )
        own = graph.add(
            "MatMul", graph.add("Mul", scaled, scaled), np.full((vectors.shape[1], 1), self.gamma_)
        )
        kernel = graph.add("Exp", graph.add("Sub", cross, own))
        log_odds = graph.add("Gemm", kernel, self.slope_ * self.weights_, self.slope_ * self.intercepts_)
        pairs, signs = _rivals(len(self.classes_))
        against = graph.add("Mul", graph.add("Gather", log_odds, pairs, axis=1), signs)
        odds = graph.add("Exp", graph.add("Min", against, _LARGEST_LOG_ODDS))
        total = graph.add("Add", graph.add("MatMul", odds, np.ones(pairs.shape[1])), 1.0)
        return graph.add("LpNormalization", graph.add("Reciprocal", total), axis=1, p=1)


def inner_folds(
    codes: NDArray[np.intp], groups: NDArray[np.intp]
) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """(training rows, test rows) that share no group. Folds whose training rows lack a class are left out."""
    ids, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    # Dealing groups out in order of class spreads each class over the folds when a group is one clip.
    fold_of_group = np.empty(len(ids), np.intp)
    fold_of_group[np.argsort(codes[first_rows], kind="stable")] = np.arange(len(ids)) % _INNER_FOLDS
    fold = fold_of_group[group_of_row]
    splits = [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in np.unique(fold)]
    return [(train, test) for train, test in splits if np.isin(codes, codes[train]).all()]


def _fit_machines(
    kernel: NDArray[Any], codes: NDArray[np.intp], penalty: float
) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]:
    """Support rows, weights[support, pair] and intercepts. A positive margin favours a pair's first class."""
    machine = SVC(C=penalty, kernel="precomputed", class_weight="balanced").fit(kernel, codes)
    class_of_support = codes[machine.support_]
    pairs = list(combinations(range(len(machine.classes_)), 2))
    weights = np.zeros((len(class_of_support), len(pairs)))
    for column, (first, second) in enumerate(pairs):
        weights[class_of_support == first, column] = machine.dual_coef_[second - 1, class_of_support == first]
        weights[class_of_support == second, column] = machine.dual_coef_[first, class_of_support == second]
    sign = -1 if len(pairs) == 1 else 1  # scikit-learn turns a two-class machine round
    return machine.support_, sign * weights, sign * machine.intercept_


def _rivals(count: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """For each class, the pairs it is in, and the signs that turn their margins against it."""
    first, second = np.triu_indices(count, 1)
    pairs = np.stack([np.flatnonzero((first == code) | (second == code)) for code in range(count)])
    return pairs, np.where(first[pairs] == np.arange(count)[:, None], -1.0, 1.0)


def _couple(log_odds: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Pairwise log-odds to probabilities: a class's is one over one plus its rivals' odds against it."""
    pairs, signs = _rivals(count)
    chances = 1 / (1 + np.exp(np.minimum(log_odds[:, pairs] * signs, _LARGEST_LOG_ODDS)).sum(axis=2))
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))
