"""Adds a user's actions to the built-in model, with no need for the motion data.

The network stays as it is. A gate on its embedding takes over near the user's windows, and elsewhere
leaves the answer to the network, so the old actions survive. It also gives way where the network is surer
of an old action than it was in the user's clips: a skip looks like a run, but a run does more so.
"""

import functools
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN
from harec_export.builtin import EXAMPLES_PATH
from harec_export.builtin.corrections import Corrected, correcting
from harec_export.builtin.frozen import FrozenClassifier, Rows
from harec_export.builtin.notability import notability
from harec_export.builtin.targets import RESTING
from harec_export.classifiers.weak_labels import resolve_weak_labels
from harec_export.onnx_export.graph import Graph, register_converter

_DEFER = ""  # the gate's class for "ask the network"; no label is empty
_CENTRES_A_LABEL = 60
_RECENT_ACTIVITY = "activity/mean/4s/4of4"
_QUIET_SHARE = 0.6
_SHARPNESS = 5.0
_EMPHASIS = 2.0  # the weight of each of the user's labels against that of one built-in label
_USUAL_SURENESS = 0.5  # the quantile, over a new action's windows, of the network's log-odds for an old one
_YIELDING = 3.0  # the gate's loss in log-odds for each one of the network's above that
_LEAST_DOUBT = 0.01  # smaller chances differ by noise alone
_NEVER = 1e4


class ExtendedNetwork(ClassifierMixin, BaseEstimator):
    # For checkpoints of format 1, which do not save these.
    sharpness_ = 5.0
    yielding_, least_doubt_, ceilings_ = 0.0, 0.01, np.zeros((1, 1), np.float32)

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: Rows, y: NDArray[np.str_], bags: NDArray[np.int64]) -> Self:
        self.network_, self.sharpness_ = FrozenClassifier.builtin(), _SHARPNESS
        old_labels = np.array(builtin_info().labels)
        self.classes_ = np.union1d(old_labels, y[y != _DEFER])
        embeddings, probabilities = self.network_.answer(X)
        acting = self._acting(X, old_labels[probabilities.argmax(axis=1)], y, bags)
        taught, labels = normalize(embeddings[acting]), y[acting]
        with np.load(EXAMPLES_PATH) as examples:
            known, known_labels = normalize(examples["embeddings"].astype(np.float32)), examples["labels"]
        self.centres_ = np.concatenate(
            [self._centres(taught[labels == label]) for label in np.unique(labels)]
        )

        _, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        weights = _EMPHASIS * len(known) / len(old_labels) / counts[codes]
        gate = LogisticRegression(C=10, max_iter=2000).fit(
            self._closeness(np.concatenate([taught, known])),
            np.concatenate([labels, np.where(np.isin(known_labels, labels), known_labels, _DEFER)]),
            np.concatenate([weights, np.ones(len(known))]),
        )
        missing = len(gate.classes_) - len(gate.coef_)  # with two classes, the first one's row is implied
        self.gate_weights_ = np.pad(gate.coef_, ((missing, 0), (0, 0))).T.astype(np.float32)
        self.gate_biases_ = np.pad(gate.intercept_, (missing, 0)).astype(np.float32)
        self.deferring_ = (gate.classes_[:, None] == _DEFER).astype(np.float32)
        self.gate_columns_ = (gate.classes_[:, None] == self.classes_).astype(np.float32)
        self.network_columns_ = (old_labels[:, None] == self.classes_).astype(np.float32)

        self.yielding_, self.least_doubt_ = _YIELDING, _LEAST_DOUBT
        # The gate has seen the user's own examples of any old action that is among their labels.
        guarded = ~np.isin(old_labels, (UNKNOWN, *RESTING, *labels))
        self.ceilings_ = np.full((len(gate.classes_), len(old_labels)), _NEVER, np.float32)
        for row in np.flatnonzero(~np.isin(gate.classes_, (_DEFER, *old_labels))):
            sureness = self._sureness(probabilities[acting][labels == gate.classes_[row]])
            self.ceilings_[row, guarded] = np.quantile(sureness, _USUAL_SURENESS, axis=0)[guarded].clip(min=0)
        return self

    def predict_proba(self, X: Rows) -> Rows:
        embeddings, probabilities = self.network_.answer(X)
        closeness = self._closeness(normalize(embeddings))
        excess = (self._sureness(probabilities)[:, None] - self.ceilings_).max(axis=2).clip(min=0)
        gate = softmax(closeness @ self.gate_weights_ + self.gate_biases_ - self.yielding_ * excess, axis=1)
        deferred = (gate @ self.deferring_) * (probabilities @ self.network_columns_)
        return np.asarray(gate @ self.gate_columns_ + deferred)

    def predict(self, X: Rows) -> NDArray[np.str_]:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])

    def to_graph(self, graph: Graph, features: str) -> str:
        embedding, probabilities = self.network_.to_graph(graph, features)
        cosines = graph.add("MatMul", graph.add("LpNormalization", embedding, axis=1), self.centres_.T)
        closeness = graph.add("Exp", graph.add("Mul", graph.add("Sub", cosines, 1.0), self.sharpness_))
        chance = graph.add("Add", probabilities, self.least_doubt_)
        odds = graph.add("Div", chance, graph.add("Sub", 1 + self.least_doubt_, probabilities))
        sureness = graph.add("Unsqueeze", graph.add("Log", odds), np.array([1]))
        excess = graph.add("ReduceMax", graph.add("Sub", sureness, self.ceilings_), axes=[2], keepdims=0)
        logits = graph.add("Gemm", closeness, self.gate_weights_, self.gate_biases_)
        yielded = graph.add("Mul", graph.add("Relu", excess), self.yielding_)
        gate = graph.add("Softmax", graph.add("Sub", logits, yielded), axis=1)
        known = graph.add("MatMul", probabilities, self.network_columns_)
        deferred = graph.add("Mul", graph.add("MatMul", gate, self.deferring_), known)
        return graph.add("Add", graph.add("MatMul", gate, self.gate_columns_), deferred)

    def _acting(
        self, X: Rows, answers: NDArray[np.str_], y: NDArray[np.str_], bags: NDArray[np.int64]
    ) -> NDArray[np.bool_]:
        """Leaves out the pauses round an action: rest with far less movement than is usual in its clip."""
        _, clips = np.unique(bags, return_inverse=True)
        # Busy hands are "still" to the network, and a new gesture must not be taken for a pause.
        flow = X[:, builtin_info().settings.slices()[_RECENT_ACTIVITY].start]
        usual = np.bincount(clips, flow) / np.bincount(clips)
        paused = np.isin(answers, RESTING) & ~np.isin(y, RESTING) & (flow < _QUIET_SHARE * usual[clips])
        return np.asarray(~paused)

    def _centres(self, rows: Rows) -> Rows:
        rows = np.unique(rows.round(2), axis=0)  # k-means cannot part rows that differ only by rounding
        count = min(_CENTRES_A_LABEL, len(rows))
        return np.asarray(normalize(KMeans(count, random_state=self.random_state).fit(rows).cluster_centers_))

    def _sureness(self, probabilities: Rows) -> Rows:
        return np.log((probabilities + self.least_doubt_) / (1 + self.least_doubt_ - probabilities))

    def _closeness(self, directions: Rows) -> Rows:
        return np.asarray(np.exp(self.sharpness_ * (directions @ self.centres_.T - 1)))


register_converter(ExtendedNetwork, lambda graph, estimator, features: estimator.to_graph(graph, features))

# What skops must trust to load a checkpoint of an extended model.
TRUSTED_TYPES: tuple[type, ...] = (Corrected, ExtendedNetwork, FrozenClassifier)


@functools.cache
def builtin_info() -> ModelInfo:
    """The built-in model's labels, thresholds and the settings with which to describe new clips."""
    return Model(BUILTIN_PATH).info


def fit_extension(
    X: Rows, y: NDArray[np.str_], *, bags: NDArray[np.int64], groups: Any, seed: int
) -> ExtendedNetwork | Corrected:
    """A classifier of the built-in labels and those in `y`, with the contract of `fit_classifier`.

    One new label is enough. The filler of its clips is left to the built-in model.
    """
    y = np.asarray(y, str)
    local = correcting(X, y, bags, builtin_info())
    if local.all():
        return Corrected(FrozenClassifier.builtin(), seed).fit(X, y, bags, builtin_info())
    given = np.where(local, UNKNOWN, y)
    rows, labels = resolve_weak_labels(
        X, given, bags=bags, groups=groups, seed=seed, notability=notability(X, bags)
    )
    extended = ExtendedNetwork(seed).fit(X[rows], np.where(labels == UNKNOWN, _DEFER, labels), bags[rows])
    return (
        Corrected(extended, seed).fit(X[local], y[local], bags[local], builtin_info())
        if local.any()
        else extended
    )
