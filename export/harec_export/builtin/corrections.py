"""Makes the built-in model unlearn a mistake, and little else.

The classifier's embedding cannot tell a false fall from a real one, which is how the mistake came about. So
a correction holds only where the body network's state, which also knows the pose and the view, is nearly what
it was in the clip. The surer the answer, the nearer it must be.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import normalize

from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN
from harec_export.builtin.frozen import FrozenClassifier, Rows
from harec_export.classifiers.sampling import balanced_sample
from harec_export.onnx_export.graph import Graph, register_converter

_ALARMS = ("fall", "wave")
_MOST_STATES = 4000
# The odds against an answer are its own doubt, times a factor that is 1 at this cosine between states.
_EVEN_COSINE = 0.8
_STEEPNESS = 20.0  # of the factor's logarithm
_SUREST = 0.9  # no answer counts as surer, so that any can be corrected


def correcting(X: Rows, y: NDArray[np.str_], bags: NDArray[np.int64], info: ModelInfo) -> NDArray[np.bool_]:
    """The rows of clips that teach no action: counter-examples, rest, and what was taken for an alarm."""
    answers = np.array(info.labels)[FrozenClassifier.builtin().answer(X)[1].argmax(axis=1)]
    alarmed = np.isin(bags, bags[np.isin(answers, _ALARMS)])
    harmless = np.isin(y, info.labels) & ~np.isin(y, _ALARMS)
    return np.asarray(np.isin(y, (UNKNOWN, *info.resting)) | (harmless & alarmed))


class Corrected(ClassifierMixin, BaseEstimator):
    """`base` is the built-in classifier, or a fitted extension of it."""

    def __init__(self, base: Any, random_state: int = 0) -> None:
        self.base = base
        self.random_state = random_state

    def fit(self, X: Rows, y: NDArray[np.str_], bags: NDArray[np.int64], info: ModelInfo) -> Self:
        """`info` is the built-in model's. Only its own actions are ever overruled."""
        self.classes_ = np.array(getattr(self.base, "classes_", info.labels))
        self.state_columns_ = np.arange(info.settings.size)[-info.settings.embedding :]
        self.even_, self.steepness_, self.surest_ = _EVEN_COSINE, _STEEPNESS, _SUREST
        rows = balanced_sample(y, bags, _MOST_STATES, np.random.default_rng(self.random_state))
        states, truths = normalize(X[np.ix_(rows, self.state_columns_)]), y[rows]
        no_action = (UNKNOWN, *info.resting)
        actions = [label for label in info.labels if label not in no_action]
        # The walk up to a `sit-down` is no mistake, so an action overrules only the alarms.
        self.corrections_ = [
            (
                states[truths == truth],
                self._columns(actions if truth in no_action else _ALARMS),
                self._columns([truth]),
            )
            for truth in np.unique(truths)
        ]
        return self

    def _columns(self, labels: Sequence[str]) -> Rows:
        return np.isin(self.classes_, labels).astype(np.float32)

    def predict_proba(self, X: Rows) -> Rows:
        plain = isinstance(self.base, FrozenClassifier)
        probabilities = self.base.answer(X)[1] if plain else self.base.predict_proba(X)
        states = normalize(X[:, self.state_columns_])
        for centres, wrong, right in self.corrections_:
            odds = np.exp(self.steepness_ * ((states @ centres.T).max(axis=1, keepdims=True) - self.even_))
            doubt = odds * (1 - self.surest_ * probabilities)
            moved = probabilities * wrong * doubt / (1 + doubt)
            probabilities = probabilities - moved + moved.sum(axis=1, keepdims=True) * right
        return np.asarray(probabilities)

    def predict(self, X: Rows) -> NDArray[np.str_]:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def to_graph(self, graph: Graph, features: str) -> str:
        answer = self.base.to_graph(graph, features)
        probabilities: str = answer[1] if isinstance(self.base, FrozenClassifier) else answer
        states = graph.add(
            "LpNormalization", graph.add("Gather", features, self.state_columns_, axis=1), axis=1
        )
        for centres, wrong, right in self.corrections_:
            nearest = graph.add("ReduceMax", graph.add("MatMul", states, centres.T), axes=[1])
            odds = graph.add("Exp", graph.add("Mul", graph.add("Sub", nearest, self.even_), self.steepness_))
            doubt = graph.add(
                "Mul", odds, graph.add("Sub", 1.0, graph.add("Mul", probabilities, self.surest_))
            )
            share = graph.add("Div", doubt, graph.add("Add", doubt, 1.0))
            moved = graph.add("Mul", graph.add("Mul", probabilities, wrong), share)
            gained = graph.add("MatMul", moved, np.outer(np.ones_like(right), right))
            probabilities = graph.add("Add", graph.add("Sub", probabilities, moved), gained)
        return probabilities


register_converter(Corrected, lambda graph, estimator, features: estimator.to_graph(graph, features))
