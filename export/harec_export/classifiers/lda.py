"""Linear discriminant analysis, a baseline of the hybrid-mil paper."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf

from harec_export.classifiers.base import WindowClassifier
from harec_export.classifiers.onnx_graph import Graph
from harec_export.classifiers.scaling import TailScaler

# Keeps the covariance invertible when classes have a single window or never vary.
_RIDGE = 1e-2


class LinearDiscriminant(WindowClassifier):
    """Gaussian classes with equal priors and one Ledoit-Wolf covariance."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self._begin_fit(X, y)
        self.scaler_ = TailScaler().fit(features)
        scaled = self.scaler_.transform(features)
        means = np.stack([scaled[codes == code].mean(axis=0) for code in range(len(self.classes_))])
        scaled -= means[codes]
        covariance = ledoit_wolf(scaled, assume_centered=True)[0] + _RIDGE * np.eye(scaled.shape[1])
        self.weights_ = np.linalg.solve(covariance, means.T)
        self.intercepts_ = -(means.T * self.weights_).sum(axis=0) / 2
        return self

    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.asarray(softmax(self.scaler_.transform(X) @ self.weights_ + self.intercepts_, axis=1))

    def to_graph(self, graph: Graph, features: str) -> str:
        scores = graph.add("Gemm", self.scaler_.to_graph(graph, features), self.weights_, self.intercepts_)
        return graph.add("Softmax", scores, axis=1)
