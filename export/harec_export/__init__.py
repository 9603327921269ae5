"""Training, evaluation and ONNX export for harec-edge.

Names are imported on first use, so that `harec --help` and extraction workers never load scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harec_export.data.dataset import Clip as Clip
    from harec_export.data.dataset import read_dataset as read_dataset
    from harec_export.data.splits import Split as Split
    from harec_export.data.splits import make_splits as make_splits
    from harec_export.evaluation.continuous.judging import threshold_curves as threshold_curves
    from harec_export.evaluation.continuous.scorecard import EventScorecard as EventScorecard
    from harec_export.evaluation.protocols import cross_validate as cross_validate
    from harec_export.evaluation.protocols import evaluate_events as evaluate_events
    from harec_export.evaluation.protocols import evaluate_model as evaluate_model
    from harec_export.evaluation.protocols import evaluate_splits as evaluate_splits
    from harec_export.evaluation.scorecard import Scorecard as Scorecard
    from harec_export.onnx_export.exporter import export_model as export_model
    from harec_export.onnx_export.thresholds import store_thresholds as store_thresholds
    from harec_export.training.checkpoint import Checkpoint as Checkpoint
    from harec_export.training.recipe import Recipe as Recipe
    from harec_export.training.trainer import train as train
    from harec_export.workers import Workers as Workers

_MODULES = {
    "Checkpoint": "training.checkpoint",
    "Clip": "data.dataset",
    "EventScorecard": "evaluation.continuous.scorecard",
    "Recipe": "training.recipe",
    "Scorecard": "evaluation.scorecard",
    "Split": "data.splits",
    "Workers": "workers",
    "cross_validate": "evaluation.protocols",
    "evaluate_events": "evaluation.protocols",
    "evaluate_model": "evaluation.protocols",
    "evaluate_splits": "evaluation.protocols",
    "export_model": "onnx_export.exporter",
    "make_splits": "data.splits",
    "read_dataset": "data.dataset",
    "store_thresholds": "onnx_export.thresholds",
    "threshold_curves": "evaluation.continuous.judging",
    "train": "training.trainer",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
