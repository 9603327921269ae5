"""A taught model is quiet through stillness and everyday movement, unless that is what it was taught."""

from dataclasses import replace

import numpy as np
import pytest

from harec_edge import Block, FeatureSettings, Model, Recognizer
from harec_edge.models.loading import builtin_body
from harec_export import Clip, Recipe, Workers, read_dataset, train
from harec_export.counter_examples import SHIPPED_PATH, footage, storage, supply
from harec_export.methods import FEATURES
from harec_export.render import render_action, render_motions, scripted_motion
from harec_export.render.skeleton import HEAD
from support.filmed import FPS, acted, write

OTHER_SETTINGS = FeatureSettings((Block("coarse-flow", normalise=True), Block("trajectory")))


def started(model, frames, fps=FPS):
    recognizer = Recognizer(model, fps=fps)
    events = [event for frame in frames for event in recognizer.predict(frame).events]
    return [event.label for event in (*events, *recognizer.finish()) if event.phase == "start"]


def taught(clips, workers, folder, **options):
    train(clips, Recipe(**options), workers=workers).checkpoint.export(folder / "model.onnx")
    return Model(folder / "model.onnx")


def only(data, *labels):
    return [clip for clip in read_dataset(data) if clip.label in labels]


@pytest.fixture(scope="module")
def everyday():
    clips = []
    for seed, action in enumerate(["still", "walk", "bend", "sit-down", "stand-up", "lying"] * 3):
        rng = np.random.default_rng([5, seed])
        motion = scripted_motion(action, rng)
        clips.append(render_motions([motion], np.arange(0, min(motion.seconds, 6), 0.1), rng).frames)
    return clips


@pytest.fixture
def rendered(monkeypatch):
    """Few clips, nothing remembered, and a list that gains each range of clips as it is rendered."""
    ranges, render_rows = [], footage.render_rows
    monkeypatch.setattr(supply, "CLIPS", {False: 12, True: 6})
    monkeypatch.setattr(supply, "_found", {})
    monkeypatch.setattr(footage, "render_rows", lambda *call: ranges.append(call[2]) or render_rows(*call))
    return ranges


def test_the_shipped_file_is_small_and_made_with_the_built_in_network():
    assert storage.load(SHIPPED_PATH).key == supply.key_of(FEATURES["default"], builtin_body()), (
        "run python -m harec_export.counter_examples"
    )
    assert SHIPPED_PATH.stat().st_size <= 1_500_000


@pytest.mark.parametrize("options", [{}, {"cropped": True}, {"masks": True}, {"people_only": False}])
def test_the_default_features_need_no_rendering(rendered, options):
    rows = supply.counter_examples(Recipe(**options).settings)
    assert rows.shape[1] == FEATURES["default"].size
    assert len(rows) > 1000
    assert not rendered


@pytest.mark.parametrize("classifier", ["kernel", "svm"])
def test_everyday_movement_raises_hardly_any_event(data, workers, tmp_path, everyday, classifier):
    model = taught(only(data, "wave", "jump"), workers, tmp_path, classifier=classifier)
    assert sum(len(started(model, frames, 10)) for frames in everyday) <= 1
    assert sum(started(model, acted("jump", seed)) == ["jump"] for seed in range(10, 14)) >= 3


def test_someone_who_stops_dead_is_doing_nothing(model):
    for action in ("walk", "jump", "wave"):
        frames, recognizer = acted(action, 11)[:30], Recognizer(model, fps=FPS)
        labels = [recognizer.predict(frame).label for frame in frames + [frames[-1]] * 8 * FPS]
        assert action in labels
        assert set(labels[-4 * FPS :]) == {"unknown"}


def test_walking_can_be_taught(data, workers, tmp_path):
    model = taught(only(data, "walk"), workers, tmp_path)
    assert sum("walk" in started(model, acted("walk", seed)) for seed in range(10, 14)) >= 3


def held(seed, *, stooped):
    """Someone who bends, and then keeps still for three seconds: at their lowest, or upright again."""
    clip = render_action("bend", seed, size=(160, 120), fps=FPS)
    [actor] = clip.actors
    start, end = next((span.start, span.end) for span in actor.spans if span.label == "bend")
    last = int(actor.joints[:, HEAD, 1].argmin()) if stooped else min(round(end * FPS), len(clip.frames) - 1)
    return clip.frames[round(start * FPS) : last] + [clip.frames[last]] * 3 * FPS


def test_a_held_pose_can_be_taught(workers, tmp_path):
    clips = [Clip(write(tmp_path / f"{seed}.mp4", held(seed, stooped=True)), "stoop") for seed in range(5)]
    # These begin with the end of rising, since nobody is found in a picture that never changes.
    clips += [
        Clip(write(tmp_path / f"up{seed}.mp4", held(seed, stooped=False)[-60:]), "unknown")
        for seed in range(3)
    ]
    model = taught(clips, workers, tmp_path, augment=False)

    def ends_as_stoop(frames):
        recognizer = Recognizer(model, fps=FPS)
        return [recognizer.predict(frame).label for frame in frames][-1] == "stoop"

    assert sum(ends_as_stoop(held(seed, stooped=True)) for seed in range(10, 15)) >= 4
    assert sum(ends_as_stoop(held(seed, stooped=False)) for seed in range(10, 15)) <= 1


def test_a_model_stores_thresholds_that_its_held_out_clips_cleared(model):
    thresholds = Model(model).info.thresholds
    assert set(thresholds) == {"walk", "jump", "wave"}
    assert all(0.6 <= value <= 0.85 for value in thresholds.values())
    assert max(thresholds.values()) > 0.6


def test_other_settings_are_rendered_once_and_a_damaged_copy_again(data, rendered, tmp_path):
    workers, recipe = Workers(jobs=1, cache=tmp_path), Recipe(features=OTHER_SETTINGS, augment=False)

    def answers():
        supply._found.clear()  # as in a new process
        checkpoint = train(only(data, "jump"), recipe, workers=workers).checkpoint
        return checkpoint.estimator.predict_proba(checkpoint.examples)

    first = answers()
    np.testing.assert_array_equal(answers(), first)
    assert rendered == [range(12)]
    [kept] = tmp_path.glob("counter-examples-*")
    kept.write_bytes(kept.read_bytes()[:-100])
    np.testing.assert_array_equal(answers(), first)
    supply.fetch(replace(OTHER_SETTINGS, cropped=True), workers)
    assert rendered == [range(12), range(12), range(6)]


def test_a_cache_that_cannot_be_written_costs_a_warning(rendered, tmp_path, caplog):
    (tmp_path / "file").touch()
    assert len(supply.fetch(OTHER_SETTINGS, Workers(jobs=1, cache=tmp_path / "file")).unpacked(False))
    assert "cannot keep the counter-examples" in caplog.text


def test_a_reproduction_of_a_paper_goes_without(data, workers, rendered):
    estimator = train(only(data, "walk", "jump"), Recipe("radial-svm"), workers=workers).checkpoint.estimator
    assert estimator.classes_.tolist() == ["jump", "walk"]
    assert not rendered


def test_packing_keeps_rows_of_very_different_scales():
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(300, 40)) * np.repeat([0.01, 50], [30, 10]) + 3).astype(np.float32)
    packed = storage.pack({False: list(rows[:200]), True: list(rows[200:])}, 10, "")
    errors = np.concatenate([packed.unpacked(False), packed.unpacked(True)]) - rows
    assert (errors.std(axis=0) < 0.1 * rows.std(axis=0)).all()
