"""Puts features of very different ranges, such as angles and Hu moments, on one scale."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from harec_export.onnx_export.graph import Graph

_MOST_ROWS = 2000
_LEAST_SPREAD = 1e-7


class TailScaler(TransformerMixin, BaseEstimator):
    """Centres each feature, compresses its tails with asinh and scales it to unit deviation.

    The higher Hu moments span many orders of magnitude: after plain standardising, a few outliers
    would hold all their variance. A feature that never varied is ignored.
    """

    def fit(self, X: NDArray[np.float32], y: object = None) -> Self:
        rows = X[:: 1 + len(X) // _MOST_ROWS]
        low, self.centre_, high = np.quantile(rows, [0.16, 0.5, 0.84], axis=0).astype(np.float32)
        spread = np.maximum((high - low) / 2, np.abs(rows - self.centre_).mean(axis=0) / 20)
        self.before_ = 1 / np.maximum(spread, _LEAST_SPREAD)
        deviation = np.arcsinh((rows - self.centre_) * self.before_).std(axis=0)
        self.after_ = ((deviation > 0) / np.maximum(deviation, 0.5)).astype(np.float32)
        return self

    def transform(self, X: NDArray[np.float32]) -> NDArray[Any]:
        return np.asarray(np.arcsinh((X - self.centre_) * self.before_) * self.after_)

    def to_graph(self, graph: Graph, features: str) -> str:
        centred = graph.add("Mul", graph.add("Sub", features, self.centre_), self.before_)
        return graph.add("Mul", graph.add("Asinh", centred), self.after_)
