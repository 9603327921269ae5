"""The default classifier inside a checkpoint of format 1."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import WindowClassifier
from harec_export.classifiers.kernel.ridge import Rows, negative_square_distances
from harec_export.onnx_export.graph import Graph, register_converter


class Format1Kernel(WindowClassifier):
    """Principal components, kernel ridge and one gate. Loading a checkpoint sets the attributes."""

    def fit(self, X: Rows, y: NDArray[np.str_]) -> None:
        raise TypeError(
            "a classifier from a checkpoint of format 1 cannot be fitted again: use KernelClassifier"
        )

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


register_converter(Format1Kernel, lambda graph, estimator, features: estimator.to_graph(graph, features))
