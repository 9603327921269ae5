"""Which event finds which row, against the definition written plainly."""

import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harec_edge import Event
from harec_export import Clip
from harec_export.evaluation.continuous.matching import match
from harec_export.evaluation.continuous.playback import Alarm

SCORED = ("fall", "wave")


def row(start_s=None, end_s=None, label="fall"):
    return Clip(Path("a.mp4"), label, start_s, end_s)


def alarm(start, label="fall", reported_s=None):
    started = Event(1, "start", 1, label, start, None, 0.9)
    return Alarm(started, started._replace(phase="end", end=start + 1), reported_s or start + 0.5)


def outcomes(rows, *starts):
    return [(event.outcome, event.row) for event in match(rows, list(map(alarm, starts)), SCORED)[1]]


@pytest.mark.parametrize(
    ("start", "outcome"), [(0.29, "false"), (0.3, "found"), (2.0, "found"), (4.3, "found"), (4.31, "false")]
)
def test_the_window_includes_its_edges(start, outcome):
    assert outcomes([row(1.3, 2.3)], start)[0][0] == outcome


def test_a_missing_time_reaches_to_that_end_of_the_video():
    assert outcomes([row()], 0, 9000) == [("found", 0), ("repeat", 0)]
    assert outcomes([row(start_s=10)], 5, 9000) == [("false", None), ("found", 0)]
    assert outcomes([row(end_s=10)], 0, 13) == [("found", 0), ("false", None)]


def test_an_event_finds_one_row_and_leaves_the_wider_one_to_the_next():
    assert outcomes([row(), row(4, 5)], 4.5) == [("found", 1)]
    assert outcomes([row(), row(4, 5)], 4.5, 30) == [("found", 1), ("found", 0)]


def test_an_event_gives_way_to_one_that_started_earlier_but_came_later():
    assert outcomes([row(0, 3), row(5, 6)], 4.5, 1) == [("found", 1), ("found", 0)]


def test_delay_runs_from_the_end_to_the_first_report():
    alarms = [alarm(5, reported_s=5.5), alarm(4, reported_s=8), alarm(20, "wave")]
    (fall, wave), _ = match([row(4, 6), row(label="wave")], alarms, SCORED)
    assert (fall.delay_s, fall.repeats) == (-0.5, 1)
    assert (wave.outcome, wave.delay_s) == ("found", None)


def test_thousands_of_overlapping_rows_are_all_found():
    rows = [row(start, start + 1) for start in range(3000)]
    results, _ = match(rows, [alarm(start + 0.5) for start in reversed(range(3000))], SCORED)
    assert {result.outcome for result in results} == {"found"}


def fits(clip, event):
    first, last = (clip.start_s or 0) - 1, math.inf if clip.end_s is None else clip.end_s + 2
    return clip.label == event.started.label and clip.label in SCORED and first <= event.started.start <= last


def most_found(rows, alarms):
    """Tries every way of giving the events a row each."""
    if not alarms:
        return 0
    taking = (
        1 + most_found(rows[:index] + rows[index + 1 :], alarms[1:])
        for index, clip in enumerate(rows)
        if fits(clip, alarms[0])
    )
    return max([most_found(rows, alarms[1:]), *taking])


times = st.integers(0, 24).map(lambda halves: halves / 2)
labels = st.sampled_from(["fall"] * 5 + ["wave", "walk", "unknown"])


@st.composite
def any_row(draw):
    start, length = draw(times), draw(st.integers(0, 4))
    ends = [(start, start + length)] * 5 + [(None, None), (start, None), (None, start)]
    return row(*draw(st.sampled_from(ends)), draw(labels))


@settings(max_examples=400)
@given(st.lists(any_row(), max_size=6), st.lists(st.builds(alarm, times, labels), max_size=7))
def test_matching_agrees_with_trying_every_way(rows, alarms):
    results, events = match(rows, alarms, SCORED)
    for index, (event, result) in enumerate(zip(alarms, events, strict=True)):
        if most_found(rows, alarms[: index + 1]) > most_found(rows, alarms[:index]):
            assert result.outcome == "found"
            assert results[result.row].alarm is event
        elif any(fits(clip, event) for clip in rows):
            assert result.outcome == "repeat"
        else:
            assert result.outcome == ("false" if event.started.label in SCORED else "unscored")
        assert result.row is None or fits(rows[result.row], event)
    for index, result in enumerate(results):
        own = [event.outcome for event in events if event.row == index]
        unfound = "missed" if rows[index].label in SCORED else "unscored"
        assert (result.outcome, own.count("found")) == (("found", 1) if own else (unfound, 0))
        assert result.repeats == own.count("repeat")
