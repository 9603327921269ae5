"""What the body network's word, and a caller's, does to a track. Fixed networks make the word certain."""

from dataclasses import replace

import numpy as np
import pytest

from harec_edge import Block, FeatureSettings, HarecValueError, Model, MultiCamera, Recognizer
from harec_edge.features.stream import FeatureStream
from support.models import TRAJECTORY, direction_model, shape_body
from support.scenes import draw_figure, film, room, walker, waver
from support.watching import bounds, ids_in, overlap, person_at, silhouette, watch

pytestmark = pytest.mark.slow_under_emulation

BODY = (-0.2, -0.4, 0.2, 0.4)
STANDING, DOWN, NOBODY = (1, 1, *BODY), (1, 0, -0.4, -0.15, 0.4, 0.15), (0, 0, *BODY)


def enters(time):
    return walker(time, start=-30)


def stops(time):
    return enters(min(time, 2))


def judged(frames, word):
    """The people of each frame, if the network's answer at each time is `word(time)`."""
    stream, people = FeatureStream(TRAJECTORY, None, people_only=True), []
    for frame, time in frames:
        people.append(stream.push(frame, time).people)
        if stream.glimpses:
            people[-1] = stream.steer(np.array([word(time)] * len(stream.glimpses.ids), np.float32))
    return people


@pytest.fixture(scope="module")
def doubter():
    return Model.from_bytes(direction_model(body=shape_body(NOBODY)), "doubter")


def test_what_the_network_rejects_is_not_reported_and_raises_nothing(doubter):
    recognizer = Recognizer(doubter)
    results = [recognizer.predict(*each) for each in film(enters)]
    assert not any(result.people or result.events for result in results)
    assert not recognizer.finish()


def test_whatever_moves_is_followed_on_request_or_if_the_model_says_so(doubter):
    settings = replace(TRAJECTORY, people_only=False)
    lenient = Model.from_bytes(direction_model(body=shape_body(NOBODY), settings=settings), "lenient")
    frames, several = film(enters), MultiCamera(doubter, people_only=False)
    for recognizer in (Recognizer(doubter, people_only=False), Recognizer(lenient)):
        results = [recognizer.predict(*each) for each in frames]
        assert [result.people[0].box for result in results[15:]] == [
            seen.people[0][1] for seen in watch(frames)[15:]
        ]
        assert results[-1].label == "right"
    assert [several.predict([frame], time).label for frame, time in frames][-1] == "right"
    strict = Recognizer(lenient, people_only=True)
    assert not any(strict.predict(*each).people for each in frames)
    with pytest.raises(HarecValueError, match="people_only"):
        Recognizer(people_only="no")


def test_the_network_never_vetoes_what_a_caller_supplies(doubter):
    by_box, by_mask = Recognizer(doubter), Recognizer(doubter)
    for frame, time in film(walker):
        shape = silhouette(walker(time))
        assert (
            [each.box for each in by_box.predict(frame, time, boxes=[bounds(shape)]).people]
            == [each.box for each in by_mask.predict(frame, time, mask=shape).people]
            == [bounds(shape)]
        )


def test_a_thing_can_still_turn_out_to_be_a_person():
    people = judged(film(enters), lambda time: NOBODY if time < 2 else STANDING)
    assert not any(people[:30])
    assert all(people[37:])


def test_doubt_drops_what_a_standing_person_seemed_to_be_but_never_someone_who_is_down():
    frames = film(stops, seconds=20, fps=5)
    standing, down = (
        judged(frames, lambda time, first=first: first if time < 2 else NOBODY) for first in (STANDING, DOWN)
    )
    assert standing[9] and not standing[-1]
    assert {person for people in down[9:] for person, _ in people} == {down[9][0][0]}
    assert all(down[9:])


@pytest.mark.parametrize("word", [STANDING, None])
def test_someone_who_stops_is_kept_for_hours(word):
    frames = film(stops, seconds=4, fps=5)
    frames += [(frames[-1][0], 4 + step / 2) for step in range(5000)]
    people = judged(frames, lambda _: word) if word else [seen.people for seen in watch(frames)]
    assert {tuple(person for person, _ in each) for each in people[10:]} == {(1,)}


@pytest.mark.parametrize("start", [-30, 110])
def test_a_passer_by_does_not_take_the_place_of_someone_who_is_down(start):
    """They come from afar, or first show right beside the one on the floor."""
    recognizer = Recognizer(Model.from_bytes(direction_model(body=shape_body(DOWN)), "model"))
    for frame, time in film(seconds=14, fps=10):
        left = int(min(-90 + 80 * time, 130))
        frame[170:200, max(left, 0) : max(left + 90, 0)] = 45
        frame[178:190, max(left + 20, 0) : max(left + 50, 0)] = 90
        if time > 7:
            draw_figure(frame, *walker(time - 7, start, floor=205))
        people = recognizer.predict(frame, time).people
        if time > 5:
            (own,) = (person for person in people if person.id == 1)
            assert (own.posture, own.label) == ("lying", "still")
            assert own.box[0] < 175 < own.box[0] + own.box[2]


def with_network(frames):
    return watch(frames, FeatureStream(TRAJECTORY, Model().body))


def test_a_box_leaves_out_what_the_person_touches():
    frames = film(stops, seconds=4)
    for frame, time in frames:
        right = int(stops(time)[0])
        frame[185:200, max(right - 95, 0) : max(right, 0)] = 40  # something that they drag
    truth = bounds(silhouette(stops(4)))
    assert overlap(watch(frames)[-1].people[0][1], truth) < 0.5
    assert overlap(with_network(frames)[-1].people[0][1], truth) > 0.55


@pytest.mark.parametrize("places", [(55, 160, 265), (65, 160, 255), (50, 150, 250)])
def test_people_who_jump_side_by_side_from_the_start_are_parted(places):
    def jumper(x):
        def pose(time):
            swing = np.sin(6 * time + x)
            return x, 190 + 8 * swing, 90, 0.25 + 0.2 * swing, (1.2 + swing, -1.2 - swing)

        return pose

    figures = [jumper(x) for x in places]
    last = with_network(film(*figures, seconds=5))[-1]
    assert {person_at(last, figure(last.time)) for figure in figures} == ids_in([last])
    assert len(last.people) == 3


def plain_room():
    return np.linspace(120, 170, 320).astype(np.uint8) * np.ones((240, 1), np.uint8)


def test_a_figure_on_a_screen_is_a_picture_and_someone_in_front_of_it_is_not():
    frames = film(seconds=6, background=plain_room())
    for frame, time in frames:
        frame[40:112, 60:180] = 220
        draw_figure(frame[40:112, 60:180], *waver(time, 60, 68, 56))
        if time > 3:
            draw_figure(frame, *walker(time - 3, 200, 230, 150))
    people = judged(frames, lambda _: STANDING)
    assert not any(people[:45])
    assert [box[3] > 100 for _, box in people[60]] == [True]


def test_a_screen_with_no_clear_frame_is_learnt_from_its_cuts():
    frames = film(seconds=8)
    for frame, time in frames:
        shot = int(time / 1.5)
        if shot:
            frame[45:113, 63:177] = room(114, 68, shot) // 3 + (0, 170)[shot % 2]
            draw_figure(frame[45:113, 63:177], *waver(time, 60, 66, 54))
    people = judged(frames, lambda _: STANDING)
    assert not any(people[60:])


def test_tiles_are_no_screen():
    tiles = np.kron(np.indices((4, 4)).sum(axis=0) % 2 * 60 + 140, np.ones((60, 80))).astype(np.uint8)
    frames = film(lambda time: waver(time, 120, 116, 48), background=tiles)
    assert all(judged(frames, lambda _: STANDING)[15:])


@pytest.mark.parametrize("window_s", [1, 6])
def test_rows_stop_changing_for_someone_at_rest_and_go_on_when_they_move(window_s):
    def rests(time):
        return stops(time) if time < 16 else enters(time - 14)

    settings = FeatureSettings((Block("activity", window_s=window_s), Block("edges", window_s=window_s)))
    stream, rng, rows = FeatureStream(settings, None, people_only=True), np.random.default_rng(0), {}
    for frame, time in film(rests, seconds=17.5, fps=10):
        seen = stream.push(frame + rng.integers(0, 3, frame.shape, np.uint8), time)
        if stream.glimpses:
            stream.steer(np.array([STANDING] * len(stream.glimpses.ids), np.float32))
        if seen.features is not None:
            rows[time] = seen.features[0]
    walking, resting, again = (
        np.array([row for time, row in rows.items() if start <= time < end])
        for start, end in ((1.5, 2), (13, 16), (17, 18))
    )
    assert len(resting) == 15
    assert len(np.unique(resting, axis=0)) <= 3
    assert resting[:, 0].max() < 0.1 * walking[:, 0].mean() < again[:, 0].min()


@pytest.mark.parametrize("fps", [25, 30, 60])
def test_the_foreground_keeps_up_on_frames_that_are_only_skimmed(fps):
    stream = FeatureStream(TRAJECTORY, None)
    for frame, time in film(enters, seconds=2.2, fps=fps):
        stream.push(frame, time)
        if time > 1.5:
            found, truth = stream.foreground() > 0, silhouette(enters(time))
            assert (found & truth).sum() > 0.9 * truth.sum()


def test_someone_who_has_long_rested_is_followed_at_once_when_they_go():
    still = film(stops, seconds=2.5, fps=20)
    going = [(frame, 40 + time) for frame, time in film(lambda time: enters(2 + time), seconds=1, fps=20)]
    frames = [*still, *((still[-1][0], index / 20) for index in range(50, 800)), *going]
    people = judged(frames, lambda time: STANDING)
    assert {tuple(dict(each)) for each in people[40:]} == {(people[40][0][0],)}
    assert people[-14][0][1][0] + people[-14][0][1][2] > sum(people[-21][0][1][::2]) + 8
