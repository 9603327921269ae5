"""Human action recognition for a fixed camera."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Any

from harec_edge.errors import DataError, HarecError, HarecTypeError, HarecValueError, ModelError, SourceError
from harec_edge.results import UNKNOWN, Alert, Event, Person, Prediction

if TYPE_CHECKING:
    from harec_edge.events.rule import Rule
    from harec_edge.events.rules import Rules
    from harec_edge.features.describe import describe, describe_mask
    from harec_edge.features.settings import Block, FeatureSettings
    from harec_edge.models.loading import Model
    from harec_edge.multicamera import MultiCamera
    from harec_edge.recognizer import Recognizer
    from harec_edge.sources import StatusChange, open_source
    from harec_edge.watching import Update, watch

# Python started in a checkout imports this folder, while the compiled core is where pip installed it.
__path__ = pkgutil.extend_path(__path__, __name__)

__all__ = [
    "UNKNOWN",
    "Alert",
    "Block",
    "DataError",
    "Event",
    "FeatureSettings",
    "HarecError",
    "HarecTypeError",
    "HarecValueError",
    "Model",
    "ModelError",
    "MultiCamera",
    "Person",
    "Prediction",
    "Recognizer",
    "Rule",
    "Rules",
    "SourceError",
    "StatusChange",
    "Update",
    "describe",
    "describe_mask",
    "open_source",
    "watch",
]

# Loaded on first use, so that `harec --help` does not wait for numpy.
_MODULES = {
    "Block": "features.settings",
    "FeatureSettings": "features.settings",
    "Model": "models.loading",
    "MultiCamera": "multicamera",
    "Recognizer": "recognizer",
    "Rule": "events.rule",
    "Rules": "events.rules",
    "StatusChange": "sources",
    "Update": "watching",
    "describe": "features.describe",
    "describe_mask": "features.describe",
    "open_source": "sources",
    "watch": "watching",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)
