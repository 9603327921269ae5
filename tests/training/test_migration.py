"""Checkpoints keep loading when the classes that they name move."""

import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harec_edge import ModelError
from harec_export import Checkpoint, classifiers
from harec_export.builtin import extension
from harec_export.classifiers.scaling import TailScaler
from harec_export.training import checkpoint
from harec_export.training.migration import RELEASED_TYPES, stored_name
from support.format_fixtures import FOLDER

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture
def released() -> Checkpoint:
    """Its classifier holds a `TailScaler`, so one of the names is nested."""
    return Checkpoint.load(FOLDER / "radial-svm.checkpoint")


def save_under_old_names(saved: Checkpoint, path: Path) -> dict[str, type]:
    """Returns the rows that the table needs for this file."""
    moves = {f"harec_export.gone.Old{kind.__name__}": kind for kind in (classifiers.PairwiseSVM, TailScaler)}
    saved.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    schema = members["schema.json"].decode()
    for kind in moves.values():
        schema = schema.replace(f'"{kind.__module__}"', '"harec_export.gone"')
        schema = schema.replace(f'"{kind.__name__}"', f'"Old{kind.__name__}"')
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"schema.json": schema.encode()}).items():
            archive.writestr(name, data)
    return moves


def test_old_names_load_only_through_the_table(
    released: Checkpoint, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    moves = save_under_old_names(released, tmp_path / "old.skops")
    for name, kind in moves.items():
        with pytest.raises(ModelError, match=f"could run code: .*{name}"):
            Checkpoint.load(tmp_path / "old.skops")
        monkeypatch.setitem(RELEASED_TYPES, name, kind)
    loaded = Checkpoint.load(tmp_path / "old.skops")
    assert type(loaded.estimator) is classifiers.PairwiseSVM
    np.testing.assert_array_equal(
        *(each.estimator.predict_proba(each.examples) for each in (loaded, released))
    )


def test_a_migrated_checkpoint_is_still_checked_for_code(
    released: Checkpoint, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    moves = save_under_old_names(
        replace(released, estimator=[released.estimator, os.mkdir]), tmp_path / "old.skops"
    )
    for name, kind in moves.items():
        monkeypatch.setitem(RELEASED_TYPES, name, kind)
    with pytest.raises(ModelError, match=r"could run code: \w+\.mkdir$"):
        Checkpoint.load(tmp_path / "old.skops")


@pytest.mark.parametrize("kind", [*classifiers.TRUSTED_TYPES, *extension.TRUSTED_TYPES], ids=stored_name)
def test_a_class_is_not_stored_under_a_name_that_loads_as_another(kind: type) -> None:
    assert RELEASED_TYPES.get(stored_name(kind), kind) is kind


def test_a_later_release_accepts_an_earlier_checkpoint(
    released: Checkpoint, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(checkpoint, "CHECKPOINT_VERSION", checkpoint.CHECKPOINT_VERSION + 1)
    assert Checkpoint.load(FOLDER / "radial-svm.checkpoint").info == released.info
