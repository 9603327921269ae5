"""What the papers' classifiers share: scikit-learn's input checks, and labels that follow probabilities."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from harec_export.onnx_export.graph import Graph


class WindowClassifier(ClassifierMixin, BaseEstimator, ABC):
    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._probabilities(validate_data(self, X, dtype=np.float32, reset=False))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    @abstractmethod
    def to_graph(self, graph: Graph, features: str) -> str:
        """Add `predict_proba` to an ONNX graph and return the result's name."""

    @abstractmethod
    def _probabilities(self, X: NDArray[np.float32]) -> NDArray[np.float64]: ...

    def _begin_fit(self, X: ArrayLike, y: ArrayLike) -> tuple[NDArray[np.float32], NDArray[np.intp]]:
        """Check the training data, set `classes_`, and return the features and each row's class number."""
        features, labels = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(f"expected at least two classes, received one class: {self.classes_[0]}")
        return features, codes


def numbered(ids: ArrayLike | None, default: NDArray[np.intp]) -> NDArray[np.intp]:
    """Bag or group ids as numbers from 0."""
    return default if ids is None else np.unique(np.asarray(ids), return_inverse=True)[1]
