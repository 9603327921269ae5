"""A user's thresholds are stored in a model, and then decide its events."""

import json

import numpy as np
import pytest

from harec_edge import Model
from harec_edge.errors import HarecTypeError
from harec_export import Recipe, read_dataset, store_thresholds, train
from support.filmed import play
from support.processes import PROJECT


def raised(model, clip):
    return {event.label for event in play(model, clip)[1]}


def test_training_and_export_store_thresholds_over_the_earlier_ones(harec, data, model, tmp_path):
    first, second = tmp_path / "first.onnx", tmp_path / "second.onnx"
    outcome = harec("train", data, "-o", first, "--threshold", "Walk=1", "--threshold", "wave=0.65")
    assert "walk=1, wave=0.65" in outcome.out
    automatic = Model(model).info.thresholds
    assert Model(first).info.thresholds == automatic | {"walk": 1, "wave": 0.65}
    assert harec("export", tmp_path / "first.skops", "-o", second, "--threshold", "walk=0.3").code == 0
    assert Model(second).info.thresholds == automatic | {"walk": 0.3, "wave": 0.65}
    walk = read_dataset(data)[0]
    assert "walk" in raised(second, walk) - raised(first, walk)


@pytest.mark.parametrize("scored", [["--by", "subject", "--folds", "2"], ["--model", "builtin"]])
def test_evaluation_tries_a_threshold(harec, data, scored):
    def events(*options):
        results = json.loads(harec("eval", data, *scored, *options, "--json").out)["results"]
        return {label for result in results for label in result["events"]}

    assert "jump" in events() - events("--threshold", "jump=1")


def test_a_copy_of_the_built_in_model_differs_only_in_its_thresholds(harec, data, tmp_path):
    path = tmp_path / "copy.onnx"
    assert (
        harec("export", "builtin", "-o", path, "--threshold", "fall=0.9", "--threshold", "still=0.5").code
        == 0
    )
    assert Model(path).info.thresholds == Model().info.thresholds | {"fall": 0.9, "still": 0.5}
    clip = read_dataset(data)[0]
    assert [each[:3] for each in play(path, clip)[0]] == [each[:3] for each in play("builtin", clip)[0]]


def test_released_models_take_thresholds_and_keep_their_format(tmp_path):
    released = sorted((PROJECT / "tests/compatibility").rglob("*.onnx"))
    assert released
    for path in released:
        before = Model(path).info
        store_thresholds(path, tmp_path / "copy.onnx", {before.labels[0]: np.float32(0.5)})
        after = Model(tmp_path / "copy.onnx").info
        assert (after.format_version, after.thresholds[before.labels[0]]) == (before.format_version, 0.5)


@pytest.mark.parametrize(("given", "cause"), [("wvae=0.5", "labels among"), ("wave=80", "from 0 to 1")])
def test_a_bad_threshold_is_refused_before_any_work(harec, data, tmp_path, monkeypatch, given, cause):
    monkeypatch.delattr("harec_export.training.trainer.load_for_training")
    for command in (("train", data), ("export", "builtin")):
        assert cause in harec(*command, "-o", tmp_path / "model.onnx", "--threshold", given).err
    assert not list(tmp_path.iterdir())
    with pytest.raises(HarecTypeError, match="expected thresholds such as"):
        train(data, Recipe(thresholds=0.8))
