"""A supplied box moves under a model that reads its direction, so that every answer is known."""

import itertools
import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge import HarecError, Recognizer
from harec_edge.features import clock
from support.scenes import room

ROOM = room(320, 48)
SPEED = 25  # pixels a second, for a box 30 high


def boxes_at(time, moves):
    """`moves` is (from, to, direction)."""
    x = 140 + SPEED * sum(way * np.clip(time - start, 0, end - start) for start, end, way in moves)
    return [(x, 10, 15, 30)]


def events_of(recognizer, moves, times, stamp=float):
    results = [recognizer.predict(ROOM, stamp(time), boxes=boxes_at(time, moves)) for time in times]
    return [*(event for result in results for event in result.events), *recognizer.finish()]


def outline(events):
    return [(event.phase, event.label) for event in events]


@pytest.mark.parametrize("fps", [4, 7, 30, 60])
@pytest.mark.parametrize("origin", [0, 1.8e9])
def test_an_action_raises_one_start_and_one_end_at_any_rate(direction, fps, origin):
    times = np.arange(0, 5.5, 1 / fps)
    start, end = events_of(Recognizer(direction), [(1, 3, 1)], times, lambda time: origin + time)
    assert (start.phase, start.label, start.end) == ("start", "right", None)
    assert end[:5] == (start.id, "end", *start[2:5])
    assert 1 < start.start - origin < 1.8 and 2.8 < end.end - origin < 3.9


def test_one_action_follows_another(direction):
    events = events_of(Recognizer(direction), [(0, 2, 1), (2, 4, -1)], np.arange(0, 4, 0.1))
    assert outline(events) == [("start", "right"), ("end", "right"), ("start", "left"), ("end", "left")]
    assert events[1].end <= events[2].start


def test_a_hesitation_does_not_split_an_event(direction):
    events = events_of(Recognizer(direction), [(0, 2, 1), (2.6, 4, 1)], np.arange(0, 4, 0.1))
    assert outline(events) == [("start", "right"), ("end", "right")]


def test_finish_raises_an_action_that_had_just_begun(direction):
    recognizer = Recognizer(direction)
    results = [
        recognizer.predict(ROOM, time, boxes=boxes_at(time, [(0, 1, 1)])) for time in np.arange(0, 0.6, 0.1)
    ]
    assert not any(result.events for result in results)
    assert outline(recognizer.finish()) == [("start", "right"), ("end", "right")]
    assert recognizer.finish() == ()


def test_an_event_ends_when_the_person_leaves(direction):
    recognizer = Recognizer(direction)
    for time in np.arange(0, 2, 0.1):
        recognizer.predict(ROOM, time, boxes=boxes_at(time, [(0, 2, 1)]))
    later = [recognizer.predict(ROOM, time, boxes=[]) for time in np.arange(2, 5, 0.1)]
    assert outline(event for result in later for event in result.events) == [("end", "right")]
    assert (later[-1].label, recognizer.finish()) == (None, ())


def test_thresholds_silence_an_action_or_enable_a_resting_state(direction):
    recognizer = Recognizer(direction, thresholds={"right": 1, "still": 0.5})
    events = events_of(recognizer, [(0, 1.5, 1)], np.arange(0, 4, 0.1))
    assert outline(events) == [("start", "still"), ("end", "still")]


def test_no_event_spans_a_gap_of_minutes(direction):
    events = events_of(Recognizer(direction), [(0, 4, 1)], np.arange(0, 4, 0.1), lambda t: t + 300 * (t > 2))
    assert outline(events) == [("start", "right"), ("end", "right")] * 2
    assert events[1].end < 2.1 and events[2].start > 302


def test_a_clock_that_steps_back_changes_no_answer(direction):
    events = events_of(Recognizer(direction), [(0, 4, 1)], np.arange(0, 4, 0.1), lambda t: t - 3600 * (t > 2))
    assert outline(events) == [("start", "right"), ("end", "right")]
    assert events[1].end >= events[1].start


@pytest.mark.parametrize("stamp", [lambda t: t * 1e3, lambda t: round(t * 1e9), int])
def test_timestamps_in_other_units_name_seconds(direction, stamp):
    with pytest.raises(HarecError, match="in seconds"):
        events_of(Recognizer(direction), [], np.arange(0, 1, 1 / 30), stamp)


def test_true_gaps_are_forgiven_once_frames_flow_again(direction):
    recognizer = Recognizer(direction)
    for time in (0, 60, 120, 180):
        recognizer.predict(ROOM, time)
    with pytest.raises(HarecError, match="in seconds"):
        recognizer.predict(ROOM, 240)
    events = events_of(recognizer, [(0, 2, 1)], np.arange(0.1, 2, 0.1), lambda time: 240 + time)
    assert outline(events) == [("start", "right"), ("end", "right")]


@pytest.mark.parametrize(("call_step", "fps", "named"), [(0.001, 30, "30 fps"), (0.1, 10, "monotonic clock")])
def test_without_timestamps_the_pace_of_calls_decides(direction, monkeypatch, caplog, call_step, fps, named):
    times, moves = np.arange(0, 3, 1 / fps), [(1, 3, 1)]
    expected = events_of(Recognizer(direction), moves, times)[0].start
    assert events_of(Recognizer(direction, fps=fps), moves, times, lambda _: None)[0].start == pytest.approx(
        expected
    )
    assert not caplog.records
    monkeypatch.setattr(clock, "monotonic", itertools.count(50, call_step).__next__)
    with caplog.at_level(logging.WARNING):
        assert events_of(Recognizer(direction), moves, times, lambda _: None)[0].start == pytest.approx(
            expected
        )
    (message,) = caplog.messages
    assert named in message and "timestamp" in message


@pytest.mark.slow_under_emulation
@given(
    st.lists(st.tuples(st.sampled_from([-1, 0, 1, None]), st.integers(1, 12), st.sampled_from([0, 0, 9, -9])))
)
def test_every_start_has_one_end(direction, stretches):
    recognizer, events, time, x = Recognizer(direction), [], 0.0, 140.0
    for way, frames, jump in stretches:
        time += jump
        for _ in range(frames):
            time, x = time + 0.1, np.clip(x + 2.5 * (way or 0), 0, 300)
            events += recognizer.predict(ROOM, time, boxes=[] if way is None else [(x, 10, 15, 30)]).events
        events += recognizer.predict(ROOM, time + 0.01, boxes=[]).events
    events += recognizer.finish()
    for _, pair in itertools.groupby(sorted(events, key=lambda event: event.id), lambda event: event.id):
        start, end = pair
        assert (start.phase, end.phase) == ("start", "end")
        assert start[2:5] == end[2:5] and end.end >= end.start
