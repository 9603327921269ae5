"""Which frames a consumer gets, on a simulated clock."""

import queue
import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest

from harec_edge import StatusChange
from harec_edge.sources import backlog
from harec_edge.sources.picture import Picture

FRAME = av.VideoFrame(64, 48)
FILMED = np.arange(300) / 30


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(backlog, "time", clock)
    return clock


def consume(clock, arrivals, work_s):
    """The times at which the frames that are taken were filmed, and taken."""
    waiting, coming, taken, free_at = (
        backlog.Backlog(live=True),
        list(zip(arrivals, FILMED, strict=True)),
        [],
        0,
    )
    while True:
        while coming and coming[0][0] <= free_at:
            clock.now, filmed = coming.pop(0)
            waiting.put(Picture(FRAME, filmed))
        clock.now = free_at
        try:
            taken.append((waiting.take(timeout_s=0).timestamp, free_at))
            free_at += work_s(len(taken))
        except queue.Empty:
            if not coming:
                return np.array(taken).T
            free_at = coming[0][0]


@pytest.mark.parametrize("burst_s", [1 / 30, 1, 3])
@pytest.mark.parametrize(
    "work_s", [lambda _: 0.001, lambda _: 0.025, lambda n: 0.4 if n % 50 == 0 else 0.005]
)
def test_a_consumer_that_keeps_up_on_the_whole_gets_every_frame(clock, burst_s, work_s):
    filmed, _ = consume(clock, np.ceil(FILMED / burst_s) * burst_s, work_s)
    assert list(filmed) == list(FILMED)


@pytest.mark.parametrize("work_s", [0.05, 0.4, 2])
def test_a_slow_consumer_gets_the_newest_frame(clock, work_s):
    filmed, taken = consume(clock, FILMED, lambda _: work_s)
    assert (taken - filmed)[3:-1].max() < 0.04


def test_a_slow_consumer_of_bursts_gets_frames_from_all_through_them(clock):
    filmed, _ = consume(clock, np.ceil(FILMED), lambda _: 0.1)
    assert np.diff(filmed).max() < 0.3


def test_a_consumer_that_was_away_gets_the_news_but_no_old_frame(clock):
    waiting, lost = backlog.Backlog(live=True), StatusChange("lost", 0.0, "timed out")
    waiting.put(Picture(FRAME, 0.0))
    waiting.tell(lost)
    clock.now = 60
    waiting.put(Picture(FRAME, 60.0), after_gap=True)
    assert (waiting.take(), waiting.take().timestamp) == (lost, 60)


def test_frames_that_were_held_back_wait_for_room_instead_of_pushing_others_out(monkeypatch):
    monkeypatch.setattr(backlog, "_MOST_PIXELS", 3 * FRAME.width * FRAME.height)
    monkeypatch.setattr(backlog, "_PATIENCE_S", 60)
    waiting, filmed = backlog.Backlog(live=True), list(FILMED[:60])

    def catch_up():
        for time in filmed:
            waiting.put(Picture(FRAME, time, late_s=filmed[-1] - time))
        waiting.tell(None)

    source = threading.Thread(target=catch_up, daemon=True)
    source.start()
    source.join(0.2)
    monkeypatch.setattr(backlog.statistics, "median", lambda _: 0)  # A loaded machine is no slow consumer.
    assert [picture.timestamp for picture in iter(waiting.take, None)] == filmed
