"""The hybrid-mil paper's classifier: multiple-instance boosting with the Iterative Querying Heuristic."""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from harec_export.classifiers.base import WindowClassifier, numbered
from harec_export.classifiers.boosting import Pool, boost, fit_pool
from harec_export.classifiers.sampling import ranks_within
from harec_export.classifiers.scaling import TailScaler
from harec_export.onnx_export.graph import Graph

# A weak classifier reads a quarter of the features, within these bounds.
_FEWEST_FEATURES = 8
_MOST_FEATURES = 160
# A classifier that only chooses instances for the next query is this many times smaller than the last.
_DRAFT_DIVISOR = 8


class _Instances(NamedTuple):
    """Scaled rows in order of bag."""

    X: NDArray[np.float32]
    codes: NDArray[np.intp]
    bags: NDArray[np.intp]

    def take(self, rows: NDArray[Any]) -> "_Instances":
        return _Instances(self.X[rows], self.codes[rows], self.bags[rows])

    def own(self, scores: NDArray[Any]) -> NDArray[np.bool_]:
        """Marks each instance's score for the class of its bag."""
        return np.asarray(self.codes[:, None] == np.arange(scores.shape[1]))


class MultipleInstanceBoost(WindowClassifier):
    """A boosted classifier whose likelihood needs only one instance of each bag to show the bag's label.

    It chooses `rounds` weak classifiers out of `candidates`. Each of the heuristic's `queries` draws
    `drawn` new instances from every bag, keeps the bag's `kept` likeliest positives and `kept` hardest
    negatives, and retrains on those; with `queries=0` every instance is used. `cascade` adds a second
    stage for what passes a threshold that misses no training bag.

    After fitting, `instances_` is the number that the first stage was last trained on.
    """

    def __init__(
        self,
        rounds: int = 16,
        candidates: int = 48,
        queries: int = 3,
        drawn: int = 8,
        kept: int = 5,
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
        if not 1 <= self.rounds <= self.candidates or self.queries < 0 or min(self.drawn, self.kept) < 1:
            raise ValueError(f"expected 1 <= rounds <= candidates, queries >= 0, drawn and kept >= 1: {self}")
        bag_of = numbered(bags, np.arange(len(codes))) * len(self.classes_) + codes
        order = np.argsort(bag_of, kind="stable")
        self.scaler_ = TailScaler().fit(features)
        everything = _Instances(self.scaler_.transform(features[order]), codes[order], bag_of[order])
        # Unanimous votes give a probability of about 0.95, however many classes share the rest.
        self.step_ = float(3 + np.log(len(self.classes_))) / self.rounds
        rng = np.random.default_rng(self.random_state)

        first = self._query(everything, rng)
        # Plain tuples, which a checkpoint can hold.
        self.stages_: list[tuple[Any, ...]] = [tuple(first)]
        if self.cascade:
            self.stages_.append(tuple(self._second_stage(first, everything, rng)))
        return self

    def _query(self, everything: _Instances, rng: np.random.Generator) -> Pool:
        """The Iterative Querying Heuristic. With no classifier yet, its first choice is a random one."""
        turn = ranks_within(everything.bags, rng.random(len(everything.X))) - 2 * self.kept
        rows = np.flatnonzero(turn < 0) if self.queries else np.arange(len(turn))
        for query in range(self.queries - 1):
            draft = self._train(everything.take(rows), rng, divisor=_DRAFT_DIVISOR)
            rows = np.union1d(rows, np.flatnonzero(turn // self.drawn == query))
            seen = everything.take(rows)
            scores = self._scores(draft, seen.X)
            own = seen.own(scores)
            as_positive = ranks_within(seen.bags, -scores[own])
            as_negative = ranks_within(seen.bags, -np.where(own, -np.inf, scores).max(axis=1))
            rows = rows[np.minimum(as_positive, as_negative) < self.kept]
        self.instances_ = len(rows)
        return self._train(everything.take(rows), rng)

    def _second_stage(self, first: Pool, everything: _Instances, rng: np.random.Generator) -> Pool:
        scores = self._scores(first, everything.X)
        own = everything.own(scores)
        best_of_bag = ranks_within(everything.bags, -scores[own]) == 0
        self.pass_marks_ = np.where(own, scores, np.inf)[best_of_bag].min(axis=0)
        remaining = np.flatnonzero(self._gate(scores).any(axis=1))
        return self._train(everything.take(remaining), rng, scores[remaining])

    def _train(
        self,
        instances: _Instances,
        rng: np.random.Generator,
        earlier: NDArray[Any] | None = None,
        divisor: int = 1,
    ) -> Pool:
        """One stage. A second one adds to the `earlier` scores where they pass."""
        X, codes, bags = instances
        candidates, rounds = (max(1, count // divisor) for count in (self.candidates, self.rounds))
        width = np.clip(X.shape[1] // 4, _FEWEST_FEATURES, _MOST_FEATURES)
        pool = fit_pool(X, codes, rng.random((candidates, X.shape[1])).argsort(axis=1)[:, :width])
        votes = self.step_ * self.rounds / rounds * pool.votes(X)
        if earlier is None:
            earlier = np.zeros_like(votes[:, 0])
        else:
            votes *= self._gate(earlier)[:, None]
        return pool.take(boost(votes, earlier, bags, codes, rounds))

    def _scores(self, stage: Pool, scaled: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self.step_ * stage.votes(scaled).sum(axis=1))

    def _gate(self, scores: NDArray[Any]) -> NDArray[Any]:
        """1 from the pass mark up. A ramp below it, not a step, keeps rounding from changing an answer."""
        return np.asarray(np.clip(scores - (self.pass_marks_ - 1), 0, 1))

    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        scaled = self.scaler_.transform(X).astype(np.float64)
        scores, *later = (self._scores(Pool(*stage), scaled) for stage in self.stages_)
        if later:
            scores = scores + self._gate(scores) * later[0]
        chances = expit(scores)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def to_graph(self, graph: Graph, features: str) -> str:
        scaled = self.scaler_.to_graph(graph, features)
        scores, *later = (self._scores_to_graph(graph, Pool(*stage), scaled) for stage in self.stages_)
        if later:
            gate = graph.add("Clip", graph.add("Sub", scores, self.pass_marks_ - 1), 0.0, 1.0)
            scores = graph.add("Add", scores, graph.add("Mul", gate, later[0]))
        return graph.add("LpNormalization", graph.add("Sigmoid", scores), axis=1, p=1)

    def _scores_to_graph(self, graph: Graph, stage: Pool, scaled: str) -> str:
        features, rounds, classes = stage.weights.shape
        flat = graph.add("Gemm", scaled, stage.weights.reshape(features, -1), stage.intercepts.ravel())
        chances = graph.add("Softmax", graph.add("Reshape", flat, np.array([-1, rounds, classes])), axis=2)
        total = graph.add("ReduceSum", chances, np.array([1]), keepdims=0)
        return graph.add("Sub", graph.add("Mul", total, 2 * self.step_), rounds * self.step_)
