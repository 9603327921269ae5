"""The default classifier: RBF kernel ridge regression on a bounded set of centres, with an "unknown" class.

Far from everything that it was taught, every score falls to zero. So "unknown" is a rival with a constant
score, and both that constant and the sharpness of the probabilities are set on held-out people.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import solve
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import validate_data

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.onnx_graph import Graph
from harec_export.classifiers.sampling import balanced_sample

Rows = NDArray[np.float32]

_MOST_WINDOWS = 40_000
_FOLDS = 5


class KernelClassifier(WindowClassifier):
    def __init__(
        self, dimensions: int = 192, centres: int = 1500, gamma: float = 0.8, random_state: int = 0
    ) -> None:
        self.dimensions = dimensions
        self.centres = centres
        self.gamma = gamma
        self.random_state = random_state

    def fit(
        self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        features, labels = validate_data(self, X, y, dtype=np.float32)
        self.classes_ = np.union1d(labels.astype(str), [UNKNOWN])
        codes = np.searchsorted(self.classes_, labels)
        clips = numbered(bags, np.arange(len(codes)))
        rng = np.random.default_rng(self.random_state)
        sample = features[balanced_sample(codes, clips, 3000, rng)]
        self.mean_ = sample.mean(axis=0)
        axes = randomized_svd(sample - self.mean_, self.dimensions, n_iter=1, random_state=self.random_state)[
            2
        ].T
        self.axes_ = axes * np.sqrt(self.gamma / max(((sample - self.mean_) @ axes).var(axis=0).sum(), 1e-9))
        rows = balanced_sample(codes, clips, _MOST_WINDOWS, rng)
        chosen = balanced_sample(codes, clips, self.centres, rng)
        self.centres_ = (features[chosen] - self.mean_) @ self.axes_
        kernel = self._kernel(features[rows])
        gram = (kernel.T @ kernel).astype(float) + 0.01 * self._kernel(features[chosen])
        gram += np.eye(len(gram)) * gram.diagonal().mean() * 2e-5
        targets = np.eye(len(self.classes_), dtype=np.float32)[codes[rows]]
        self.weights_ = (10 * solve(gram, kernel.T @ targets, assume_a="pos")).astype(np.float32)
        self.biases_ = (2.5 * (self.classes_ == UNKNOWN)).astype(np.float32)
        return self

    def _kernel(self, X: Rows) -> Rows:
        points = (X - self.mean_) @ self.axes_
        kernel = points @ (2 * self.centres_.T)
        kernel -= (points**2).sum(axis=1, keepdims=True)
        kernel -= (self.centres_**2).sum(axis=1)
        return np.exp(kernel, out=kernel)

    def _probabilities(self, X: Rows) -> NDArray[np.float64]:
        return np.asarray(softmax((self._kernel(X) @ self.weights_ + self.biases_).astype(float), axis=1))

    def to_graph(self, graph: Graph, features: str) -> str:
        points = graph.add("MatMul", graph.add("Sub", features, self.mean_), self.axes_)
        near = graph.add("Gemm", points, 2 * self.centres_.T, -(self.centres_**2).sum(axis=1))
        kernel = graph.add("Exp", graph.add("Sub", near, graph.add("ReduceSumSquare", points, axes=[1])))
        return graph.add("Softmax", graph.add("Gemm", kernel, self.weights_, self.biases_), axis=1)
