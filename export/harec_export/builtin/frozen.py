"""A copy of the built-in classifier, kept inside a user's model so that no later release can change it."""

import functools

import numpy as np
import onnx
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from harec_edge.models.loading import BUILTIN_PATH
from harec_edge.models.session import Session
from harec_export.onnx_export.graph import Graph

Rows = NDArray[np.float32]

_OUTPUTS = ["embedding", "probabilities"]


@functools.lru_cache(maxsize=2)
def _session(data: bytes) -> Session:
    return Session(data, "the built-in classifier")


class FrozenClassifier(BaseEstimator):
    """An ONNX graph, which is used only through its input and its outputs."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def builtin(cls) -> "FrozenClassifier":
        model = onnx.load(BUILTIN_PATH)
        del model.metadata_props[:]
        return cls(model.SerializeToString())

    def answer(self, X: Rows) -> tuple[Rows, Rows]:
        """The embeddings and the probabilities."""
        embeddings, probabilities = _session(self.data).run(_OUTPUTS, {"features": np.asarray(X, np.float32)})
        return embeddings, probabilities

    def to_graph(self, graph: Graph, features: str) -> tuple[str, str]:
        """The names of the same."""
        embedding, probabilities = graph.inline(onnx.load_from_string(self.data).graph, features, _OUTPUTS)
        return embedding, probabilities
