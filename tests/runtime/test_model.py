import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import HarecError, Model, ModelError, Recognizer
from harec_edge.models.loading import BUILTIN_PATH, MAX_MODEL_BYTES
from harec_edge.models.metadata import ModelInfo
from support.models import TRAJECTORY, direction_model, linear_model, shape_body

BLOCK = TRAJECTORY.to_dict()["blocks"][0]


def with_block(**changes):
    return direction_model_with({"blocks": [BLOCK | changes]})


def direction_model_with(settings):
    metadata = json.loads(ModelInfo(("a", "b"), TRAJECTORY).to_json()) | {"settings": settings}
    return linear_model(np.zeros((7, 2)), np.zeros(2), json.dumps(metadata), body=shape_body())


REFUSED = {
    "an empty file": b"",
    "cut short": direction_model()[:150],
    "another kind": b"path,label\n",
    "convert it with harec-export": b"PK\x03\x04 a checkpoint",
    "without its metadata": linear_model(np.zeros((7, 2)), np.zeros(2), None),
    "JSON": linear_model(np.zeros((7, 2)), np.zeros(2), "[" * 100_000),
    "got 3: it is from a newer harec-edge": direction_model(format_version=3, labels=None),
    "format version .*, got 0$": direction_model(format_version=0),
    "disagree: expected 3 probabilities": direction_model(labels=["a", "b", "still"]),
    "disagree: expected one input.*384 floats": with_block(descriptor="flow"),
    "sum to 1": direction_model(last="Identity"),
    "each label once": direction_model(labels=["a", "a", "b", "still"]),
    "2 to 1000 labels": direction_model(labels=[str(number) for number in range(1001)]),
    "among the labels": direction_model(thresholds={"fly": 0.5}),
    "got 'colour'": with_block(descriptor="colour"),
    "windows of 0.01 to 30 s": with_block(window_s=1e9),
    "1 to 64 blocks": direction_model_with({"blocks": [BLOCK] * 65}),
    "a body network in base64": direction_model(format_version=2),
    "in base64 under the metadata key": direction_model(body="not base64!"),
    "body network: expected an ONNX model": direction_model(body=shape_body()[:90]),
    "the inputs patch, geometry and state": direction_model(body=direction_model()),
    "body network: its graph failed": direction_model(body=shape_body(outputs=["embedding"])),
    "an embedding of 2, got 5": direction_model_with({"blocks": [BLOCK], "embedding": 5}),
    "intervals": direction_model_with({"blocks": [BLOCK], "look_interval_s": 0}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_wrong_file_is_refused_by_name(tmp_path, message):
    path = tmp_path / "mine.onnx"
    path.write_bytes(REFUSED[message])
    with pytest.raises(ModelError, match=f"mine.onnx: .*{message}"):
        Recognizer(path)


def test_what_is_no_readable_file_is_refused(tmp_path):
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(MAX_MODEL_BYTES + 1)
    for source, message in [
        (tmp_path / "absent.onnx", "does not exist"),
        (tmp_path, "not a file"),
        (tmp_path / "huge.onnx", "at most"),
        (3, "got int"),
    ]:
        with pytest.raises(HarecError, match=message):
            Recognizer(source)


def test_a_model_cannot_read_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.bin").write_bytes(bytes(7 * 4 * 4))
    for location in ("weights.bin", str(tmp_path / "weights.bin"), f"../..{tmp_path}/weights.bin"):
        (tmp_path / "model.onnx").write_bytes(direction_model(external=location))
        with pytest.raises(ModelError):
            Model("model.onnx")


def test_the_builtin_model_is_small_and_its_metadata_round_trips():
    info = Model().info
    assert BUILTIN_PATH.stat().st_size <= 3e6
    assert ModelInfo.from_json(info.to_json()) == info


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=4,
)


@pytest.mark.slow_under_emulation
@given(ANY_JSON)
def test_any_metadata_loads_and_runs_or_is_refused(value):
    whole = TRAJECTORY.to_dict()
    files = [
        direction_model(**{name: value}) for name in ("format_version", "labels", "resting", "thresholds")
    ]
    files += [direction_model_with(whole | {name: value}) for name in whole]
    files += [with_block(**{name: value}) for name in BLOCK]
    for data in files:
        try:
            recognizer = Recognizer(Model.from_bytes(data, "model"))
        except ModelError:
            continue
        for time in range(4):
            result = recognizer.predict(np.full((32, 32), 99, np.uint8), time / 2, boxes=[(4, 4, 9, 20)])
        assert 0 < result.confidence <= 1
