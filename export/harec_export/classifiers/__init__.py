"""The classifiers by name. Importing this registers their ONNX converters with skl2onnx."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import has_fit_parameter

from harec_edge.errors import DataError, HarecValueError
from harec_edge.results import UNKNOWN
from harec_export.classifiers.base import numbered
from harec_export.classifiers.kernel.estimator import KernelClassifier
from harec_export.classifiers.kernel.space import Space
from harec_export.classifiers.lda import LinearDiscriminant
from harec_export.classifiers.mil import MultipleInstanceBoost
from harec_export.classifiers.scaling import TailScaler
from harec_export.classifiers.svm import PairwiseSVM
from harec_export.classifiers.weak_labels import resolve_weak_labels
from harec_export.onnx_export.graph import register_converter

__all__ = [
    "CLASSIFIERS",
    "TRUSTED_TYPES",
    "KernelClassifier",
    "LinearDiscriminant",
    "MultipleInstanceBoost",
    "PairwiseSVM",
    "fit_classifier",
]

_BY_NAME: dict[str, Callable[[int], Any]] = {
    "kernel": lambda seed: KernelClassifier(random_state=seed),
    "svm": lambda seed: PairwiseSVM(random_state=seed),
    "mil": lambda seed: MultipleInstanceBoost(random_state=seed),
    "lda": lambda seed: LinearDiscriminant(),
}
CLASSIFIERS = tuple(_BY_NAME)
_COUNTER_EXAMPLES_A_BAG = 10
# What a checkpoint may hold, beyond the types that skops itself trusts.
TRUSTED_TYPES: tuple[type, ...] = (
    KernelClassifier,
    LinearDiscriminant,
    MultipleInstanceBoost,
    PairwiseSVM,
    Space,
    TailScaler,
)

for _type in (KernelClassifier, LinearDiscriminant, MultipleInstanceBoost, PairwiseSVM):
    register_converter(_type, lambda graph, estimator, features: estimator.to_graph(graph, features))


def fit_classifier(
    name: str,
    X: ArrayLike,
    y: ArrayLike,
    *,
    bags: ArrayLike,
    groups: ArrayLike,
    seed: int,
    embedding: int = 0,
    counter_examples: NDArray[np.float32] | None = None,
    notability: NDArray[np.float64] | None = None,
) -> Any:
    """Fit the named classifier on windows that each carry their clip's label.

    `bags` is each row's clip and `groups` its person; a clip's rows are in order of time. The result
    may have an "unknown" class that `y` lacks, for what the clips of several labels have in common, and for
    the rows `counter_examples`. The last `embedding` values of a row come from the body network.
    `notability` is as for `resolve_weak_labels`.
    """
    if name not in _BY_NAME:
        raise HarecValueError(f"expected a classifier among {', '.join(CLASSIFIERS)}, got {name!r}")
    features, labels = np.asarray(X, np.float32), np.asarray(y, str)
    if name != "kernel" and len(found := np.unique(labels)) < 2:
        raise DataError(f"the {name} classifier needs at least two labels, got {found.tolist()}")
    rows, labels = resolve_weak_labels(
        features, labels, bags=bags, groups=groups, seed=seed, notability=notability
    )
    estimator, features = _BY_NAME[name](seed), features if len(rows) == len(features) else features[rows]
    clips, people = (numbered(ids, rows)[rows] for ids in (bags, groups))
    if name == "kernel":
        return estimator.set_params(embedding=embedding).fit(
            features, labels, clips, people, counter_examples
        )
    if counter_examples is not None:
        # As clips of "unknown", no more than the taught windows, which would else be outweighed.
        added = counter_examples[:: -(-len(counter_examples) // len(features))]
        added_clips = np.arange(len(added)) // _COUNTER_EXAMPLES_A_BAG
        features, labels = np.concatenate([features, added]), np.append(labels, [UNKNOWN] * len(added))
        clips = np.append(clips, clips.max() + 1 + added_clips)
        people = np.append(people, added_clips % (people.max() + 1))
    ids = {"bags": clips, "groups": people}
    return estimator.fit(
        features, labels, **{key: ids[key] for key in ids if has_fit_parameter(estimator, key)}
    )
