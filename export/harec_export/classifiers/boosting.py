"""Multiple-instance boosting of decision stumps under the noisy-OR model, for all classes at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

_LEARNING_RATE = 0.3
_RIDGE = 2.0


class Stumps(NamedTuple):
    """A strong classifier: each stump whose feature is above its threshold adds its votes to the bias."""

    features: NDArray[np.intp]
    thresholds: NDArray[np.float32]
    votes: NDArray[np.float64]  # [stump, class]
    bias: NDArray[np.float64]

    def scores(self, X: NDArray[np.float32]) -> NDArray[np.float64]:
        return np.asarray((X[:, self.features] > self.thresholds) @ self.votes + self.bias)


def likelihood_gradient(
    scores: NDArray[Any], bags: NDArray[np.intp], positive: NDArray[np.bool_]
) -> NDArray[Any]:
    """The derivative of the bags' log-likelihood by each instance's score for each class.

    An instance's probability is the sigmoid p of its score and a bag's is 1 - prod(1 - p).
    `positive[instance, class]` marks the one class of the instance's bag.
    """
    probabilities = expit(scores)
    log_miss = np.bincount(bags, np.logaddexp(0, scores[positive]))
    odds_of_miss = 1 / np.expm1(np.clip(log_miss, 1e-12, 50))
    gradient = -probabilities
    gradient[positive] *= -odds_of_miss[bags]
    return np.asarray(gradient)


def boost(
    X: NDArray[np.float32],
    bags: NDArray[np.intp],
    positive: NDArray[np.bool_],
    start: NDArray[Any],
    gate: NDArray[Any],
    *,
    rounds: int,
    candidates: int,
    rng: np.random.Generator,
) -> Stumps:
    """Fit stumps so that `start + gate * stumps.scores(X)` raises the bags' likelihood.

    Each round draws `candidates` stumps and adds the one whose Newton step raises it most.
    """
    count, classes = positive.shape
    columns = np.ascontiguousarray(X.T)
    scores = start.astype(np.float32)
    stumps = Stumps(
        np.zeros(rounds, np.intp),
        np.zeros(rounds, np.float32),
        np.zeros((rounds, classes)),
        np.zeros(classes),
    )
    for index in range(rounds):
        gradient = likelihood_gradient(scores, bags, positive)
        # For one instance a bag this is the logistic loss's curvature, p (1 - p).
        curvature = np.abs(gradient) * np.maximum(1 - np.abs(gradient), 0.05)
        derivatives = np.hstack([gradient * gate, curvature * gate], dtype=np.float32)

        features = rng.integers(len(columns), size=candidates)
        # Midway between two instances' values, so that thresholds also fall in the gaps between classes.
        thresholds = columns[features, rng.integers(count, size=(2, candidates))].mean(axis=0)
        is_above = columns[features] > thresholds[:, None]
        above = is_above.astype(np.float32) @ derivatives
        sides = np.stack([derivatives.sum(axis=0) - above, above])
        steps = sides[..., :classes] / (sides[..., classes:] + _RIDGE)
        best = (steps * sides[..., :classes]).sum(axis=(0, 2)).argmax()

        low, high = _LEARNING_RATE * steps[:, best]
        scores += gate * np.where(is_above[best, :, None], high, low)
        stumps.features[index], stumps.thresholds[index] = features[best], thresholds[best]
        stumps.votes[index] = high - low
        stumps.bias[:] += low
    return stumps
