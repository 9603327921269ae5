"""Turns a fitted scikit-learn classifier into one self-describing ONNX file, and checks that they agree."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx.utils import Extractor
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType

from harec_edge.errors import HarecTypeError, HarecValueError, ModelError
from harec_edge.features.settings import DEFAULT_SETTINGS, FeatureSettings
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import Model, builtin_body
from harec_edge.models.metadata import ModelInfo
from harec_export.onnx_export.packaging import package

TOLERANCE = 1e-3  # in probability: onnxruntime computes in float32, scikit-learn mostly in float64
_OPSETS = {"": 17, "ai.onnx.ml": 3}  # the oldest supported onnxruntime runs these
_MAX_EXAMPLES = 1000


def export_model(
    estimator: Any,
    path: str | os.PathLike[str],
    *,
    settings: FeatureSettings = DEFAULT_SETTINGS,
    examples: ArrayLike | None = None,
    method: str = "custom",
    labels: Sequence[str] | None = None,
    resting: Sequence[str] = (),
    thresholds: Mapping[str, float] | None = None,
    training: Mapping[str, Any] | None = None,
    body: BodyNetwork | None = None,
) -> float:
    """Writes a model that `Recognizer` loads. Returns the largest difference in probability seen.

    `estimator` is fitted on windows described with `settings` and has `predict_proba`. `labels` names its
    `classes_`, in order. Nothing is written unless onnxruntime and scikit-learn agree on `examples`, a few
    feature rows; without them, probes are made from the rows that the estimator stores. The file carries a
    copy of `body`, by default the built-in model's, which is the one that `describe` runs.
    """
    _check_estimator(estimator, settings)
    names = tuple(str(label) for label in (estimator.classes_ if labels is None else labels))
    if len(names) != len(estimator.classes_):
        raise HarecValueError(f"expected {len(estimator.classes_)} labels, one a class, got {len(names)}")
    info = ModelInfo(names, settings, method, tuple(resting), dict(thresholds or {}), dict(training or {}))
    rows = _probes(estimator, settings.size) if examples is None else _checked(examples, settings.size)

    data = package(_convert(estimator, settings.size, len(names)), info, (body or builtin_body()).data)
    difference = _verify(estimator, Model.from_bytes(data, str(path)), rows)
    with atomic_path(Path(path)) as partial:
        partial.write_bytes(data)
    return difference


def _check_estimator(estimator: Any, settings: FeatureSettings) -> None:
    kind = type(estimator).__name__
    if not hasattr(estimator, "classes_"):
        raise HarecTypeError(f"expected a fitted scikit-learn classifier, got a {kind} without classes_")
    if not hasattr(estimator, "predict_proba"):
        raise HarecTypeError(
            f"expected a classifier with predict_proba, got a {kind} without: "
            "wrap it in CalibratedClassifierCV"
        )
    width = getattr(estimator, "n_features_in_", settings.size)
    if width != settings.size:
        raise HarecValueError(
            f"the settings describe {settings.size} features, the classifier was fitted on {width}: "
            "pass the settings that its features were made with"
        )


def _checked(examples: ArrayLike, size: int) -> NDArray[np.float32]:
    rows = np.asarray(examples, np.float32)
    if rows.ndim != 2 or rows.shape[1] != size or len(rows) == 0:
        raise HarecValueError(f"expected examples of shape (n, {size}) with n > 0, got {rows.shape}")
    rows = np.ascontiguousarray(rows[:: -(-len(rows) // _MAX_EXAMPLES)])
    if not np.isfinite(rows).all():
        raise HarecValueError("expected finite examples, got NaN or infinity")
    return rows


def _stored_rows(part: Any, size: int) -> Iterator[NDArray[Any]]:
    """Support vectors, means and weights: the places where the estimator's answer changes."""
    if isinstance(part, np.ndarray):
        if part.dtype.kind == "f" and part.shape[-1:] == (size,):
            yield part.reshape(-1, size)[:50]
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _stored_rows(item, size)
    elif hasattr(part, "predict") or hasattr(part, "transform") or hasattr(part, "calibrators"):
        yield from _stored_rows(list(vars(part).values()), size)


def _probes(estimator: Any, size: int) -> NDArray[np.float32]:
    generator = np.random.default_rng(0)
    noise = generator.random((100, size)) * np.geomspace(1e-3, 1, 100)[:, None]
    stored = np.concatenate([noise[:1], *_stored_rows(estimator, size)])
    pairs = stored[generator.integers(len(stored), size=(2, 100))]
    rows = _checked(np.nan_to_num(np.concatenate([noise, stored, pairs.mean(axis=0)])), size)
    if np.ptp(estimator.predict_proba(rows), axis=0).max() < 20 * TOLERANCE:
        raise HarecValueError(
            "the classifier answers every probe alike, so the export cannot be checked: "
            "pass some of its training rows as examples="
        )
    return rows


def _convert(estimator: Any, size: int, classes: int) -> onnx.ModelProto:
    try:
        with warnings.catch_warnings():
            # skl2onnx reads attributes that scikit-learn has deprecated, for every SVC.
            warnings.simplefilter("ignore", FutureWarning)
            model: onnx.ModelProto = convert_sklearn(
                estimator,
                name="harec",
                initial_types=[("features", FloatTensorType([None, size]))],
                final_types=[("estimator_label", None), ("probabilities", None)],
                options={"zipmap": False},
                target_opset=_OPSETS,
            )
    except (RuntimeError, NameError, ValueError, TypeError, AttributeError) as error:
        reason = str(error).partition("\n")[0]
        raise ModelError(f"skl2onnx cannot convert a {type(estimator).__name__}: {reason}") from error

    # An estimator's own label may be a string, and need not be its most probable class.
    needed = Extractor(model).extract_model(["features"], ["probabilities"]).graph
    graph = model.graph  # kept for its name and its producer's, which the extractor replaces
    del graph.node[:], graph.initializer[:], graph.output[:]
    graph.node.extend(needed.node)
    graph.initializer.extend(needed.initializer)
    for node in graph.node:  # free the name for our own output
        for names in (node.input, node.output):
            names[:] = ["inner_label" if name == "label" else name for name in names]
    graph.node.append(onnx.helper.make_node("ArgMax", ["probabilities"], ["label"], axis=1, keepdims=0))
    graph.output.extend(
        [
            onnx.helper.make_tensor_value_info("label", onnx.TensorProto.INT64, [None]),
            onnx.helper.make_tensor_value_info("probabilities", onnx.TensorProto.FLOAT, [None, classes]),
        ]
    )
    # skl2onnx lists operator sets in hash order, which would make equal models differ as files.
    versions = {"": _OPSETS[""]} | {entry.domain: entry.version for entry in model.opset_import}
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*entry) for entry in sorted(versions.items()))
    return model


def _verify(estimator: Any, model: Model, rows: NDArray[np.float32]) -> float:
    expected = np.asarray(estimator.predict_proba(rows))
    received = model.probabilities(rows)
    difference = float(np.abs(expected - received).max())
    chosen = expected[np.arange(len(rows)), received.argmax(axis=1)]
    other_labels = int(np.count_nonzero(expected.max(axis=1) - chosen > TOLERANCE))  # a tie may go either way
    if other_labels or not difference <= TOLERANCE:
        raise ModelError(
            f"onnxruntime disagrees with scikit-learn, so nothing was written: "
            f"probabilities differ by up to {difference:.2g} (expected at most {TOLERANCE}), "
            f"and {other_labels} of {len(rows)} labels differ"
        )
    return difference
