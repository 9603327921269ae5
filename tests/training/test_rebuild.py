"""The rebuild command, on a handful of clips."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import Model, Recognizer
from harec_edge.models.body import BodyNetwork
from harec_export.builtin.__main__ import main
from harec_export.builtin.course import batches, render_course
from harec_export.counter_examples import storage, supply
from harec_export.methods import default_features
from harec_export.render import render_action, scripted_motion


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="needs the [rebuild] extra")


@pytest.fixture
def mocap(tmp_path):
    (tmp_path / "index.csv").write_text("trial,description,tags\none,a walk,walk\n")
    np.savez(tmp_path / "one.npz", joints=scripted_motion("walk", np.random.default_rng(0)).joints)
    return tmp_path


def rebuild(folder):
    places = ["--mocap", folder, "--out", folder, "--work", folder / "work"]
    return CliRunner().invoke(main, [*places, "--clips", 60, "--epochs", 2, "--jobs", 1])


def test_it_goes_on_after_a_stop_and_writes_a_model_that_runs(mocap, torch, monkeypatch):
    save, saved = torch.save, []

    def stop_once_before_the_last_checkpoint(state, path):
        saved.append(state.get("epochs"))
        if len(saved) == 4:
            raise KeyboardInterrupt
        save(state, path)

    monkeypatch.setattr(torch, "save", stop_once_before_the_last_checkpoint)
    assert rebuild(mocap).exit_code == 1
    assert not (mocap / "builtin.onnx").exists()
    result = rebuild(mocap)
    assert result.exit_code == 0, result.output
    assert saved == [1, 2, 1, 2, 2, None]

    model = Model(mocap / "builtin.onnx")
    assert model.info.training["clips"] == 60
    assert model.body.digest != Model().body.digest
    assert b"site-packages" not in (mocap / "builtin.onnx").read_bytes() + model.body.data
    with np.load(mocap / "examples.npz") as examples:
        assert {"fall", "walk", "still"} <= set(examples["labels"]) <= set(model.info.labels)
    made = storage.load(mocap / "counter-examples.npz")
    assert made.key == supply.key_of(default_features(model.body), model.body)
    recognizer = Recognizer(model, people_only=False)  # two passes do not make it sure of anyone
    people = [person for each in render_action("walk") for person in recognizer.predict(*each).people]
    assert any(person.label and person.posture for person in people)


def test_the_integer_graph_remembers_as_the_trained_network_does(mocap, workers, torch):
    from harec_export.builtin.fitting import Course, answers, new_networks
    from harec_export.builtin.graphs import body_graph

    lessons = render_course(mocap, None, range(8), 0, mocap / "few.lessons", workers)
    course = Course(lessons, torch.device("cpu"))
    networks = new_networks(course, 0).eval()
    told = answers(networks, course, 1)
    step = BodyNetwork(body_graph(networks.body, told).SerializeToString()).stepper()
    state = np.ones_like(told["state"][:1])  # which a first glimpse must wipe
    for patch, geometry, expected in zip(told["patch"], told["geometry"], told["state"], strict=True):
        state = step(patch[None], geometry[None], state)[0]
        assert np.linalg.norm(state - expected) < 0.1 * np.linalg.norm(expected)


@pytest.mark.usefixtures("torch")
def test_it_names_a_missing_index(tmp_path):
    result = rebuild(tmp_path)
    assert result.exit_code == 1
    assert "index.csv" in result.output


def test_rendering_goes_on_after_a_torn_write_with_the_same_lessons(mocap, workers):
    whole = render_course(mocap, None, range(8), 0, mocap / "whole.lessons", workers)
    path = mocap / "torn.lessons"
    render_course(mocap, None, range(5), 0, path, workers)
    with path.open("ab") as file:
        file.write(b"half a lesson")
    assert json.loads(path.with_suffix(".json").read_text())["clips"] == 5
    resumed = render_course(mocap, None, range(8), 0, path, workers)
    assert len(whole) > 50
    for name in whole.dtype.names:
        np.testing.assert_array_equal(resumed[name], whole[name])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.integers(1, 60))
def test_a_batch_is_tracks_from_their_beginning_and_no_lesson_comes_twice(lengths, size):
    starts, seen = np.cumsum([0, *lengths[:-1]]), []
    for rows, tracks, steps in batches(starts, sum(lengths), size, np.random.default_rng(0)):
        assert len(rows) == size
        for track in np.unique(tracks):
            own = rows[tracks == track]
            assert steps[tracks == track].tolist() == (own - own[0]).tolist() == list(range(len(own)))
            assert np.isin(own, starts).tolist() == [True] + [False] * (len(own) - 1)
        seen += rows.tolist()
    assert len(seen) == len(set(seen))
    assert bool(seen) == (sum(lengths) >= size)
