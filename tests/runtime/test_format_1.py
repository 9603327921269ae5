"""Released models must keep their answers. See tests/fixtures/make_fixtures.py before changing a fixture."""

from statistics import mode

import numpy as np
import pytest

from format_fixtures import ACTION, FOLDER, FPS, METHODS, descriptor_values, model_outputs, stored
from harec_edge import Recognizer

DESCRIPTORS = stored("descriptors")


def assert_same_columns(received, expected):
    """Each column at its own scale, since Hu moments and angles are many powers of ten apart."""
    scale = np.abs(expected).max(axis=0) + 1e-2 * np.median(np.abs(expected[expected != 0]))
    np.testing.assert_allclose(received / scale, expected / scale, atol=2e-3)


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_a_descriptor_keeps_its_meaning(name):
    assert_same_columns(descriptor_values(name), DESCRIPTORS[name])


@pytest.mark.parametrize("method", METHODS)
def test_a_model_keeps_its_features_and_probabilities(method):
    received, expected = model_outputs(FOLDER / f"{method}.onnx"), stored(method)
    assert_same_columns(received["features"], expected["features"])
    np.testing.assert_allclose(received["probabilities"], expected["probabilities"], atol=2e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_model_still_names_the_action_in_plain_video(method):
    recognizer = Recognizer(FOLDER / f"{method}.onnx", fps=FPS)
    labels = [recognizer.predict(frame).label for frame in stored("clip")["frames"]]
    assert mode(label for label in labels if label not in (None, "unknown")) == ACTION
