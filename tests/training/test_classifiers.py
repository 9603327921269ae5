import numpy as np
import onnxruntime
import pytest
import skops.io
from skl2onnx import to_onnx
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from harec_edge.errors import HarecError
from harec_export.classifiers import (
    CLASSIFIERS,
    TRUSTED_TYPES,
    LinearDiscriminant,
    MultipleInstanceBoost,
    PairwiseSVM,
    fit_classifier,
)
from harec_export.classifiers.boosting import likelihood_gradient
from harec_export.classifiers.svm import inner_folds

ESTIMATORS = {
    "svm": lambda: PairwiseSVM(C=(10.0,), gamma=(0.3, 1.0)),
    "lda": LinearDiscriminant,
    "mil": lambda: MultipleInstanceBoost(rounds=40),
    "mil-cascade": lambda: MultipleInstanceBoost(rounds=40, cascade=True),
}


def blobs(classes, seed=0, noise=0.7):
    """Six clips a class of eight windows, from three people. Columns differ in scale as Hu moments do."""
    centres = np.random.default_rng(0).normal(size=(classes, 12))
    bags = np.repeat(np.arange(classes * 6), 8)
    codes = bags // 6
    X = centres[codes] + noise * np.random.default_rng(seed).normal(size=(len(bags), 12))
    X = (X * np.geomspace(1e-5, 90, 12)).astype(np.float32)
    return X, np.array([f"action-{code}" for code in codes]), bags, bags % 3


@pytest.mark.parametrize("name", ESTIMATORS)
def test_passes_scikit_learns_checks(name):
    check_estimator(ESTIMATORS[name](), on_skip=None)


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_onnx_agrees_on_familiar_and_strange_windows(name, classes):
    X, y, _, _ = blobs(classes)
    estimator = ESTIMATORS[name]().fit(X, y)
    unseen = blobs(classes, seed=1)[0]
    assert estimator.score(unseen, y) > 0.85

    rows = np.concatenate([unseen, blobs(classes, seed=2, noise=4)[0], 0 * X[:1], 1e4 * X[:3]])
    graph = to_onnx(estimator, X[:1], options={"zipmap": False}, target_opset=17)
    labels, probabilities = onnxruntime.InferenceSession(graph.SerializeToString()).run(None, {"X": rows})
    np.testing.assert_allclose(probabilities, estimator.predict_proba(rows), atol=2e-4)
    assert labels.tolist() == estimator.classes_[probabilities.argmax(axis=1)].tolist()


@pytest.mark.parametrize("classes", [2, 4])
def test_svm_margins_are_libsvms(classes):
    X, y, _, _ = blobs(classes, noise=1.5)
    ours = PairwiseSVM().fit(X, y)
    scaled = ours.scaler_.transform(X)
    plain = SVC(C=ours.C_, gamma=ours.gamma_, decision_function_shape="ovo").fit(scaled, y)
    kernel = np.exp(-ours.gamma_ * ((scaled[:, None] - ours.support_vectors_) ** 2).sum(axis=2))
    expected = plain.decision_function(scaled).reshape(len(X), -1) * (-1 if classes == 2 else 1)
    np.testing.assert_allclose(kernel @ ours.weights_ + ours.intercepts_, expected, atol=0.02)


def test_grid_search_finds_the_kernel_that_the_data_needs():
    X = np.random.default_rng(0).uniform(-2, 2, (400, 2))
    chequers = np.floor(X).sum(axis=1) % 2
    assert PairwiseSVM(gamma=(0.01, 10.0, 1e4)).fit(X, chequers).gamma_ == 10.0 / 2


def test_inner_folds_keep_people_apart():
    codes, people = np.arange(70) % 2, np.arange(70) // 10
    folds = inner_folds(codes, people)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(70))
    for train, test in folds:
        assert not set(people[train]) & set(people[test])


def test_boosting_follows_the_gradient_of_the_noisy_or_likelihood():
    bags = np.array([0, 0, 0, 1, 1, 2])
    classes = np.array([2, 0, 1])
    scores = np.random.default_rng(0).normal(size=(6, 3))

    def likelihood(scores):
        miss = np.stack([np.prod(1 - 1 / (1 + np.exp(-scores[bags == bag])), axis=0) for bag in range(3)])
        return np.log(np.where(np.eye(3)[classes], 1 - miss, miss)).sum()

    steps = 1e-6 * np.eye(18).reshape(18, 6, 3)
    slopes = [(likelihood(scores + step) - likelihood(scores - step)) / 2e-6 for step in steps]
    gradient = likelihood_gradient(scores, bags, classes[bags, None] == np.arange(3))
    np.testing.assert_allclose(gradient.ravel(), slopes, atol=1e-6)


@pytest.mark.parametrize("queries", [0, 4])
def test_boosting_finds_the_few_instances_that_show_a_bags_label(queries):
    rng = np.random.default_rng(0)
    bags = np.repeat(np.arange(45), 30)
    y = bags % 3
    shows_label = np.arange(len(bags)) % 30 < 4
    X = rng.normal(size=(len(bags), 6))
    X[shows_label, y[shows_label]] += 5
    fitted = MultipleInstanceBoost(rounds=120, queries=queries).fit(X, y, bags=bags)
    assert fitted.predict(5 * np.eye(6)[:3]).tolist() == [0, 1, 2]
    assert fitted.predict_proba(5 * np.eye(6)[:3]).max(axis=1).min() > 0.9
    assert fitted.predict_proba(np.zeros((1, 6))).max() < 0.7


def test_querying_applies_far_fewer_stumps():
    X, y, bags, _ = blobs(3)
    X, y, bags = (np.repeat(array, 10, axis=0) for array in (X, y, bags))
    queried, full = (MultipleInstanceBoost(rounds=40, queries=q).fit(X, y, bags=bags) for q in (3, 0))
    assert queried.evaluations_ < full.evaluations_ / 4


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_seed_fixes_the_result_and_a_checkpoint_keeps_it(name):
    X, y, bags, groups = blobs(3)
    first, second = (fit_classifier(name, X, y, bags=bags, groups=groups, seed=5) for _ in range(2))
    restored = skops.io.loads(skops.io.dumps(second), trusted=list(TRUSTED_TYPES))
    np.testing.assert_array_equal(first.predict_proba(X), restored.predict_proba(X))


@pytest.mark.parametrize("windows", [1, 5])
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_one_clip_a_label_is_enough(name, windows):
    X, y, bags, _ = blobs(2, noise=0.1)
    rows = np.r_[:windows, 48 : 48 + windows]
    fitted = fit_classifier(name, X[rows], y[rows], bags=bags[rows], groups=0 * rows, seed=0)
    assert fitted.predict(X[rows]).tolist() == y[rows].tolist()


@pytest.mark.parametrize(("name", "message"), [("forest", "got 'forest'"), ("svm", "at least two labels")])
def test_refusals_name_the_cause(name, message):
    X, y, bags, groups = blobs(1)
    with pytest.raises(HarecError, match=message):
        fit_classifier(name, X, y, bags=bags, groups=groups, seed=0)
