import numpy as np
import onnxruntime
import pytest
from click.testing import CliRunner

from harec_edge import Recognizer, open_source
from harec_edge.cli.demo import DEMO_CLIP
from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_export import Recipe, train
from harec_export.builtin import recipe
from harec_export.builtin.__main__ import main
from harec_export.builtin.packing import EXAMPLES_PATH, unpack
from harec_export.builtin.targets import target
from harec_export.evaluation.scoring import count_votes, winner
from harec_export.render import ACTIONS, Span, render_action, render_shadow, scripted_motion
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
    assert (info.settings, info.thresholds) == (recipe.SETTINGS, recipe.THRESHOLDS)
    assert BUILTIN_PATH.stat().st_size <= 3_000_000
    assert EXAMPLES_PATH.stat().st_size <= 1_000_000
    assert DEMO_CLIP.stat().st_size <= 300_000


def test_plain_onnxruntime_gives_the_networks_embedding_and_probabilities():
    network = unpack(BUILTIN_PATH)
    rows = network.centre_ + np.random.default_rng(0).normal(size=(8, recipe.SETTINGS.size)) / network.scale_
    feed = {"features": rows.astype(np.float32)}
    outputs = onnxruntime.InferenceSession(BUILTIN_PATH).run(["embedding", "probabilities"], feed)
    assert outputs[0] == pytest.approx(network.embed(rows), abs=1e-3)
    assert outputs[1] == pytest.approx(network.predict_proba(rows), abs=1e-4)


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
    ("time", "first_seen", "label"),
    [(1.5, 0, "walk"), (2.2, 0, None), (2.9, 0, "fall"), (3.8, 0, "fall"), (3.8, 3.2, None), (5, 0, "lying")],
)
def test_a_window_is_labelled_by_what_it_has_seen(time, first_seen, label):
    spans = [Span("walk", 0, 2), Span("fall", 2, 3), Span("lying", 3, 6)]
    assert target(spans, time, first_seen) == label


def upside_down_wave(seed):
    """Something that the built-in model was never shown."""
    clip = render_action("wave", seed, size=SIZE)
    return [(frame[::-1], time) for frame, time in clip]


def test_one_added_action_is_learnt_and_the_old_ones_survive(tmp_path, workers):
    for seed in range(3):
        write(tmp_path / "data" / "dangle" / f"{seed}.mp4", [frame for frame, _ in upside_down_wave(seed)])
    model = tmp_path / "extended.onnx"
    train(tmp_path / "data", Recipe(extend="builtin", augment=False), workers=workers).checkpoint.export(
        model
    )
    assert set(Recognizer(model).labels) == {*Recognizer().labels, "dangle"}

    def answer(seed):
        recognizer = Recognizer(model)
        votes = count_votes(recognizer.predict(*each) for each in upside_down_wave(seed))
        return winner(votes, ["unknown", "still", "lying"])

    assert [answer(seed) for seed in range(3, 7)].count("dangle") >= 3
    for action in ("walk", "bend", "fall"):
        assert sum(action in labels_started(action, seed, model) for seed in range(3)) >= 2


def test_the_rebuild_command_writes_a_model_that_runs(tmp_path):
    (tmp_path / "index.csv").write_text("trial,description,tags\none,a walk,walk\n")
    np.savez(tmp_path / "one.npz", joints=scripted_motion("walk", np.random.default_rng(0)).joints)
    result = CliRunner().invoke(main, ["--mocap", tmp_path, "--out", tmp_path, "--clips", 60, "--jobs", 1])
    assert result.exit_code == 0, result.output
    assert Model(tmp_path / "builtin.onnx").info.training["clips"] == 60
    with np.load(tmp_path / "examples.npz") as examples:
        assert set(examples["labels"]) == set(Model(tmp_path / "builtin.onnx").info.labels)
    recognizer = Recognizer(tmp_path / "builtin.onnx")
    assert any(recognizer.predict(*each).label for each in render_action("walk", size=SIZE))


def test_the_rebuild_command_names_a_missing_index(tmp_path):
    result = CliRunner().invoke(main, ["--mocap", tmp_path, "--out", tmp_path, "--jobs", 1])
    assert result.exit_code == 1
    assert "index.csv" in result.output
