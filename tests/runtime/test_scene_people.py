"""Each person gets one box and keeps one id."""

import numpy as np
import pytest

from harec_edge import open_source
from harec_edge.models.loading import BUILTIN_PATH
from support.scenes import draw_figure, film, room, walker, waver
from support.watching import bounds, ids_in, new_stream, overlap, person_at, silhouette, watch

pytestmark = pytest.mark.slow_under_emulation


def enters(time):
    return walker(time, start=-30)


def walks_left(time):
    x, *rest = walker(time + 0.2, start=-50, floor=215, height=130)
    return 320 - x, *rest


@pytest.mark.parametrize("fps", [4, 7, 15, 25, 30, 60])
@pytest.mark.parametrize("figure", [walker, waver])
def test_someone_in_view_from_the_start_is_boxed_whole(figure, fps):
    observations = watch(film(figure, seconds=3, fps=fps))
    assert ids_in(observations) == {1}
    assert all(seen.people for seen in observations if seen.time >= max(0.2, 2 / fps))
    later = [seen for seen in observations if seen.time >= 1]
    assert np.mean([person_at(seen, figure(seen.time)) == 1 for seen in later]) > 0.8


def test_the_ghost_of_someone_who_walks_off_is_cleared():
    stream = new_stream()
    watch(film(walker, seconds=2), stream)
    assert not stream.foreground()[silhouette(walker(0))].any()


def test_a_ghost_is_cleared_after_a_long_wait_too():
    stream = new_stream()
    observations = watch(film(lambda time: walker(max(time - 10, 0)), seconds=13, fps=10), stream)
    assert ids_in(observations) == {1}
    assert not stream.foreground()[silhouette(walker(0))].any()


@pytest.mark.parametrize("fps", [15, 30])
def test_the_foreground_is_the_last_frames_and_asking_changes_nothing(fps):
    frames, stream, observations = film(enters, seconds=2.5, fps=fps), new_stream(), []
    for frame, time in frames:
        observations.append(stream.push(frame, time))
        found, truth = stream.foreground() > 0, silhouette(enters(time))
        assert time < 1 or (found & truth).sum() / (found | truth).sum() > 0.75
    assert [seen.people for seen in observations] == [seen.people for seen in watch(frames)]


def test_someone_who_leaves_is_forgotten():
    observations = watch(film(enters, seconds=6))
    assert ids_in(observations) == {1}
    assert not ids_in(observations[-10:])


def test_someone_lying_still_keeps_their_id_for_five_minutes():
    background, stream = room(), new_stream()
    watch(film(enters, seconds=2.4), stream)
    x, floor, *_ = enters(2.4)
    rows, columns = np.nonzero(silhouette(enters(2.4)))
    for step in range(1, 13):
        cos, sin = np.cos(step / 12 * np.pi / 2), np.sin(step / 12 * np.pi / 2)
        frame = background.copy()
        down = (floor + (rows - floor) * cos + (columns - x) * sin).astype(int)
        across = (x + (columns - x) * cos - (rows - floor) * sin).astype(int)
        frame[down, across] = frame[down, across + 1] = 50
        stream.push(frame, 2.4 + step / 15)
    noisy = (frame + np.random.default_rng(0).normal(0, 2, (7, 240, 320))).astype(np.uint8)
    observations = watch(((noisy[index % 7], 3.4 + index / 5) for index in range(1500)), stream)
    assert {tuple(person for person, _ in seen.people) for seen in observations} == {(1,)}
    assert overlap(observations[-1].people[0][1], bounds(frame != background)) > 0.8


def test_a_moved_chair_joins_the_background():
    stream = new_stream()
    for frame, time in film(enters, seconds=9):
        left = int(np.clip(enters(time)[0] + 12, 110, 170))
        frame[160:200, left : left + 30] = 95
        observation = stream.push(frame, time)
    assert not observation.people
    assert not stream.foreground().any()


@pytest.mark.parametrize("fps", [7, 30])
def test_two_people_keep_their_ids_through_a_crossing(fps):
    observations = watch(film(enters, walks_left, seconds=3.8, fps=fps))
    before, after = observations[round(1.3 * fps)], observations[-1]
    ids = [
        [person_at(seen, figure(seen.time)) for figure in (enters, walks_left)] for seen in (before, after)
    ]
    assert ids[0] == ids[1]
    assert set(ids[0]) == ids_in(observations) == {1, 2}


@pytest.mark.parametrize("start", [-30, 30])
def test_a_walker_and_a_waver_are_two_people(start):
    figures = (
        lambda time: walker(time, start, floor=225, height=100),
        lambda time: waver(time, 240, 130, 100),
    )
    observations = watch(film(*figures, seconds=2.5))
    assert ids_in(observations) == {1, 2}
    assert {person_at(observations[-1], figure(2.45)) for figure in figures} == {1, 2}


def test_the_demo_figure_keeps_one_id_from_walking_through_raised_arms_to_a_fall():
    with open_source(BUILTIN_PATH.with_name("demo.mp4"), colour=False) as source:
        assert ids_in(watch(source)) == {1}


def test_a_walker_passes_a_waver():
    observations = watch(film(waver, enters, seconds=4.2))
    assert [person_at(observations[-1], figure(4.15)) for figure in (waver, enters)] == [1, 2]


@pytest.mark.parametrize("width", [12, 40, 70])
def test_an_id_survives_a_pillar(width):
    frames = film(enters, seconds=4)
    for frame, _ in frames:
        frame[:, 130 : 130 + width] = 200
    observations = watch(frames)
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], enters(3.95)) == 1


def test_a_crowd_is_capped_and_the_largest_come_first():
    def small(column, row):
        return lambda time: walker(time, 20 + 80 * column, 75 + 95 * row, 66)

    figures = [small(column, row) for column in range(7) for row in range(3)]
    figures.append(lambda time: walker(time, 100, 470, 160))
    people = watch(film(*figures, seconds=2.5, background=room(640, 480), empty_s=1))[-1].people
    assert len(people) == 16
    assert people[0][1][3] > 140


def test_foliage_is_nobody_and_a_walker_beside_it_is_found():
    leaves = np.random.default_rng(0).choice([40, 220], (50, 60)).repeat(3, 0).repeat(3, 1)
    frames = film(seconds=8)
    for frame, time in frames:
        sway = round(5 + 4 * np.sin(5 * time))
        frame[:120, 180:] = leaves[:120, sway : sway + 140]
        draw_figure(frame, *enters(time - 6))
    observations = watch(frames)
    assert ids_in(observations) == {1}
    assert person_at(observations[-1], enters(1.95)) == 1
