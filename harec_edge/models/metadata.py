"""What a model file says about itself, and the checks on it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from harec_edge.errors import HarecValueError, ModelError
from harec_edge.features.settings import FeatureSettings

FORMAT_VERSION = 2
METADATA_KEY = "harec"
BODY_KEY = "harec.body"
MAX_LABELS = 1000
MAX_LABEL_LENGTH = 200
_MAX_METADATA_LENGTH = 4_000_000


@dataclass(frozen=True)
class ModelInfo:
    """`labels` names the probability columns. `resting` ones are states, which raise no event unasked."""

    labels: tuple[str, ...]
    settings: FeatureSettings
    method: str = "custom"
    resting: tuple[str, ...] = ()
    thresholds: Mapping[str, float] = field(default_factory=dict)
    training: Mapping[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    def __post_init__(self) -> None:
        if not 2 <= len(self.labels) <= MAX_LABELS:
            raise ModelError(f"expected 2 to {MAX_LABELS} labels, got {len(self.labels)}")
        for text in (*self.labels, self.method):
            if not isinstance(text, str) or not 0 < len(text) <= MAX_LABEL_LENGTH:
                raise ModelError(f"expected names of 1 to {MAX_LABEL_LENGTH} characters, got {text!r:.60}")
        if len(set(self.labels)) < len(self.labels):
            raise ModelError("expected each label once, got one twice")
        for label in (*self.resting, *self.thresholds):
            if label not in self.labels:
                raise ModelError(
                    f"expected resting states and thresholds among the labels, got {label!r:.60}"
                )
        for label, value in self.thresholds.items():
            if not isinstance(value, int | float) or not 0 <= value <= 1:
                raise ModelError(f"expected a threshold from 0 to 1 for {label!r}, got {value!r:.60}")

    def to_json(self) -> str:
        return json.dumps(
            {
                "format_version": self.format_version,
                "labels": self.labels,
                "method": self.method,
                "resting": self.resting,
                "thresholds": dict(self.thresholds),
                "settings": self.settings.to_dict(),
                "training": dict(self.training),
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        if len(text) > _MAX_METADATA_LENGTH:
            raise ModelError(
                f"expected metadata of at most {_MAX_METADATA_LENGTH} characters, got {len(text)}"
            )
        try:
            values = json.loads(text)
            json.dumps(values, ensure_ascii=False).encode()  # half a surrogate pair could never be printed
        except (ValueError, RecursionError) as error:
            raise ModelError(f"expected metadata in JSON: {error}") from None
        version = _member(values, "format_version", int)
        check_version("format version", version, FORMAT_VERSION)
        try:
            settings = FeatureSettings.from_dict(_member(values, "settings", dict))
        except HarecValueError as error:
            raise ModelError(str(error)) from None
        return cls(
            tuple(_member(values, "labels", list)),
            settings,
            _member(values, "method", str),
            tuple(_member(values, "resting", list)),
            _member(values, "thresholds", dict),
            _member(values, "training", dict),
            version,
        )


def check_version(name: str, version: object, latest: int) -> None:
    """Accepts every version of a stored format, from the first to `latest`."""
    if version not in range(1, latest + 1):
        known = "1" if latest == 1 else f"1 to {latest}"
        newer = isinstance(version, int) and version > latest
        advice = ": it is from a newer harec-edge, so upgrade this one" if newer else ""
        raise ModelError(f"expected {name} {known}, got {version!r:.60}{advice}")


def _member(values: Any, name: str, kind: type) -> Any:
    value = values.get(name) if isinstance(values, dict) else None
    if type(value) is not kind:
        raise ModelError(f"expected {name} as {kind.__name__} in the metadata, got {value!r:.60}")
    return value
