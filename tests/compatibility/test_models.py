"""Released models must keep their answers. See make_fixtures.py before changing a fixture."""

from statistics import mode

import numpy as np
import pytest

from harec_edge import Model, Recognizer
from support.format_fixtures import (
    ACTION,
    ACTIONS,
    FOLDER,
    FPS,
    MODELS,
    TAUGHT_ACTION,
    VERSIONS,
    descriptor_values,
    folder_of,
    model_outputs,
    stored,
    videos_right,
)

DESCRIPTORS = stored("descriptors")
# Of four videos of each action, those that release 0.1.0 got right. Later formats store their own counts.
TRAINED = dict.fromkeys(("walk", "wave", "bend"), 4)
BUILT_IN = TRAINED | dict.fromkeys(("run", "jump", "sit-down", "stand-up", "fall"), 4)
RIGHT_AT_RELEASE = {
    "default": TRAINED,
    "radial-svm": TRAINED | {"bend": 3},
    "hybrid-mil": TRAINED,
    "builtin": BUILT_IN,
    "extended": BUILT_IN | {TAUGHT_ACTION: 3},
}


def assert_same_columns(received, expected):
    """Each column at its own scale, since Hu moments and angles are many powers of ten apart."""
    scale = np.abs(expected).max(axis=0) + 1e-2 * np.median(np.abs(expected[expected != 0]))
    np.testing.assert_allclose(received / scale, expected / scale, atol=2e-3)


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_a_descriptor_keeps_its_meaning(name):
    assert_same_columns(descriptor_values(name), DESCRIPTORS[name])


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("method", MODELS)
def test_a_model_keeps_its_features_and_probabilities(method, version):
    model = Model(folder_of(version) / f"{method}.onnx")
    received, expected = model_outputs(model), stored(method, version)
    blocks = model.info.settings.size - model.info.settings.embedding
    assert_same_columns(received["features"][:, :blocks], expected["features"][:, :blocks])
    # A last digit can tip a step of the body network's 8-bit layers, and its memory carries that on.
    np.testing.assert_allclose(received["features"][:, blocks:], expected["features"][:, blocks:], atol=0.1)
    rows = np.hstack([received["features"][:, :blocks], expected["features"][:, blocks:]])
    np.testing.assert_allclose(model.probabilities(rows), expected["probabilities"], atol=2e-3)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("method", MODELS)
def test_a_model_still_names_the_action_in_plain_video(method, version):
    recognizer = Recognizer(folder_of(version) / f"{method}.onnx", fps=FPS)
    labels = [recognizer.predict(frame).label for frame in stored("clip")["frames"]]
    assert mode(label for label in labels if label not in (None, "unknown")) == ACTION


@pytest.mark.parametrize("name", ["builtin", "extended"])
def test_a_network_keeps_its_answers_to_doubtful_and_wild_rows(name: str) -> None:
    received = Model(FOLDER / f"{name}.onnx").probabilities(stored("probes")["features"].astype(np.float32))
    np.testing.assert_allclose(received, stored(name)["probe_probabilities"], atol=1e-3)


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_its_actions_behind_the_present_tracker(name: str, version: int) -> None:
    """Other boxes may tip a close video."""
    model = Model(folder_of(version) / f"{name}.onnx")
    released = (
        RIGHT_AT_RELEASE[name]
        if version == 1
        else dict(zip(ACTIONS, stored(name, version)["right"], strict=True))
    )
    lost = {action: count - videos_right(model, action) for action, count in released.items() if count}
    assert max(lost.values()) <= 1, lost
    assert sum(lost.values()) <= sum(released.values()) / 10, lost
