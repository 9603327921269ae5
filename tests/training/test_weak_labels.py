import numpy as np
import pytest

from harec_export.classifiers import CLASSIFIERS, fit_classifier
from harec_export.classifiers.weak_labels import resolve_weak_labels

ACTIONS = ["walk", "fall", "sit", "wave"]
CENTRES = dict(zip(ACTIONS, np.random.default_rng(0).normal(size=(4, 24)), strict=True))
WALK_THEN = {action: ["walk"] * 16 + [action] * 4 for action in ACTIONS}
ONLY = {action: [action] * 12 for action in ACTIONS}


def windows_of(shown, rng, noise=0.4):
    rows = np.array([CENTRES[action] for action in shown])
    return (rows + noise * rng.normal(size=rows.shape) + 0.2 * rng.normal(size=24)).astype(np.float32)


def data_set(stories, people=6, noise=0.4):
    """Windows, labels, ids and what each window really shows, when each person acts each label's story."""
    rng = np.random.default_rng(1)
    clips = [(label, person) for label in stories for person in range(people)]
    X = np.concatenate([windows_of(stories[label], rng, noise) for label, _ in clips])
    bags = np.repeat(np.arange(len(clips)), [len(stories[label]) for label, _ in clips])
    labels, groups = (np.array(column)[bags] for column in zip(*clips, strict=True))
    shown = np.concatenate([stories[label] for label, _ in clips])
    return X, labels, {"bags": bags, "groups": groups, "seed": 0}, shown


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(
    ("stories", "walking"),
    [
        ({"fall": WALK_THEN["fall"], "walk": ONLY["walk"]}, "walk"),
        ({"fall": ["walk"] * 6 + ["fall"] * 14, "walk": ONLY["walk"]}, "walk"),
        ({"fall": WALK_THEN["fall"], "sit": WALK_THEN["sit"], "walk": ONLY["walk"]}, "walk"),
        ({"fall": WALK_THEN["fall"], "sit": WALK_THEN["sit"], "wave": ONLY["wave"]}, "unknown"),
        ({"fall": WALK_THEN["fall"], "unknown": ONLY["walk"]}, "unknown"),
    ],
)
def test_a_fall_clip_that_is_mostly_walking_teaches_the_fall(classifier, stories, walking):
    X, y, ids, _ = data_set(stories)
    fitted = fit_classifier(classifier, X, y, **ids)
    rng = np.random.default_rng(2)
    walk, fall = (
        fitted.predict_proba(windows_of(ONLY[action], rng)).mean(axis=0) for action in ("walk", "fall")
    )
    assert fitted.classes_[[walk.argmax(), fall.argmax()]].tolist() == [walking, "fall"]
    assert walk[fitted.classes_ == "fall"] < 0.15


@pytest.mark.parametrize("people", [1, 2, 3, 12])
@pytest.mark.parametrize("noise", [0.4, 2.0])
def test_clean_clips_are_left_as_they_are_even_when_hard_to_tell_apart(people, noise):
    X, y, ids, _ = data_set(ONLY, people, noise)
    rows, labels = resolve_weak_labels(X, y, **ids)
    assert rows.tolist() == list(range(len(y)))
    assert labels.tolist() == y.tolist()


@pytest.mark.parametrize(("people", "one_actor"), [(3, False), (6, True), (300, False)])
def test_only_the_filler_is_left_out_of_few_clips_or_many(people, one_actor):
    X, y, ids, shown = data_set({"fall": WALK_THEN["fall"], "walk": ONLY["walk"]}, people)
    ids["groups"] *= not one_actor
    rows, labels = resolve_weak_labels(X, y, **ids)
    assert labels.tolist() == y[rows].tolist()
    assert np.isin(np.flatnonzero(shown != y), rows).mean() < 0.15
    assert np.isin(np.flatnonzero(shown == y), rows).mean() > 0.98


def notability_of(shown):
    levels = {"walk": 0.0, "sit": 0.5, "fall": 1.0, "wave": 0.9}
    noise = np.random.default_rng(3).normal(0, 0.04, len(shown))
    return (np.array([levels[action] for action in shown]) + noise).clip(0, 1)


@pytest.mark.parametrize("filler", ["walk", "sit"])
@pytest.mark.parametrize("others", [{}, {"wave": ONLY["wave"]}])
def test_everyday_filler_is_found_though_no_other_label_shows_it(filler, others):
    X, y, ids, shown = data_set({"fall": [filler] * 16 + ["fall"] * 4} | others)
    rows, labels = resolve_weak_labels(X, y, **ids, notability=notability_of(shown))
    taught = np.full(len(y), "", object)
    taught[rows] = labels
    assert np.mean(taught[shown == y] == y[shown == y]) > 0.95
    assert np.mean(taught[shown != y] == "fall") < 0.05
    assert np.mean(taught[shown != y] == "unknown") > 0.6


@pytest.mark.parametrize("actions", [["walk"], ["fall"], ACTIONS])
def test_clean_clips_of_an_everyday_action_keep_their_label(actions):
    X, y, ids, shown = data_set({action: ONLY[action] * 3 for action in actions})
    rows, labels = resolve_weak_labels(X, y, **ids, notability=notability_of(shown))
    assert (len(rows), labels.tolist()) == (len(y), y.tolist())


@pytest.mark.parametrize(("others", "lead_in"), [({}, "unknown"), ({"walk": ONLY["walk"]}, "fall")])
def test_a_short_lead_in_is_a_counter_example_unless_a_label_may_stand_for_it(others, lead_in):
    X, y, ids, shown = data_set({"fall": ["walk"] * 3 + ["fall"] * 12} | others, people=2)
    rows, labels = resolve_weak_labels(X, y, **ids, notability=notability_of(shown))
    assert set(labels[(shown != y)[rows]]) == {lead_in}
    assert np.count_nonzero((shown == y)[rows] & (labels == y[rows])) == np.count_nonzero(shown == y)


def test_identical_windows_are_no_error():
    _, y, ids, _ = data_set(ONLY)
    assert len(resolve_weak_labels(np.zeros((len(y), 3), np.float32), y, **ids)[0]) == len(y)
