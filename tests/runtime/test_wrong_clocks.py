"""Timestamps that cannot be right, or come too seldom, never give a wrong answer in silence."""

import itertools

import numpy as np
import pytest

from harec_edge import HarecError, Recognizer, open_source, watch
from harec_edge.features import clock
from harec_edge.features.clock import Clock
from support.videos import numbered_frames, write_video

FRAME = np.zeros((48, 64), np.uint8)


@pytest.fixture
def video(tmp_path):
    return write_video(tmp_path / "clip.mkv", numbered_frames(40), fps=20)


def feed(timestamps):
    recognizer = Recognizer()
    for timestamp in timestamps:
        recognizer.predict(FRAME, float(timestamp))


@pytest.mark.parametrize("idle_step_s", [1, 5, 60])
def test_a_file_with_sparse_frames_plays_and_its_low_rate_is_told(tmp_path, caplog, idle_step_s):
    times = [*np.arange(8) * idle_step_s, *(8 * idle_step_s + np.arange(8) / 25)]
    path = write_video(tmp_path / "idle.mkv", numbered_frames(16), times=times)
    seen = [update.timestamp for update in watch(open_source(path), Recognizer()) if update.picture]
    assert seen == pytest.approx(times)
    assert caplog.text.count("too low a rate") == 1


def test_long_gaps_are_no_error_once_the_unit_is_known(caplog):
    feed([0, 0.04, 0.08, *range(100, 1000, 100)])
    assert "too low a rate" in caplog.text and "milliseconds" not in caplog.text


@pytest.mark.parametrize(
    ("step", "doubt"), [(1, "frame numbers, give"), (5, "or milliseconds"), (0.5, "4 fps.")]
)
def test_a_low_rate_is_told_once_with_what_else_it_may_be(caplog, step, doubt):
    feed(np.arange(10) * step)
    (message,) = caplog.messages
    assert f"{1 / step:g} fps is too low a rate" in message and doubt in message


@pytest.mark.parametrize("fps", [4, 30, 60])
def test_a_rate_that_works_is_not_remarked_on(caplog, fps):
    feed(np.arange(130) / fps + 2 * (np.arange(130) > 50))
    assert not caplog.records


def test_frame_numbers_for_a_sources_frames_are_refused(video):
    recognizer = Recognizer()
    with pytest.raises(HarecError, match=r"frame numbers .* 1 fps"):
        for number, (frame, _) in enumerate(open_source(video)):
            recognizer.predict(frame, number)


@pytest.mark.parametrize("call_step", [0.001, 0.012, 0.1])
def test_the_wall_clock_for_a_files_frames_is_refused(video, monkeypatch, call_step):
    recognizer = Recognizer()
    with pytest.raises(HarecError, match="wall clock"):
        for number, (frame, _) in enumerate(open_source(video)):
            monkeypatch.setattr(clock, "monotonic", lambda number=number: number * call_step)
            recognizer.predict(frame, 1.8e9 + number * call_step)


def test_a_file_may_be_played_at_another_speed(video, caplog):
    recognizer = Recognizer()
    for frame, timestamp in open_source(video):
        recognizer.predict(frame, 2 * timestamp)
    assert not caplog.records


def test_another_source_that_is_read_alongside_proves_nothing(video, caplog):
    recognizer = Recognizer()
    for (frame, timestamp), _ in zip(open_source(video, fps=1), open_source(video), strict=True):
        recognizer.predict(frame, timestamp)
    assert "too low a rate" in caplog.text


def test_a_rate_that_no_camera_has_is_told_and_then_refused(caplog):
    feed(np.arange(200) * 0.012)
    assert "wall clock" in caplog.text
    with pytest.raises(HarecError, match="wall clock"):
        feed(1.8e9 + np.arange(200) * 0.003)


@pytest.mark.parametrize("call_step", [0.001, 0.012, 0.1])
def test_without_timestamps_a_sources_frames_have_its_times(video, monkeypatch, caplog, call_step):
    monkeypatch.setattr(clock, "monotonic", itertools.count(50, call_step).__next__)
    ours = Clock(None)
    assert [ours.tick(None)[0] for _ in open_source(video)] == pytest.approx(np.arange(40) / 20)
    assert not caplog.records


@pytest.mark.parametrize(("fps", "size"), [(15, 8), (30, 30), (8, 3)])
def test_a_callers_bunched_timestamps_are_spread(caplog, fps, size):
    ours, numbers = Clock(None), np.arange(6 * size)
    times, steps = np.array([ours.tick(n // size * size / fps + n % size * 1e-5) for n in numbers.tolist()]).T
    assert steps[size + 1 :] == pytest.approx(1 / fps, rel=0.03)
    assert np.diff(times) == pytest.approx(steps[1:])
    assert not caplog.records
