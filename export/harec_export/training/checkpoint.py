"""A trained classifier on disk: a skops archive with two more members, its metadata and its body network."""

import json
import os
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import skops.io
from numpy.typing import NDArray

from harec_edge.errors import HarecError, ModelError
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork, body_network
from harec_edge.models.loading import builtin_body
from harec_edge.models.metadata import FORMAT_VERSION, ModelInfo, check_version
from harec_export import classifiers
from harec_export.builtin import extension
from harec_export.onnx_export.exporter import export_model
from harec_export.onnx_export.thresholds import with_thresholds
from harec_export.training.migration import RELEASED_TYPES, migrate, stored_name

CHECKPOINT_VERSION = 2
MAX_BYTES = 1 << 30  # unpacked
_MANIFEST = "harec.json"
_BODY = "body.onnx"
_TRUSTED_TYPES = sorted(
    {
        stored_name(kind)
        for kind in (*classifiers.TRUSTED_TYPES, *extension.TRUSTED_TYPES, *RELEASED_TYPES.values())
    }
)


@dataclass(frozen=True)
class Checkpoint:
    """A fitted scikit-learn classifier, its model's metadata, and training windows to check an export on."""

    estimator: Any
    info: ModelInfo
    examples: NDArray[np.float32]
    body: BodyNetwork = field(default_factory=builtin_body)

    def save(self, path: str | os.PathLike[str]) -> None:
        manifest = {"checkpoint_version": CHECKPOINT_VERSION, "model": json.loads(self.info.to_json())}
        with atomic_path(Path(path)) as partial:
            contents = {"estimator": self.estimator, "examples": self.examples}
            skops.io.dump(contents, partial, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
            with zipfile.ZipFile(partial, "a") as archive:
                archive.writestr(_MANIFEST, json.dumps(manifest))
                archive.writestr(_BODY, self.body.data)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Builds only scikit-learn's types and this package's classifiers: nothing is unpickled."""
        if not Path(path).is_file():
            raise ModelError(f"expected a checkpoint from `harec train`, but there is no file {path}")
        try:
            info, body = _read_own_members(Path(path))
            archive = migrate(Path(path).read_bytes())  # first, so that the check sees what will be built
            if foreign := sorted(set(skops.io.get_untrusted_types(data=archive)) - set(_TRUSTED_TYPES)):
                raise ModelError(f"it holds types that could run code: {', '.join(foreign)}")
            contents = skops.io.loads(archive, trusted=_TRUSTED_TYPES)
            return cls(contents["estimator"], info, np.asarray(contents["examples"], np.float32), body)
        except (HarecError, OSError) as error:
            raise ModelError(f"cannot load {path}: {error}") from error
        except Exception as error:  # a damaged archive fails in zipfile, zlib, json, numpy or skops
            raise ModelError(
                f"cannot load {path}: expected a checkpoint from `harec train`, "
                f"got a damaged file or another kind ({error})"
            ) from error

    def export(self, path: str | os.PathLike[str], thresholds: Mapping[str, float] | None = None) -> float:
        """Writes the ONNX model. Returns the largest difference from scikit-learn's probabilities."""
        return export_model(
            self.estimator,
            path,
            settings=self.info.settings,
            examples=self.examples,
            method=self.info.method,
            labels=self.info.labels,
            resting=self.info.resting,
            thresholds=with_thresholds(self.info, thresholds).thresholds,
            training=self.info.training,
            body=self.body,
        )


def _read_own_members(path: Path) -> tuple[ModelInfo, BodyNetwork]:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise ModelError(f"expected at most {MAX_BYTES:,} bytes unpacked, got {size:,}")
        manifest = json.loads(archive.read(_MANIFEST))
        version = manifest["checkpoint_version"]
        check_version("checkpoint format", version, CHECKPOINT_VERSION)
        body = builtin_body() if version == 1 else body_network(archive.read(_BODY))
    return replace(ModelInfo.from_json(json.dumps(manifest["model"])), format_version=FORMAT_VERSION), body
