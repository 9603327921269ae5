"""A small neural classifier: scikit-learn's MLP, trained with the regularisers that transfer needs."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from harec_export.onnx_export.graph import Graph, register_converter

Rows = NDArray[np.float32]

_CHUNK = 8192
_NOISE = 0.7  # in deviations of each feature
_LIMIT = 6.0  # real footage can be far outside the rendered range, and one feature must not decide


class Network(ClassifierMixin, BaseEstimator):
    """Dense layers whose weights are exact in float16, so that the file can store them so."""

    def __init__(
        self, hidden: tuple[int, ...] = (224, 192, 128), epochs: int = 5, random_state: int = 0
    ) -> None:
        self.hidden = hidden
        self.epochs = epochs
        self.random_state = random_state

    def fit(
        self, X: NDArray[np.floating[Any]], y: NDArray[np.str_], sample_weight: NDArray[np.float64]
    ) -> Self:
        rng = np.random.default_rng(self.random_state)
        self.classes_, codes = np.unique(y, return_inverse=True)
        sample = X[rng.integers(len(X), size=4 * _CHUNK)].astype(np.float32)
        deviation = sample.std(axis=0)
        self.centre_ = sample.mean(axis=0)
        self.scale_ = 1 / (deviation + 0.1 * np.median(deviation) + 1e-6)
        noise = rng.standard_normal((2 * _CHUNK, X.shape[1]), np.float32) * _NOISE

        mlp = MLPClassifier(
            self.hidden,
            alpha=0.02,
            batch_size=512,
            learning_rate_init=2e-3,
            shuffle=False,
            random_state=self.random_state,
        )
        chunks = [
            chunk
            for _ in range(self.epochs)
            for chunk in np.array_split(rng.permutation(len(X)), -(-len(X) // _CHUNK))
        ]
        average: list[Rows] = []
        for step, chunk in enumerate(tqdm(chunks, "training", disable=None)):
            rows = self._standardise(X[chunk])
            rows += noise[rng.integers(_CHUNK) :][: len(rows)]
            mlp.partial_fit(rows, codes[chunk], sample_weight[chunk], classes=np.arange(len(self.classes_)))
            # The mean of the later weights generalises better than the last ones.
            share = 1 / max(1, step - 2 * len(chunks) // 3)
            latest = [*mlp.coefs_, *mlp.intercepts_]
            average = [old + share * (new - old) for old, new in zip(average or latest, latest, strict=True)]
        layers = len(mlp.coefs_)
        self.weights_ = [weights.astype(np.float16).astype(np.float32) for weights in average[:layers]]
        self.biases_ = average[layers:]
        self.temperature_ = 1.0
        return self

    def calibrate(self, X: NDArray[np.floating[Any]], y: NDArray[np.str_]) -> None:
        """Sets the temperature at which confidences match the accuracy on unseen rows."""
        logits, truth = self._logits(X), (np.arange(len(y)), np.searchsorted(self.classes_, y))
        best = minimize_scalar(lambda t: -log_softmax(logits / t, axis=1)[truth].mean(), bounds=(0.5, 5))
        self.temperature_ = float(best.x)

    def embed(self, X: NDArray[np.floating[Any]]) -> Rows:
        """The last hidden layer."""
        rows = self._standardise(X)
        for weights, biases in zip(self.weights_[:-1], self.biases_[:-1], strict=True):
            rows = np.maximum(rows @ weights + biases, 0)
        return rows

    def predict_proba(self, X: NDArray[np.floating[Any]]) -> Rows:
        return np.asarray(softmax(self._logits(X) / self.temperature_, axis=1))

    def predict(self, X: NDArray[np.floating[Any]]) -> NDArray[np.str_]:
        return np.asarray(self.classes_[self._logits(X).argmax(axis=1)])

    def to_graph(self, graph: Graph, features: str) -> tuple[str, str]:
        """The names of the embedding and of the probabilities."""
        rows = graph.add("Mul", graph.add("Sub", features, self.centre_), self.scale_)
        rows = graph.add("Clip", rows, -_LIMIT, _LIMIT)
        for weights, biases in zip(self.weights_[:-1], self.biases_[:-1], strict=True):
            rows = graph.add("Relu", graph.add("Gemm", rows, weights, biases))
        logits = graph.add("Gemm", rows, self.weights_[-1], self.biases_[-1])
        return rows, graph.add("Softmax", graph.add("Div", logits, self.temperature_), axis=1)

    def _standardise(self, X: NDArray[np.floating[Any]]) -> Rows:
        rows = X.astype(np.float32)
        rows -= self.centre_
        rows *= self.scale_
        return np.clip(rows, -_LIMIT, _LIMIT, out=rows)

    def _logits(self, X: NDArray[np.floating[Any]]) -> Rows:
        return np.asarray(self.embed(X) @ self.weights_[-1] + self.biases_[-1])


register_converter(Network, lambda graph, network, features: network.to_graph(graph, features)[1])
