import numpy as np
import pytest

from harec_edge import Block, FeatureSettings, Model
from harec_export import export_model
from harec_export.classifiers import KernelClassifier

SETTINGS = FeatureSettings((Block("coarse-edges"),))
PLACES = dict(
    zip(["a", "b", "c", "unknown", "new"], np.random.default_rng(0).normal(size=(5, 72)), strict=True)
)


def windows(labels, people, seed=1):
    """Twelve windows a clip, one clip for each label and person, round that label's place."""
    rng = np.random.default_rng(seed)
    clips = [(label, person) for label in labels for person in range(people)]
    rows = [PLACES[label] + rng.normal(0, 0.2, 72) + rng.normal(0, 0.3, (12, 72)) for label, _ in clips]
    names, groups = (np.repeat(column, 12) for column in zip(*clips, strict=True))
    return np.concatenate(rows), names, np.repeat(np.arange(len(clips)), 12), groups


@pytest.mark.parametrize("people", [1, 2, 7])
@pytest.mark.parametrize("labels", [["a"], ["a", "unknown"], ["a", "b"], ["a", "b", "c", "unknown"]])
def test_it_names_what_it_was_taught_rejects_the_rest_and_exports(tmp_path, labels, people):
    classifier = KernelClassifier().fit(*windows(labels, people))
    rows, truth, _, _ = windows([*labels, "new"], 6, seed=2)
    answers = classifier.predict(rows)
    assert (answers == truth)[truth != "new"].mean() > 0.7
    assert set(answers[truth == "new"]) == {"unknown"}
    export_model(classifier, tmp_path / "model.onnx", settings=SETTINGS, examples=rows)
    exported = Model(tmp_path / "model.onnx").probabilities(rows.astype(np.float32))
    np.testing.assert_allclose(exported, classifier.predict_proba(rows), atol=1e-3)


def test_confidence_is_the_chance_of_being_right():
    def overlapping(seed):
        rng = np.random.default_rng(seed)
        codes = rng.integers(3, size=1500)
        return rng.normal(size=(1500, 4)) + 1.5 * np.eye(3, 4)[codes], np.array(["a", "b", "c"])[codes]

    classifier = KernelClassifier(centres=60).fit(*overlapping(0))
    rows, truth = overlapping(1)
    named = classifier.predict(rows) != "unknown"
    right = (classifier.predict(rows) == truth)[named].mean()
    assert 0.7 < right < 0.9
    assert classifier.predict_proba(rows)[named].max(axis=1).mean() == pytest.approx(right, abs=0.08)


def test_windows_that_never_vary_still_give_probabilities():
    classifier = KernelClassifier().fit(np.zeros((4, 9)), ["a", "a", "b", "b"])
    np.testing.assert_allclose(classifier.predict_proba(np.eye(9)).sum(axis=1), 1)


def test_counter_examples_are_unknown_unless_they_resemble_an_action():
    near = PLACES["a"] + 0.4 * PLACES["b"]
    look_alikes = (near + np.random.default_rng(3).normal(0, 0.35, (300, 72))).astype(np.float32)
    copies = windows(["a"], 20, seed=4)[0].astype(np.float32)
    others = windows(["b", "c"], 20, seed=5)[0].astype(np.float32)

    def taken_for_a(rows, *against):
        classifier = KernelClassifier().fit(*windows(["a"], 4), np.concatenate([others, *against]))
        return (classifier.predict(rows) == "a").mean()

    assert taken_for_a(look_alikes[200:], look_alikes[:200]) < taken_for_a(look_alikes[200:]) / 2
    assert taken_for_a(windows(["a"], 10, seed=6)[0], copies) > 0.8


def test_the_scale_of_the_embedding_does_not_matter():
    rows, *rest = windows(["a", "b"], 3)
    scaled = rows * np.repeat([1, 100], [60, 12])
    first, second = (
        KernelClassifier(embedding=12).fit(each, *rest).predict_proba(each) for each in (rows, scaled)
    )
    np.testing.assert_allclose(first, second, atol=1e-3)
