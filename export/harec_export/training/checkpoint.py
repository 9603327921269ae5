"""A trained classifier on disk: a skops archive with one more member, which says what it is."""

import json
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import skops.io
from numpy.typing import NDArray

from harec_edge.errors import HarecError, ModelError
from harec_edge.files import atomic_path
from harec_edge.models.metadata import ModelInfo, check_version
from harec_export import classifiers
from harec_export.builtin import extension
from harec_export.onnx_export.exporter import export_model
from harec_export.training.migration import RELEASED_TYPES, migrate, stored_name

CHECKPOINT_VERSION = 1
MAX_BYTES = 1 << 30  # unpacked
_MANIFEST = "harec.json"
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

    def save(self, path: str | os.PathLike[str]) -> None:
        manifest = {"checkpoint_version": CHECKPOINT_VERSION, "model": json.loads(self.info.to_json())}
        with atomic_path(Path(path)) as partial:
            contents = {"estimator": self.estimator, "examples": self.examples}
            skops.io.dump(contents, partial, compression=zipfile.ZIP_DEFLATED, compresslevel=1)
            with zipfile.ZipFile(partial, "a") as archive:
                archive.writestr(_MANIFEST, json.dumps(manifest))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Builds only scikit-learn's types and this package's classifiers: nothing is unpickled."""
        if not Path(path).is_file():
            raise ModelError(f"expected a checkpoint from `harec train`, but there is no file {path}")
        try:
            info = _read_manifest(Path(path))
            archive = migrate(Path(path).read_bytes())  # first, so that the check sees what will be built
            if foreign := sorted(set(skops.io.get_untrusted_types(data=archive)) - set(_TRUSTED_TYPES)):
                raise ModelError(f"it holds types that could run code: {', '.join(foreign)}")
            contents = skops.io.loads(archive, trusted=_TRUSTED_TYPES)
            return cls(contents["estimator"], info, np.asarray(contents["examples"], np.float32))
        except (HarecError, OSError) as error:
            raise ModelError(f"cannot load {path}: {error}") from error
        except Exception as error:  # a damaged archive fails in zipfile, zlib, json, numpy or skops
            raise ModelError(
                f"cannot load {path}: expected a checkpoint from `harec train`, "
                f"got a damaged file or another kind ({error})"
            ) from error

    def export(self, path: str | os.PathLike[str]) -> float:
        """Writes the ONNX model. Returns the largest difference from scikit-learn's probabilities."""
        return export_model(
            self.estimator,
            path,
            settings=self.info.settings,
            examples=self.examples,
            method=self.info.method,
            labels=self.info.labels,
            resting=self.info.resting,
            thresholds=self.info.thresholds,
            training=self.info.training,
        )


def _read_manifest(path: Path) -> ModelInfo:
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise ModelError(f"expected at most {MAX_BYTES:,} bytes unpacked, got {size:,}")
        manifest = json.loads(archive.read(_MANIFEST))
    check_version("checkpoint format", manifest["checkpoint_version"], CHECKPOINT_VERSION)
    return ModelInfo.from_json(json.dumps(manifest["model"]))
