from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from harec_edge.models.loading import Model
from support.format_fixtures import CHECKPOINTS, FOLDER, VERSIONS, folder_of, stored

pytest.importorskip("skops", reason="needs the [train] extra")

from harec_export import Checkpoint

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("method", CHECKPOINTS)
def test_a_released_checkpoint_exports_a_model_with_the_same_answers(method, version, tmp_path):
    Checkpoint.load(folder_of(version) / f"{method}.checkpoint").export(tmp_path / "model.onnx")
    model, expected = Model(tmp_path / "model.onnx"), stored(method, version)
    released = Model(folder_of(version) / f"{method}.onnx")
    assert model.info == replace(released.info, format_version=2)
    assert model.body.digest == released.body.digest
    np.testing.assert_allclose(
        model.probabilities(expected["features"]), expected["probabilities"], atol=1e-3
    )


def test_an_extended_checkpoint_keeps_the_constants_that_it_does_not_save(tmp_path: Path) -> None:
    """The gate's sharpness was 5 and the limit on a standardised feature 6. A change of 1% fails this."""
    checkpoint = Checkpoint.load(FOLDER / "extended.checkpoint")
    checkpoint.export(tmp_path / "model.onnx")
    probes = stored("probes")["features"].astype(np.float32)
    for classify in (checkpoint.estimator.predict_proba, Model(tmp_path / "model.onnx").probabilities):
        np.testing.assert_allclose(classify(probes), stored("extended")["probe_probabilities"], atol=1e-3)
