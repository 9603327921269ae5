"""Checkpoints load without running code, and exports are checked before they are written."""

import json
import os
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from harec_edge import Model, Recognizer
from harec_edge.errors import HarecTypeError, HarecValueError, ModelError
from harec_edge.features.settings import DEFAULT_SETTINGS
from harec_edge.models.body import BodyNetwork
from harec_export import Checkpoint, export_model

ESTIMATORS = {
    "pipeline": lambda: make_pipeline(StandardScaler(), LogisticRegression()),
    "svm": lambda: CalibratedClassifierCV(SVC(), cv=2, ensemble=False),
    "forest": lambda: RandomForestClassifier(5, random_state=0),
    "network": lambda: MLPClassifier(8, solver="lbfgs", random_state=0),
}


@pytest.fixture(scope="module")
def windows(trained):
    """With the features of `describe`, which are `export_model`'s default."""
    found = trained.corpus.windows(range(len(trained.corpus.clips)))
    return found._replace(features=found.features[:, : DEFAULT_SETTINGS.size].copy())


@pytest.fixture
def saved(trained, tmp_path):
    trained.checkpoint.save(tmp_path / "actions.skops")
    return tmp_path / "actions.skops"


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_a_users_classifier_runs_in_plain_onnxruntime_and_in_recognizer(windows, tmp_path, kind, classes):
    kept = np.isin(windows.labels, ["walk", "jump", "wave"][:classes])
    estimator = ESTIMATORS[kind]().fit(windows.features[kept], windows.labels[kept])
    export_model(estimator, tmp_path / "own.onnx", examples=windows.features[kept])
    session = onnxruntime.InferenceSession(tmp_path / "own.onnx")
    label, probabilities = session.run(["label", "probabilities"], {"features": windows.features})
    np.testing.assert_allclose(probabilities, estimator.predict_proba(windows.features), atol=1e-3)
    np.testing.assert_array_equal(label, probabilities.argmax(axis=1))
    assert set(estimator.classes_) <= set(Recognizer(tmp_path / "own.onnx").labels)


@pytest.mark.parametrize("with_examples", [True, False])
def test_an_export_that_disagrees_leaves_the_previous_file(windows, tmp_path, with_examples):
    estimator = LogisticRegression().fit(windows.features, windows.labels)
    export_model(estimator, tmp_path / "own.onnx")
    before = (tmp_path / "own.onnx").read_bytes()
    honest = estimator.predict_proba
    estimator.predict_proba = lambda rows: honest(rows)[:, ::-1]
    with pytest.raises(ModelError, match="disagrees with scikit-learn"):
        export_model(estimator, tmp_path / "own.onnx", examples=windows.features if with_examples else None)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


def test_an_estimator_that_cannot_be_a_model_is_refused(windows, tmp_path):
    with pytest.raises(HarecTypeError, match="expected a fitted"):
        export_model(LogisticRegression(), tmp_path / "own.onnx")
    with pytest.raises(HarecTypeError, match="predict_proba"):
        export_model(SVC().fit(windows.features, windows.labels), tmp_path / "own.onnx")
    with pytest.raises(HarecValueError, match="fitted on 7"):
        export_model(LogisticRegression().fit(windows.features[:, :7], windows.labels), tmp_path / "own.onnx")


def test_a_checkpoint_comes_back_whole(trained, saved):
    before, after = trained.checkpoint, Checkpoint.load(saved)
    assert after.info == before.info
    np.testing.assert_array_equal(*(each.estimator.predict_proba(each.examples) for each in (before, after)))


def test_a_checkpoint_that_holds_code_is_refused(trained, saved, tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    replace(trained.checkpoint, estimator=FunctionTransformer(os.mkdir)).save(saved)
    with pytest.raises(ModelError, match=r"could run code: \w+\.mkdir"):
        Checkpoint.load(saved)
    saved.write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(ModelError, match="expected a checkpoint"):
        Checkpoint.load(saved)
    assert not (tmp_path / "ran").exists()


def test_a_checkpoint_and_its_model_keep_their_own_body_network(trained, tmp_path):
    graph = onnx.load_from_string(Model().body.data)
    graph.doc_string = "another release's"
    own = BodyNetwork(graph.SerializeToString())
    replace(trained.checkpoint, body=own).save(tmp_path / "saved")
    Checkpoint.load(tmp_path / "saved").export(tmp_path / "own.onnx")
    trained.checkpoint.export(tmp_path / "usual.onnx")
    assert Model(tmp_path / "own.onnx").body.data == own.data
    assert Model(tmp_path / "usual.onnx").body.data == Model().body.data


def test_files_that_are_no_checkpoint_are_refused_by_name(harec, saved, model, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "truncated").write_bytes(saved.read_bytes()[:-100])
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("harec.json", json.dumps({"checkpoint_version": 3}))
    for path in (model, *(tmp_path / name for name in ("missing", "empty", "truncated", "newer"))):
        outcome = harec("export", path, "-o", tmp_path / "out.onnx")
        assert (outcome.code, outcome.err.count("\n")) == (1, 1)
        assert str(path) in outcome.err
    assert "expected checkpoint format 1 to 2, got 3" in outcome.err
    assert not (tmp_path / "out.onnx").exists()
