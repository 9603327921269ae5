"""Released models must keep their answers. See make_fixtures.py before changing a fixture."""

from statistics import mode

import numpy as np
import pytest

from harec_edge import Model, Recognizer
from support.format_fixtures import (
    ACTION,
    FOLDER,
    FPS,
    MODELS,
    TAUGHT_ACTION,
    TAUGHT_LABEL,
    descriptor_values,
    model_outputs,
    play,
    stored,
    videos_of,
)

DESCRIPTORS = stored("descriptors")
# Of four videos of each action, those that release 0.1.0 got right.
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


@pytest.mark.parametrize("method", MODELS)
def test_a_model_keeps_its_features_and_probabilities(method):
    received, expected = model_outputs(FOLDER / f"{method}.onnx"), stored(method)
    assert_same_columns(received["features"], expected["features"])
    np.testing.assert_allclose(received["probabilities"], expected["probabilities"], atol=2e-3)


@pytest.mark.parametrize("method", MODELS)
def test_a_model_still_names_the_action_in_plain_video(method):
    recognizer = Recognizer(FOLDER / f"{method}.onnx", fps=FPS)
    labels = [recognizer.predict(frame).label for frame in stored("clip")["frames"]]
    assert mode(label for label in labels if label not in (None, "unknown")) == ACTION


@pytest.mark.parametrize("name", ["builtin", "extended"])
def test_a_network_keeps_its_answers_to_doubtful_and_wild_rows(name: str) -> None:
    received = Model(FOLDER / f"{name}.onnx").probabilities(stored("probes")["features"].astype(np.float32))
    np.testing.assert_allclose(received, stored(name)["probe_probabilities"], atol=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_keeps_its_actions_behind_the_present_tracker(name: str) -> None:
    """A video is right if its action leads and raises an event. Other boxes may tip a close one."""
    model, lost = Model(FOLDER / f"{name}.onnx"), {}
    for action, released in RIGHT_AT_RELEASE[name].items():
        label = TAUGHT_LABEL if (name, action) == ("extended", TAUGHT_ACTION) else action
        results = [play(model, video) for video in videos_of(action)]
        lost[action] = released - sum(leader == label and label in raised for leader, raised in results)
    assert max(lost.values()) <= 1, lost
    assert sum(lost.values()) <= sum(RIGHT_AT_RELEASE[name].values()) / 10, lost
