"""Stores a user's own thresholds in a model, in place of those that it has for the same labels."""

import json
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import onnx

from harec_edge.events.interpreter import event_thresholds
from harec_edge.files import atomic_path
from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_edge.models.metadata import METADATA_KEY, ModelInfo
from harec_export.data.dataset import speller


def with_thresholds(info: ModelInfo, chosen: Mapping[str, float] | None) -> ModelInfo:
    """Checks the thresholds as `Recognizer` does, but takes their labels in any letter case."""
    spell = speller(info.labels)
    if isinstance(chosen, Mapping):
        chosen = {spell(str(label)): value for label, value in chosen.items()}
    in_force = event_thresholds(info, {} if chosen is None else chosen)
    return replace(
        info, thresholds={label: float(in_force[label]) for label in (*info.thresholds, *(chosen or ()))}
    )


def store_thresholds(
    model: str | os.PathLike[str], path: str | os.PathLike[str], thresholds: Mapping[str, float]
) -> None:
    """Writes a copy of an ONNX model, or of "builtin", that differs only in these thresholds."""
    info = with_thresholds(Model(model).info, thresholds)
    copy = onnx.load_from_string((BUILTIN_PATH if model == "builtin" else Path(model)).read_bytes())
    for entry in copy.metadata_props:
        if entry.key == METADATA_KEY:  # the rest stays as written, for whichever release could read it
            entry.value = json.dumps(json.loads(entry.value) | {"thresholds": info.thresholds})
    with atomic_path(Path(path)) as partial:
        partial.write_bytes(copy.SerializeToString())
