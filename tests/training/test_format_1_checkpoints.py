import numpy as np
import pytest

from format_fixtures import FOLDER, METHODS, stored
from harec_edge.model import Model
from harec_export import Checkpoint


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("method", METHODS)
def test_a_released_checkpoint_exports_a_model_with_the_same_answers(method, tmp_path):
    Checkpoint.load(FOLDER / f"{method}.checkpoint").export(tmp_path / "model.onnx")
    model, expected = Model(tmp_path / "model.onnx"), stored(method)
    assert model.info == Model(FOLDER / f"{method}.onnx").info
    np.testing.assert_allclose(
        model.probabilities(expected["features"]), expected["probabilities"], atol=1e-3
    )
