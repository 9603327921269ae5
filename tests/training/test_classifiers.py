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
from harec_export.classifiers.boosting import Pool, boost, log_likelihood
from harec_export.classifiers.svm import inner_folds

ESTIMATORS = {
    "svm": lambda: PairwiseSVM(C=(10.0,), gamma=(0.3, 1.0)),
    "lda": LinearDiscriminant,
    "mil": lambda: MultipleInstanceBoost(4, 8),
    "mil-cascade": lambda: MultipleInstanceBoost(4, 8, cascade=True),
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


def test_the_likelihood_is_the_noisy_or():
    bags, classes = np.array([0, 0, 0, 1, 1, 2]), np.array([2, 0, 1])
    scores = 3 * np.random.default_rng(0).normal(size=(6, 4, 3))
    miss = np.stack([np.prod(1 - 1 / (1 + np.exp(-scores[bags == bag])), axis=0) for bag in range(3)])
    expected = np.log(np.where(np.eye(3)[classes, None], 1 - miss, miss)).sum(axis=(0, 2))
    np.testing.assert_allclose(log_likelihood(scores, np.array([0, 3, 5]), classes), expected)


def test_boosting_prefers_one_instance_of_every_bag_to_every_instance_of_some():
    bags = np.repeat(np.arange(4), 5)
    codes = bags % 2
    says_own = np.stack([bags < 2, np.arange(20) % 5 == 0, bags < 0], axis=1)
    votes = np.where(says_own[:, :, None] & (codes[:, None, None] == np.arange(2)), 4.0, -4.0)
    assert boost(votes, np.zeros((20, 2)), bags, codes, rounds=1).tolist() == [1]


def test_querying_trains_on_a_few_instances_a_bag_and_finds_those_that_show_its_label():
    rng = np.random.default_rng(0)
    bags = np.repeat(np.arange(45), 30)
    y = bags % 3
    shows_label = np.arange(len(bags)) % 30 < 4
    X = rng.normal(size=(len(bags), 6))
    X[shows_label, y[shows_label]] += 6
    queried, full = (MultipleInstanceBoost(queries=queries).fit(X, y, bags=bags) for queries in (4, 0))
    assert queried.instances_ <= 10 * 45 < full.instances_ == len(X)
    assert queried.score(X[shows_label], y[shows_label]) > 0.95
    sureness = [fitted.predict_proba(6 * np.eye(6)[:3]).diagonal().min() for fitted in (queried, full)]
    assert sureness[0] > sureness[1]


def test_the_cascades_threshold_misses_no_training_bag():
    X, y, bags, _ = blobs(3, noise=2)
    fitted = MultipleInstanceBoost(cascade=True).fit(X, y, bags=bags)
    scores = fitted.step_ * Pool(*fitted.stages_[0]).votes(fitted.scaler_.transform(X)).sum(axis=1)
    best = np.array([scores[bags == bag, bag // 6].max() for bag in range(18)]).reshape(3, 6)
    np.testing.assert_allclose(fitted.pass_marks_, best.min(axis=1), atol=1e-4)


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
