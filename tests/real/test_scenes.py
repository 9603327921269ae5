"""The figures in docs/scenes.md stay above their floors."""

import numpy as np
import pytest

import people
import scenes as benchmark
import speed_footage
from harec_edge import Recognizer
from harec_edge.sources.video import read_video
from video_sets import clip_rows


def test_foreground_masks(real_data):
    scores = list(benchmark.foreground_scores(real_data, colour=True).values())
    assert np.mean(scores) >= 0.86
    assert min(scores) >= 0.70


@pytest.mark.parametrize("colour", [True, False])
@pytest.mark.parametrize("network", [True, False])
def test_pedestrian_boxes(real_data, colour, network):
    scores = benchmark.pedestrian_scores(real_data, colour, network)
    assert scores.recall >= 0.92
    assert scores.precision >= 0.92  # a decoder that rounds differently moves it by up to 0.01
    assert scores.switches <= 40
    assert scores.lasting_switches <= 18


@pytest.mark.parametrize(("name", "every"), [("weizmann", 1), ("urfd", 3)])
def test_one_person_gets_one_box_and_one_id(real_data, name, every):
    scores = benchmark.following_scores(real_data / name, every)
    assert scores.first_box_s <= 0.35
    assert scores.one_box >= 0.9
    assert scores.one_id >= 0.85


def test_a_tree_in_the_wind_is_never_described(real_data):
    observations = benchmark.observe(real_data / "odd" / "waving_trees_empty.mp4", colour=True, network=False)
    assert len(observations) == 240
    assert not any(seen.described for seen in observations)


def test_boxes_in_a_home(real_data):
    assert people.well_boxed(real_data, colour=False) >= 0.91


def test_someone_who_is_parted_from_their_ghost_is_soon_one_person_again(real_data):
    predictions = people.play(real_data / "homes" / "le2i" / "coffee-41.mp4", colour=False)
    assert {len(each.people) for each in predictions[200:]} == {1}


def test_traffic_is_nobody(real_data):
    share, events = people.invented(real_data, colour=False)
    assert share <= 0.02
    assert events == 0


def test_someone_who_is_down_is_kept_through_whatever_happens_next(real_data):
    kept, tried = people.kept_down(real_data, every=16)
    assert min(tried.values()) >= 6
    assert all(kept[name] >= count - 1 for name, count in tried.items())


@pytest.mark.parametrize("count", [4, 8])
def test_neighbours_who_jump_from_the_start_are_each_found(real_data, count, monkeypatch):
    monkeypatch.setattr(speed_footage, "_LEAST_BYTES", 1)
    stream, footage = (
        benchmark.new_stream(),
        speed_footage.from_weizmann(real_data, (640, 480), "grey", count),
    )
    found = [len(stream.push(*each).people) for each in footage.play(240)]
    assert np.mean(found[120:]) == pytest.approx(count, rel=0.15)


def test_someone_who_moves_only_an_arm_is_boxed_whole(real_data):
    for row in (row for row in clip_rows(real_data / "weizmann") if row["label"] == "wave1"):
        mask, _ = next(benchmark.read_frames(real_data / "weizmann" / row["mask"]))
        boxes = [seen.people[0][1] for seen in benchmark.observe(real_data / "weizmann" / row["path"])[25:50]]
        assert np.median([height for *_, height in boxes]) > 0.75 * (mask > 127).any(axis=1).sum()


def test_people_who_freeze_in_mid_movement_are_kept(real_data):
    for path in sorted((real_data / "homes" / "caucafall").glob("Walk*.mp4")):
        recognizer, frames = Recognizer(), list(read_video(path))
        for frame, time in frames[: len(frames) // 2]:
            before = recognizer.predict(frame, time).people
        after = [recognizer.predict(frame, time + step / 5).people for step in range(1, 75)][-1]
        assert [person.id for person in after] == [person.id for person in before] != []
