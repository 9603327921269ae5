"""Multiple-instance boosting under the noisy-OR model, for all classes at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from harec_export.classifiers.gaussians import class_moments, discriminant

# A discriminant is too sure of its own training data, and its votes would all be -1 or 1.
_TEMPERATURE = 2


class Pool(NamedTuple):
    """Weak classifiers. Each is a linear discriminant that reads only some of the features."""

    weights: NDArray[Any]  # [feature, classifier, class]
    intercepts: NDArray[Any]  # [classifier, class]

    def votes(self, X: NDArray[Any]) -> NDArray[Any]:
        """[instance, classifier, class], from -1 (surely not that class) to 1 (surely)."""
        scores = np.tensordot(X, self.weights, axes=1) + self.intercepts
        return np.asarray(2 * softmax(scores, axis=2) - 1)

    def take(self, chosen: NDArray[np.intp]) -> "Pool":
        return Pool(self.weights[:, chosen], self.intercepts[chosen])


def fit_pool(X: NDArray[np.float32], codes: NDArray[np.intp], subsets: NDArray[np.intp]) -> Pool:
    """A weak classifier for each row of `subsets`, which lists the features that it reads."""
    means, covariance = class_moments(X, codes)
    weights = np.zeros((X.shape[1], len(subsets), len(means)), np.float32)
    intercepts = np.zeros(weights.shape[1:], np.float32)
    for index, subset in enumerate(subsets):
        weights[subset, index], intercepts[index] = discriminant(
            means[:, subset], covariance[np.ix_(subset, subset)]
        )
    return Pool(weights / _TEMPERATURE, intercepts / _TEMPERATURE)


def log_likelihood(scores: NDArray[Any], starts: NDArray[np.intp], classes: NDArray[np.intp]) -> NDArray[Any]:
    """The bags' log-likelihood under each candidate of `scores[instance, candidate, class]`.

    Bags are runs of instances that begin at `starts`. An instance's probability is the sigmoid p of its
    score and a bag's is 1 - prod(1 - p). A bag is positive for its class and negative for every other.
    """
    terms = -np.add.reduceat(np.log1p(np.exp(scores)), starts)
    own = np.arange(len(starts)), slice(None), classes
    terms[own] = np.log(-np.expm1(terms[own]))
    return np.asarray(terms.sum(axis=(0, 2), dtype=np.float64))


def boost(
    votes: NDArray[np.float32],
    scores: NDArray[Any],
    bags: NDArray[np.intp],
    codes: NDArray[np.intp],
    rounds: int,
) -> NDArray[np.intp]:
    """Each round adds to `scores` the unused weak classifier whose votes give the highest likelihood.

    `bags` is sorted. Returns the numbers of the chosen classifiers.
    """
    starts = np.unique(bags, return_index=True)[1]
    chosen: list[int] = []
    for _ in range(rounds):
        likelihoods = log_likelihood(scores[:, None] + votes, starts, codes[starts])
        likelihoods[chosen] = -np.inf
        chosen.append(int(likelihoods.argmax()))
        scores = scores + votes[:, chosen[-1]]
    return np.array(chosen)
