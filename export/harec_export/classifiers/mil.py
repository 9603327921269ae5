"""The hybrid-mil paper's classifier: multiple-instance boosting with the Iterative Querying Heuristic."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto
from scipy.special import log_expit, softmax

from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.boosting import Stumps, boost
from harec_export.classifiers.onnx_graph import Graph
from harec_export.classifiers.sampling import ranks_within

# The classifiers that only choose instances for the next query are this many times shorter than the last.
_DRAFT_DIVISOR = 8


class MultipleInstanceBoost(WindowClassifier):
    """Boosted stumps that need only one instance of each bag to show the bag's label.

    There are `rounds` stumps, each the best of `candidates`. Each of the heuristic's `queries` draws
    `drawn` new instances from every bag, keeps the bag's `kept` likeliest positives and `kept` hardest
    negatives, and retrains on those; with `queries=0` every instance is used. `cascade` adds a second
    stage for what passes a threshold that misses no training bag.

    After fitting, `evaluations_` counts how often a stump was applied to an instance.
    """

    def __init__(
        self,
        rounds: int = 600,
        candidates: int = 64,
        queries: int = 3,
        drawn: int = 8,
        kept: int = 3,
        cascade: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.rounds = rounds
        self.candidates = candidates
        self.queries = queries
        self.drawn = drawn
        self.kept = kept
        self.cascade = cascade
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, bags: ArrayLike | None = None) -> Self:
        """Rows with the same bag and label form one bag. Without `bags`, each row is its own."""
        features, codes = self._begin_fit(X, y)
        bag_of = numbered(numbered(bags, np.arange(len(codes))) * len(self.classes_) + codes, codes)
        positive = codes[:, None] == np.arange(len(self.classes_))
        rng = np.random.default_rng(self.random_state)
        self.evaluations_ = 0

        rows = self._query(features, bag_of, positive, rng)
        first = self._first_stage(features[rows], bag_of[rows], positive[rows], self.rounds, rng)
        # Plain tuples, which a checkpoint can hold.
        self.stages_ = [tuple(first)]
        if self.cascade:
            self.stages_.append(tuple(self._second_stage(first, features, bag_of, positive, rng)))
        return self

    def _query(
        self,
        X: NDArray[np.float32],
        bags: NDArray[np.intp],
        positive: NDArray[np.bool_],
        rng: np.random.Generator,
    ) -> NDArray[np.intp]:
        """The Iterative Querying Heuristic: the rows that the final classifier is trained on."""
        if self.queries == 0:
            return np.arange(len(X))
        turn = ranks_within(bags, rng.random(len(X)))
        # With no classifier yet, the first choice is a random one.
        rows = np.flatnonzero(turn < 2 * self.kept)
        for query in range(self.queries - 1):
            rounds = max(1, self.rounds // _DRAFT_DIVISOR)
            draft = self._first_stage(X[rows], bags[rows], positive[rows], rounds, rng)
            rows = np.union1d(rows, np.flatnonzero((turn - 2 * self.kept) // self.drawn == query))
            scores = self._scores(draft, X[rows])
            own = scores[positive[rows]]
            rival = np.where(positive[rows], -np.inf, scores).max(axis=1)
            rows = rows[
                np.minimum(ranks_within(bags[rows], -own), ranks_within(bags[rows], -rival)) < self.kept
            ]
        return rows

    def _first_stage(
        self,
        X: NDArray[np.float32],
        bags: NDArray[np.intp],
        positive: NDArray[np.bool_],
        rounds: int,
        rng: np.random.Generator,
    ) -> Stumps:
        # Start where a bag of the usual size has about an even chance of each class.
        prior = -np.log(len(X) / (bags.max() + 1) * positive.shape[1])
        start = np.full(positive.shape, prior, np.float32)
        self.evaluations_ += len(X) * rounds * self.candidates
        stumps = boost(
            X, bags, positive, start, np.ones_like(start), rounds=rounds, candidates=self.candidates, rng=rng
        )
        return stumps._replace(bias=stumps.bias + prior)

    def _second_stage(
        self,
        first: Stumps,
        X: NDArray[np.float32],
        bags: NDArray[np.intp],
        positive: NDArray[np.bool_],
        rng: np.random.Generator,
    ) -> Stumps:
        scores = self._scores(first, X)
        best_of_bag = ranks_within(bags, -scores[positive]) == 0
        self.pass_marks_ = np.where(positive, scores, np.inf)[best_of_bag].min(axis=0)
        gate = self._gate(scores)
        rows = gate.any(axis=1)
        rounds = max(1, self.rounds // 2)
        self.evaluations_ += int(rows.sum()) * rounds * self.candidates
        remaining = X[rows], bags[rows], positive[rows], scores[rows], gate[rows]
        return boost(*remaining, rounds=rounds, candidates=self.candidates, rng=rng)

    def _scores(self, stumps: Stumps, X: NDArray[np.float32]) -> NDArray[np.float64]:
        self.evaluations_ += len(X) * len(stumps.features)
        return stumps.scores(X)

    def _gate(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """1 from the pass mark up. A ramp below it, not a step, keeps rounding from changing an answer."""
        return np.asarray(np.clip(scores - (self.pass_marks_ - 1), 0, 1))

    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        scores, *later = (Stumps(*stage).scores(X) for stage in self.stages_)
        if later:
            scores = scores + self._gate(scores) * later[0]
        return np.asarray(softmax(log_expit(scores), axis=1))

    def to_graph(self, graph: Graph, features: str) -> str:
        scores, *later = (_stage_to_graph(graph, features, stage) for stage in self.stages_)
        if later:
            gate = graph.add("Clip", graph.add("Sub", scores, self.pass_marks_ - 1), 0.0, 1.0)
            scores = graph.add("Add", scores, graph.add("Mul", gate, later[0]))
        # onnxruntime's Sigmoid is imprecise near 0, which is where every class is for an unfamiliar window.
        log_sigmoid = graph.add("Neg", graph.add("Softplus", graph.add("Neg", scores)))
        return graph.add("Softmax", log_sigmoid, axis=1)


def _stage_to_graph(graph: Graph, features: str, stage: tuple[Any, ...]) -> str:
    stumps = Stumps(*stage)
    is_above = graph.add("Greater", graph.add("Gather", features, stumps.features, axis=1), stumps.thresholds)
    return graph.add("Gemm", graph.add("Cast", is_above, to=TensorProto.FLOAT), stumps.votes, stumps.bias)
