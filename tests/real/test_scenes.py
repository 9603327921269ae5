"""The figures in docs/scenes.md stay above their floors."""

import numpy as np
import pytest

import scenes as benchmark


def test_foreground_masks(real_data):
    scores = list(benchmark.foreground_scores(real_data, colour=True).values())
    assert np.mean(scores) >= 0.86
    assert min(scores) >= 0.70


@pytest.mark.parametrize("colour", [True, False])
def test_pedestrian_boxes(real_data, colour):
    scores = benchmark.pedestrian_scores(real_data, colour)
    assert scores.recall >= 0.90
    assert scores.precision >= 0.92  # a decoder that rounds differently moves it by up to 0.01
    assert scores.switches <= 55


@pytest.mark.parametrize(("name", "every"), [("weizmann", 1), ("urfd", 3)])
def test_one_person_gets_one_box_and_one_id(real_data, name, every):
    scores = benchmark.following_scores(real_data / name, every)
    assert scores.first_box_s <= 0.35
    assert scores.one_box >= 0.9
    assert scores.one_id >= 0.85


def test_a_tree_in_the_wind_is_never_described(real_data):
    observations = benchmark.observe(real_data / "odd" / "waving_trees_empty.mp4", colour=True)
    assert len(observations) == 240
    assert not any(seen.described for seen in observations)
