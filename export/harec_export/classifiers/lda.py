"""Linear discriminant analysis, a baseline of the hybrid-mil paper."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

from harec_export.classifiers.base import WindowClassifier
from harec_export.classifiers.gaussians import class_moments, discriminant
from harec_export.classifiers.scaling import TailScaler
from harec_export.onnx_export.graph import Graph


class LinearDiscriminant(WindowClassifier):
    """Gaussian classes with equal priors and one covariance, shrunk towards the identity."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        features, codes = self._begin_fit(X, y)
        self.scaler_ = TailScaler().fit(features)
        self.weights_, self.intercepts_ = discriminant(
            *class_moments(self.scaler_.transform(features), codes)
        )
        return self

    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.asarray(softmax(self.scaler_.transform(X) @ self.weights_ + self.intercepts_, axis=1))

    def to_graph(self, graph: Graph, features: str) -> str:
        scores = graph.add("Gemm", self.scaler_.to_graph(graph, features), self.weights_, self.intercepts_)
        return graph.add("Softmax", scores, axis=1)
