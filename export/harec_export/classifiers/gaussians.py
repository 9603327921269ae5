"""Gaussian classes with equal priors and one covariance, whose log-odds are linear."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# For features of unit variance. Keeps the covariance invertible when there are fewer rows than features.
_RIDGE = 0.1


def class_moments(X: NDArray[Any], codes: NDArray[np.intp]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each class's mean, and the covariance about those means."""
    means = np.stack([X[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    residuals = X - means[codes]
    return means, residuals.T @ residuals / len(X)


def discriminant(means: NDArray[Any], covariance: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Weights[feature, class] and intercepts whose softmax is each class's probability."""
    weights = np.linalg.solve(covariance + _RIDGE * np.eye(len(covariance)), means.T)
    return weights, -(means.T * weights).sum(axis=0) / 2
