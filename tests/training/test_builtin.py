import base64

import numpy as np
import onnxruntime
import pytest

from harec_edge import Recognizer, open_source
from harec_edge.cli.demo import DEMO_CLIP
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import POSTURES
from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_export import Checkpoint, Recipe, train
from harec_export.builtin import EXAMPLES_PATH, frozen, recipe, tuning
from harec_export.builtin.targets import right_labels, true_postures
from harec_export.evaluation.scoring import count_votes, winner
from harec_export.render import ACTIONS, Span, render_action, render_motions, render_shadow, scripted_motion
from harec_export.render.skeleton import HEAD
from support.filmed import write

SIZE = (160, 120)


def started(frames, model=None):
    recognizer = Recognizer(model)
    events = [event for frame, time in frames for event in recognizer.predict(frame, time).events]
    return [event for event in (*events, *recognizer.finish()) if event.phase == "start"]


def labels_started(action, seed, model=None):
    return [event.label for event in started(render_action(action, seed, size=SIZE), model)]


def test_the_shipped_files_are_small_and_made_by_the_present_recipe():
    info = Model().info
    assert sorted(info.labels) == sorted(ACTIONS)
    assert set(info.resting) == {"still", "lying"}
    assert (info.settings, info.thresholds) == (recipe.SETTINGS, tuning.THRESHOLDS)
    assert BUILTIN_PATH.stat().st_size <= 3_000_000
    assert EXAMPLES_PATH.stat().st_size <= 1_000_000
    assert DEMO_CLIP.stat().st_size <= 300_000


def test_plain_onnxruntime_runs_both_graphs_and_the_body_is_where_the_figure_is():
    classifier = onnxruntime.InferenceSession(BUILTIN_PATH)
    body = onnxruntime.InferenceSession(
        base64.b64decode(classifier.get_modelmeta().custom_metadata_map["harec.body"])
    )
    model, clip = Model(), render_action("walk", 1)
    stream, state = (
        FeatureStream(model.info.settings, model.body),
        np.zeros((1, recipe.STATE_SIZE), np.float32),
    )
    errors = []
    for index, (frame, time) in enumerate(clip):
        seen = stream.push(frame, time)
        if stream.glimpses:
            _, patch, geometry, ((left, top, side),) = stream.glimpses
            feed = {"patch": patch, "geometry": geometry, "state": state}
            state, steering, joints = body.run(["embedding", "steering", "joints"], feed)
            if seen.features is None:
                continue
            assert state == pytest.approx(seen.features[:, -recipe.STATE_SIZE :], abs=1e-4)
            (probabilities,) = classifier.run(["probabilities"], {"features": seen.features})
            assert probabilities == pytest.approx(model.probabilities(seen.features), abs=1e-4)
            head = (clip.actors[0].pixels[index, HEAD] - (left, top)) / side - 0.5
            errors.append((1 - steering[0, 0], np.linalg.norm(joints[0, 0] - head)))
    assert len(errors) > 5
    assert (np.median(errors, axis=0) < 0.08).all()


@pytest.mark.parametrize(
    ("action", "posture"), [("wave", "standing"), ("sit-down", "sitting"), ("fall", "lying")]
)
def test_a_posture_is_told_and_held_through_ten_minutes_of_stillness(action, posture):
    clip, recognizer = render_action(action, 2, size=SIZE), Recognizer()
    for frame, time in clip:
        recognizer.predict(frame, time)
    noises = np.random.default_rng(0).normal(0, 1.5, (7, *frame.shape))
    takes = (frame + noises).clip(0, 255).astype(np.uint8)
    later = [recognizer.predict(takes[step % 7], time + step / 5) for step in range(1, 3000)]
    assert {each.people[0].posture for each in later[10:]} == {posture}
    assert not [event for each in later[25:] for event in each.events]


def test_things_that_move_raise_hardly_any_event():
    clips = (render_motions([], np.arange(0, 5, 0.1), np.random.default_rng([7, seed])) for seed in range(60))
    labels = [event.label for clip in clips for event in started(clip)]
    assert len(labels) <= 4
    assert "fall" not in labels


def test_busy_hands_are_seldom_a_wave():
    motions = [scripted_motion("still", np.random.default_rng(seed)) for seed in range(25)]
    assert sum(motion.busy for motion in motions) >= 15
    clips = (
        render_motions([motion], np.arange(0, min(motion.seconds, 8), 0.1), np.random.default_rng([8, seed]))
        for seed, motion in enumerate(motions)
    )
    assert sum(event.label == "wave" for clip in clips for event in started(clip)) <= 5


def test_the_demo_tells_one_persons_story():
    with open_source(DEMO_CLIP) as source:
        events = started(source)
    assert [event.label for event in events] == ["walk", "wave", "sit-down", "stand-up", "walk", "fall"]
    assert {event.person_id for event in events} == {1}


@pytest.mark.parametrize("action", ["walk", "run", "jump", "wave", "bend", "sit-down", "stand-up", "fall"])
def test_each_action_raises_its_event(action):
    assert sum(action in labels_started(action, seed) for seed in range(4)) >= 3


def test_lying_down_on_purpose_is_no_fall():
    assert not any("fall" in labels_started("lying", seed) for seed in range(6))


def test_a_passing_shadow_raises_no_fall():
    for seed in range(6):
        rng = np.random.default_rng(seed)
        clip = render_shadow(scripted_motion("walk", rng), np.arange(0, 4, 1 / 15), rng)
        assert "fall" not in [event.label for event in started(clip)]


@pytest.mark.parametrize(
    ("time", "first_seen", "labels"),
    [
        (1.5, 0, {"walk"}),
        (2.2, 0, set(ACTIONS) - {"wave"}),
        (2.9, 0, {"fall"}),
        (3.8, 0, {"fall"}),
        (3.8, 3.2, {"fall", "lying"}),
        (5.5, 0, {"lying"}),
        (7, 0, set(ACTIONS) - {"wave", "fall"}),
    ],
)
def test_a_glimpse_is_labelled_by_what_has_been_seen(time, first_seen, labels):
    spans = [Span("walk", 0, 2), Span("fall", 2, 3), Span("lying", 3, 6), Span(None, 6, 8)]
    assert right_labels(spans, time, first_seen) == labels


@pytest.mark.parametrize("seed", range(6))
def test_true_postures_follow_the_story(seed):
    for action, posture in (("walk", "standing"), ("sit-down", "sitting"), ("lying", "lying")):
        joints = scripted_motion(action, np.random.default_rng(seed), plain=True).joints
        assert true_postures(joints[-1]) == POSTURES.index(posture)


def upside_down_bend(seed):
    """Something that the built-in model was never shown."""
    clip = render_action("bend", seed, size=SIZE)
    return [(frame[::-1], time) for frame, time in clip]


def test_one_added_action_is_learnt_and_the_old_ones_survive(tmp_path, workers, monkeypatch):
    for seed in range(3):
        write(tmp_path / "data" / "dangle" / f"{seed}.mp4", [frame for frame, _ in upside_down_bend(seed)])
    model = tmp_path / "extended.onnx"
    trained = train(tmp_path / "data", Recipe(extend="builtin", augment=False), workers=workers)
    trained.checkpoint.save(tmp_path / "extended.skops")
    with monkeypatch.context() as later_release:
        later_release.setattr(frozen, "BUILTIN_PATH", tmp_path / "gone.onnx")
        Checkpoint.load(tmp_path / "extended.skops").export(model)
    assert set(Recognizer(model).labels) == {*Recognizer().labels, "dangle"}

    def answer(seed):
        recognizer = Recognizer(model)
        votes = count_votes(recognizer.predict(*each) for each in upside_down_bend(seed))
        return winner(votes, ["unknown", "still", "lying"])

    assert [answer(seed) for seed in range(3, 7)].count("dangle") >= 3
    for action in ("walk", "bend", "fall"):
        assert sum(action in labels_started(action, seed, model) for seed in range(3)) >= 2
