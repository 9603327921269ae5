"""Where people and events are, and why events end. Supplied boxes make every answer known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import HarecError, Model, MultiCamera, Recognizer
from support.models import direction_model, shape_body
from support.scenes import film, room, walker

ROOM = room(320, 240)
LEFT = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]
FLOOR = [(0, 0.6), (1, 0.6), (1, 1), (0, 1)]


@pytest.fixture(scope="module")
def model():
    return Model.from_bytes(direction_model(body=shape_body()), "direction")


def stroll(recognizer, start, stop):
    places = np.linspace(start, stop, 20)
    return [recognizer.predict(ROOM, i / 10, boxes=[(x, 100, 30, 80)]) for i, x in enumerate(places)]


def events_in(results):
    return [event for result in results for event in result.events]


def test_people_and_events_name_their_zones(model):
    recognizer = Recognizer(model, zones={"left": LEFT, "floor": FLOOR})
    results = stroll(recognizer, 40, 220)
    (start,), (end,) = events_in(results), recognizer.finish()
    assert (results[0].people[0].zones, results[-1].people[0].zones) == (("left", "floor"), ("floor",))
    assert (start.zones, start.reason, end.zones, end.reason) == (("left", "floor"), None, ("floor",), "over")
    assert start.box == next(result for result in results if result.events).people[0].box
    assert end.box == results[-1].people[0].box


def test_someone_who_stands_before_a_bed_is_not_in_it(model):
    bed = {"bed": [(0.2, 0.4), (0.8, 0.4), (0.8, 0.6), (0.2, 0.6)]}
    for box, expected in (((140, 60, 40, 130), ()), ((100, 105, 130, 45), ("bed",))):
        recognizer = Recognizer(model, zones=bed)
        results = [recognizer.predict(ROOM, time, boxes=[box]) for time in np.arange(0, 2, 0.1)]
        assert results[-1].people[0].zones == expected


def test_a_box_that_trembles_on_the_border_stays_in(model):
    recognizer = Recognizer(model, zones={"left": LEFT})
    results = [recognizer.predict(ROOM, i / 10, boxes=[(142 + i % 2 * 6, 100, 30, 80)]) for i in range(20)]
    assert {result.people[0].zones for result in results} == {("left",)}


@given(st.integers(-20, 310), st.integers(-60, 230))
def test_two_triangles_share_out_the_frame(model, x, y):
    halves = {"upper": [(0, 0), (1, 0), (0, 1)], "lower": [(1, 1), (1, 0), (0, 1)]}
    (person,) = Recognizer(model, zones=halves).predict(ROOM, 0, boxes=[(x, y, 30, 80)]).people
    left, top, width, height = person.box
    beyond = (left + width / 2) / 320 + (top + height) / 240 - 1
    assert len(person.zones) == 1
    assert abs(beyond) < 0.05 or person.zones == ("lower" if beyond > 0 else "upper",)


@pytest.mark.parametrize(
    "polygon",
    [[(10, 10), (90, 10), (90, 90)], LEFT[:2], [(0, 0), (0.5, 0.5), (1, 1)], "bed", [*LEFT, (np.nan, 0)]],
)
def test_a_wrong_polygon_is_named(model, polygon):
    with pytest.raises(HarecError, match=r"the zone 'bed' .* fractions of the frame"):
        Recognizer(model, zones={"bed": polygon})


@pytest.mark.parametrize("ignore", [[LEFT], LEFT, np.array([LEFT]), [(0, 0, 80, 240), np.array(LEFT)]])
def test_nobody_is_found_in_an_ignored_polygon(model, ignore):
    recognizer = Recognizer(model, ignore=ignore, people_only=False)
    results = [recognizer.predict(*pair) for pair in film(walker, seconds=3, empty_s=0.5)]
    assert results[-1].people and not recognizer.foreground()[:, :150].any()
    assert not any(result.people for result in results[:22])


@pytest.mark.parametrize(("stop", "reason"), [(290, "left"), (270, "left"), (180, "lost")])
def test_whoever_vanishes_has_left_only_at_the_edge(model, stop, reason):
    recognizer = Recognizer(model)
    stroll(recognizer, stop - 150, stop)
    (end,) = events_in(recognizer.predict(ROOM, time, boxes=[]) for time in np.arange(2, 6, 0.1))
    assert end.reason == reason


def test_an_action_that_stops_is_over(model):
    recognizer = Recognizer(model)
    stroll(recognizer, 140, 290)
    later = (recognizer.predict(ROOM, time, boxes=[(290, 100, 30, 80)]) for time in np.arange(2, 5, 0.1))
    assert [event.reason for event in events_in(later)] == ["over"]


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("mishap", ["gap", "covered", "finish"])
def test_a_failing_camera_loses_its_people(direction, walk, several, mishap):
    recognizer = MultiCamera(direction, zones={0: {"floor": FLOOR}}) if several else Recognizer(direction)

    def see(frame, time):
        return recognizer.predict([frame] if several else frame, time)

    (start,) = events_in(see(*pair) for pair in walk)
    assert start.zones == (("floor",) if several else ())
    with pytest.raises(HarecError, match="'over' or 'lost'"):
        recognizer.finish("gone")
    if mishap == "gap":
        ends = see(walk[-1][0], 60).events
    elif mishap == "covered":
        ends = events_in(see(0 * ROOM, time) for time in np.arange(3, 6, 0.1))
    else:
        ends = recognizer.finish(reason="lost")
    assert [(event.id, event.reason) for event in ends] == [(start.id, "lost")]
