"""The background and the people outlive a restart."""

import json
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import HarecTypeError, Recognizer, open_source
from harec_edge.models.loading import BUILTIN_PATH
from support.scenes import room, walker
from support.watching import silhouette

pytestmark = pytest.mark.slow_under_emulation


def held(recognizer, picture, seconds=2, start=0):
    """The predictions for a picture that only noise changes."""
    noises = np.random.default_rng(0).normal(0, 1.5, (5, *picture.shape))
    takes = (picture + noises).clip(0, 255).astype(np.uint8)
    return [recognizer.predict(takes[step % 5], start + step / 10) for step in range(1, 10 * seconds + 1)]


@pytest.fixture(scope="module")
def fallen():
    """The demo's first and last pictures, who lies in the last, and the state by then."""
    recognizer = Recognizer()
    with open_source(BUILTIN_PATH.with_name("demo.mp4"), colour=False) as source:
        frames = [(np.array(frame), time) for frame, time in source]
    for frame, time in frames:
        recognizer.predict(frame, time)
    (person,) = held(recognizer, frame, 6, time)[-1].people
    return np.median([frame for frame, _ in frames[::5]], axis=0), frame, person, recognizer.save_state()


def restarted(state):
    recognizer = Recognizer()
    assert recognizer.load_state(state)
    return recognizer


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (0.8, 5), (1.1, -8)])
def test_a_fallen_person_is_lying_within_two_seconds_and_stays(fallen, gain, offset):
    _, picture, person, state = fallen
    results = held(restarted(state), picture * gain + float(offset), seconds=20)
    assert {(p.id, p.posture, p.label) for each in results[19:] for p in each.people} == {
        (person.id, "lying", "lying")
    }
    assert all(each.people and not each.events for each in results[19:])


def test_they_outlive_a_restart_in_the_dark_and_a_second_one(fallen):
    _, picture, person, state = fallen
    recognizer = restarted(state)
    assert held(recognizer, np.zeros_like(picture))[-1].status == "no-signal"
    assert held(restarted(recognizer.save_state()), picture)[-1].people[0].id == person.id


def test_someone_who_has_gone_meanwhile_is_gone(fallen):
    empty, *_, state = fallen
    assert not any(each.people for each in held(restarted(state), empty, seconds=5)[25:])


def test_another_scene_or_size_sets_the_state_aside(fallen):
    _, picture, _, state = fallen
    for other in (room(*picture.shape[::-1]), picture[::-1], picture[:, :200]):
        assert not any(each.people for each in held(restarted(state), other))


def test_someone_who_shows_only_in_colour_outlives_a_restart():
    wall = np.dstack([room(), room() // 4, room() // 8])
    recognizer = Recognizer()
    for step in range(60):
        picture = np.where(
            silhouette(walker(min(step / 15, 2), -30))[..., None], np.uint8([19, 37, 150]), wall
        )
        people = recognizer.predict(picture, step / 15).people
    assert [each.id for each in held(restarted(recognizer.save_state()), picture, 5)[-1].people] == [
        people[0].id
    ]


def test_ids_are_not_used_again(fallen):
    *_, person, state = fallen
    assert restarted(state).predict(room(), 0, boxes=[(5, 5, 20, 50)]).people[0].id > person.id


def test_state_from_before_the_first_frame_loads():
    assert held(restarted(Recognizer().save_state()), room())[-1].status == "ok"


def edited(state, **changes):
    return zlib.compress(json.dumps(json.loads(zlib.decompress(state)) | changes).encode())


def test_what_is_not_a_state_is_set_aside_with_the_cause_and_nothing_is_lost(fallen, caplog):
    _, picture, person, state = fallen
    recognizer = restarted(state)
    scene = json.loads(zlib.decompress(state))["scene"]
    for data, cause in [
        (b"", "damaged"),
        (state[:-1], "damaged"),
        (zlib.compress(b" " * (64 << 20)), "damaged"),
        (edited(state, bodies={"1": [[], [float("nan")] * 3, 0]}), "damaged"),
        (edited(state, scene=[9999, *scene[1:]]), "no scene"),
        (edited(state, **{"harec-state": 2}), "another version"),
    ]:
        assert not recognizer.load_state(data)
        assert cause in caplog.messages[-1]
    with pytest.raises(HarecTypeError, match="bytes"):
        recognizer.load_state("state.bin")
    assert held(recognizer, picture)[-1].people[0].id == person.id


BOXES = st.lists(st.floats(-1e3, 1e3) | st.floats(), min_size=4, max_size=4)


@given(extent=BOXES, body=BOXES, screen=BOXES, person=st.integers(0, 2))
def test_no_remembered_box_upsets_a_recognizer(fallen, extent, body, screen, person):
    _, picture, _, state = fallen
    scene = json.loads(zlib.decompress(state))["scene"]
    recognizer = Recognizer()
    recognizer.load_state(
        edited(state, scene=[*scene[:4], [[person, extent, body, True, True]], [screen], 5, 3])
    )
    for step in range(3):
        for x, y, width, height in (each.box for each in recognizer.predict(picture, step / 5).people):
            assert 0 <= x < x + width <= picture.shape[1] and 0 <= y < y + height <= picture.shape[0]
