"""Lets a checkpoint load after the classes that it names have been moved, renamed or replaced."""

import io
import json
import zipfile
from typing import Any

from harec_export.builtin.extension import ExtendedNetwork
from harec_export.classifiers import LinearDiscriminant, MultipleInstanceBoost, PairwiseSVM
from harec_export.classifiers.scaling import TailScaler
from harec_export.training.format_1_kernel import Format1Kernel
from harec_export.training.format_1_network import Format1Network

# Each name that a release has written into checkpoints, and the class that reads that state now.
# A name stays here for good, and no class with another state may take it.
RELEASED_TYPES: dict[str, type] = {
    "harec_export.builtin.extension.ExtendedNetwork": ExtendedNetwork,
    "harec_export.builtin.network.Network": Format1Network,
    "harec_export.classifiers.kernel.KernelClassifier": Format1Kernel,
    "harec_export.classifiers.lda.LinearDiscriminant": LinearDiscriminant,
    "harec_export.classifiers.mil.MultipleInstanceBoost": MultipleInstanceBoost,
    "harec_export.classifiers.scaling.TailScaler": TailScaler,
    "harec_export.classifiers.svm.PairwiseSVM": PairwiseSVM,
}

_SCHEMA = "schema.json"  # where skops names the module and class of every object, type and function


def stored_name(kind: type) -> str:
    """The name under which skops stores a class."""
    return f"{kind.__module__}.{kind.__name__}"


def migrate(archive: bytes) -> bytes:
    """A skops archive with each released name replaced by the present one. It builds and trusts nothing."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(result, "w") as new:
        new.writestr(_SCHEMA, json.dumps(json.loads(old.read(_SCHEMA), object_hook=_renamed)))
        for name in set(old.namelist()) - {_SCHEMA}:
            new.writestr(name, old.read(name))
    return result.getvalue()


def _renamed(node: dict[str, Any]) -> dict[str, Any]:
    if kind := RELEASED_TYPES.get(f"{node.get('__module__')}.{node.get('__class__')}"):
        return node | {"__module__": kind.__module__, "__class__": kind.__name__}
    return node
