"""Training, evaluation and ONNX export for harec-edge.

Names are imported on first use, so that `harec --help` and extraction workers never load scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from harec_export.checkpoint import Checkpoint as Checkpoint
    from harec_export.dataset import Clip as Clip
    from harec_export.dataset import read_dataset as read_dataset
    from harec_export.evaluation import cross_validate as cross_validate
    from harec_export.evaluation import evaluate_model as evaluate_model
    from harec_export.evaluation import evaluate_splits as evaluate_splits
    from harec_export.exporting import export_model as export_model
    from harec_export.recipe import Recipe as Recipe
    from harec_export.scorecard import Scorecard as Scorecard
    from harec_export.splits import Split as Split
    from harec_export.splits import make_splits as make_splits
    from harec_export.training import train as train
    from harec_export.workers import Workers as Workers

_MODULES = {
    "Checkpoint": "checkpoint",
    "Clip": "dataset",
    "Recipe": "recipe",
    "Scorecard": "scorecard",
    "Split": "splits",
    "Workers": "workers",
    "cross_validate": "evaluation",
    "evaluate_model": "evaluation",
    "evaluate_splits": "evaluation",
    "export_model": "exporting",
    "make_splits": "splits",
    "read_dataset": "dataset",
    "train": "training",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
