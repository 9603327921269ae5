"""Times as cameras and damaged files give them, against the times at which the frames were filmed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harec_edge.sources.timeline import Timeline
from harec_edge.sources.timing import ON_ARRIVAL, RECORDED, STREAMED, Moment


def place(stamps, timing, arrivals=None):
    """As a live stream drives it, if there are arrivals."""
    timeline = Timeline(25, timing)
    arrivals = stamps if timing.by_arrival else arrivals
    moments = [
        Moment(stamp, None if arrivals is None else arrivals[index]) for index, stamp in enumerate(stamps)
    ]
    for moment, before in zip(moments, [None, *moments], strict=False):
        patience_s = timeline.patience_s()
        if timing.by_arrival and patience_s and moment.arrival - before.arrival > patience_s:
            timeline.flush(final=False)
        timeline.add(moment)
    timeline.flush(final=True)
    return np.array([moment.time for moment in moments])


def bunches(times, sizes, end, spacing):
    groups = [group for group in np.split(times, np.cumsum(sizes)) if len(group)]
    return np.concatenate([group[end] + spacing * np.arange(len(group)) for group in groups])


@pytest.mark.parametrize("timing", [RECORDED, STREAMED])
@pytest.mark.parametrize(
    "steps",
    [
        [1 / 30] * 90,
        [1 / 120] * 400,
        [1 / 240] * 600,
        [5] * 6 + [1 / 30] * 60 + [60] * 3,
        [0.04, 0.08, 0.02] * 30,
    ],
    ids=["30 fps", "120 fps", "240 fps", "idle", "uneven"],
)
def test_sound_stamps_are_kept(timing, steps):
    times = np.cumsum([0, *steps])
    assert place(times + 1000, timing) == pytest.approx(times, abs=1e-9)


@pytest.mark.parametrize("timing", [RECORDED, STREAMED, ON_ARRIVAL])
@pytest.mark.parametrize(("fps", "size"), [(15, 2), (15, 8), (30, 30), (30, 60), (8, 4)])
@pytest.mark.parametrize("spacing", [0, 1 / 90_000, 0.002, 0.01])
def test_regular_bunches_get_an_even_clock(timing, fps, size, spacing):
    if size == 2 and spacing == 0.01 and not timing.by_arrival:
        spacing = 0.004  # One step of 10 ms is taken at its word.
    times = np.arange(8 * size) / fps
    assert place(bunches(times, [size] * 8, 0, spacing), timing) == pytest.approx(times, abs=0.01)


@pytest.mark.parametrize("timing", [RECORDED, STREAMED])
@pytest.mark.parametrize("end", [0, -1], ids=["stamped at the start", "stamped at the end"])
@pytest.mark.parametrize("seed", range(5))
def test_bunches_of_any_size_get_their_true_times(timing, end, seed):
    times = np.arange(600) / 30
    stamps = bunches(times, np.random.default_rng(seed).integers(2, 20, 600), end, 1e-4)
    assert place(stamps, timing) == pytest.approx(times, abs=0.01)


@pytest.mark.parametrize(("timing", "end"), [(RECORDED, 0), (RECORDED, -1), (ON_ARRIVAL, -1)])
@pytest.mark.parametrize("seed", range(5))
def test_bunches_among_lone_frames_get_a_nearly_even_clock(timing, end, seed):
    times = np.arange(600) / 30
    stamps = bunches(times, np.random.default_rng(seed).choice([1, 1, 1, 2, 5, 19], 600), end, 1e-4)
    assert place(stamps, timing) == pytest.approx(times, abs=0.07)


def test_frames_that_a_stall_held_up_fill_it_and_frames_that_it_lost_do_not():
    times = np.arange(300) / 30
    stalled = (times > 4) & (times < 6)
    assert place(np.where(stalled, 6 + times / 1000 - 0.01, times), ON_ARRIVAL) == pytest.approx(
        times, abs=0.05
    )
    assert place(times[~stalled], ON_ARRIVAL) == pytest.approx(times[~stalled], abs=0.05)


def test_a_burst_that_is_held_up_on_its_way_is_still_one():
    times = np.arange(300) / 30
    arrivals = np.where((times > 4) & (times <= 5), np.where(times < 4.5, 4.94, 5), times)
    assert place(arrivals, ON_ARRIVAL) == pytest.approx(times, abs=0.02)


def test_the_jitter_of_arrival_is_smoothed_and_a_new_rate_is_followed():
    times = np.concatenate((np.arange(150) / 30, 5 + np.arange(80) / 8))
    arrivals = times + np.random.default_rng(0).uniform(0, 0.025, len(times))
    placed = place(arrivals, ON_ARRIVAL)
    assert np.diff(placed[10:150]).std() < np.diff(arrivals[10:150]).std() / 2
    assert placed == pytest.approx(times, abs=0.15)


@pytest.mark.parametrize("error", [-500, -2, 3, 9000])
@pytest.mark.parametrize(("timing", "frames"), [(STREAMED, 1), (RECORDED, 1), (RECORDED, 25)])
def test_wild_stamps_move_no_other(timing, frames, error):
    times = np.arange(200) / 25
    stamps = times.copy()
    stamps[100 : 100 + frames] += error
    assert place(stamps, timing) == pytest.approx(times)


@pytest.mark.parametrize("leap", [-3600, 3600])
def test_time_carries_on_when_a_live_cameras_clock_is_set(leap):
    times = np.arange(100) / 25
    assert place(times + leap * (times > 2), STREAMED, times) == pytest.approx(times)


def test_bunches_too_far_apart_to_tell_a_rate_are_not_held_for_ever():
    timeline, moments = Timeline(25, ON_ARRIVAL), [Moment(n // 2 * 5, n // 2 * 5) for n in range(30)]
    for moment in moments:
        timeline.add(moment)
    assert moments[-3].time == pytest.approx(65, abs=0.1)


def test_stamps_that_never_move_give_way_to_the_declared_rate():
    times = np.arange(200) / 25
    assert place(np.zeros(200), STREAMED, times) == pytest.approx(times)


@given(
    st.sampled_from([RECORDED, STREAMED, ON_ARRIVAL]),
    st.lists(st.sampled_from([0, 1e-5, 0.003, 0.012, 0.04, 0.04, 0.3, 2, 100, -0.1, -2, -100]), max_size=200),
)
def test_times_start_at_zero_and_always_advance(timing, steps):
    times = place(np.cumsum([7, *(np.abs(steps) if timing.by_arrival else steps)]), timing)
    assert times[0] == pytest.approx(0, abs=1e-9)
    assert (np.diff(times) > 0).all()
