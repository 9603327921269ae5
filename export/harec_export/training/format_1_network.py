"""The network inside a checkpoint of format 1 that extended the built-in model of that time."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator

from harec_export.onnx_export.graph import Graph

Rows = NDArray[np.float32]

_LIMIT = 6.0  # on a standardised feature; those checkpoints do not save it


class Format1Network(BaseEstimator):
    """Dense layers, with the methods of `FrozenClassifier`. Loading a checkpoint sets the attributes."""

    def answer(self, X: Rows) -> tuple[Rows, Rows]:
        rows = np.clip((X.astype(np.float32) - self.centre_) * self.scale_, -_LIMIT, _LIMIT)
        for weights, biases in zip(self.weights_[:-1], self.biases_[:-1], strict=True):
            rows = np.maximum(rows @ weights + biases, 0)
        return rows, softmax((rows @ self.weights_[-1] + self.biases_[-1]) / self.temperature_, axis=1)

    def to_graph(self, graph: Graph, features: str) -> tuple[str, str]:
        rows = graph.add("Mul", graph.add("Sub", features, self.centre_), self.scale_)
        rows = graph.add("Clip", rows, -_LIMIT, _LIMIT)
        for weights, biases in zip(self.weights_[:-1], self.biases_[:-1], strict=True):
            rows = graph.add("Relu", graph.add("Gemm", rows, weights, biases))
        logits = graph.add("Gemm", rows, self.weights_[-1], self.biases_[-1])
        return rows, graph.add("Softmax", graph.add("Div", logits, self.temperature_), axis=1)
