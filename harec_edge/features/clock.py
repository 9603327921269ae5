"""Gives each frame a time in seconds and the time since the frame before, and objects to impossible ones."""

import logging
import math
import numbers
import threading
from collections import deque
from time import monotonic
from typing import Any

from harec_edge.errors import HarecTypeError, HarecValueError

_log = logging.getLogger("harec_edge")

ASSUMED_FPS = 30.0  # of frames that come with no timestamps and no rate
_FLAT_OUT_S = 0.015  # over 66 fps, which no camera for watching a room gives
_BUNCHED_S = 0.004  # over 250 fps
_SLOW_S = 0.3
_HUGE_STEP_S = 15.0  # milliseconds step by this much even at 60 fps
_CALLS_TO_JUDGE = 9
_SLOW_STEPS_ALLOWED = 3
_REPEATS_ALLOWED = 20
_FAST_STEPS_ALLOWED = 40
_BUNCHED_STEPS_ALLOWED = 120
_WALL_CLOCK_STEPS_ALLOWED = 15
_LEAST_STEP_S = 1e-4
_LONGEST_STEP_S = 3600.0

_UNITS = "divide milliseconds by 1e3, microseconds by 1e6 and nanoseconds by 1e9"
_FILE_TIMES = "A file's frames need the file's own times, which open_source gives, or fps and no timestamp"


class _Reading(threading.local):
    """The source, time and liveness of the last frame that one of our sources gave this thread.

    `switches` counts the changes from one source to another.
    """

    latest: tuple[int, float, bool] | None = None
    switches = 0


_reading = _Reading()


def note_frame(source: int, timestamp: float, live: bool) -> None:
    """Tells this thread's clocks the true time of the frame that they are about to see."""
    if (latest := _reading.latest) and latest[0] != source:
        _reading.switches += 1
    _reading.latest = source, timestamp, live


def checked_number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise HarecTypeError(f"expected a number as {name}, got {type(value).__name__}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise HarecValueError(f"expected a finite number as {name}, got {number}")
    return number


class Clock:
    def __init__(self, fps: float | None) -> None:
        if fps is not None:
            fps = checked_number(fps, "fps")
            if not 0.1 <= fps <= 10_000:
                raise HarecValueError(f"expected 0.1 to 10000 frames a second as fps, got {fps:g}")
        self._fps = fps
        self._said: set[str] = set()
        self.reset()

    def reset(self) -> None:
        self._time: float | None = None
        self._usual_step = 1 / (self._fps or ASSUMED_FPS)
        self._slow_steps = self._fast_steps = self._bunched_steps = self._repeats = self._wall_steps = 0
        self._in_seconds = False  # proved by an ordinary step
        self._ahead = 0.0  # of the caller's timestamps, while a bunch is spread out
        self._refused = math.nan
        self._read: tuple[int, float, bool] | None = None
        self._switches = _reading.switches
        self._called_at: float | None = None
        self._flat_out: deque[bool] = deque(maxlen=_CALLS_TO_JUDGE)

    def tick(self, timestamp: float | None) -> tuple[float, float]:
        """This frame's time, and the seconds since the last: 0 for the first, and positive after it."""
        before, read = self._read, _reading.latest
        # How far one of our sources has moved since the last frame, if the caller is reading one.
        filmed = read[1] - before[1] if read and before and read[0] == before[0] else 0.0
        if timestamp is None:
            elapsed = 1 / self._fps if self._fps else filmed if filmed > 0 else self._guess_step()
            now = 0.0 if self._time is None else self._time + elapsed
            self._count_slow(elapsed, exact=False)
        else:
            plain = type(timestamp) is float and math.isfinite(timestamp)
            now = timestamp if plain else checked_number(timestamp, "timestamp, in seconds")
            elapsed = 0.0 if self._time is None else self._step_to(now, now - self._time, filmed)
        first, self._time, self._read = self._time is None, now, read
        return now + self._ahead, 0.0 if first else min(elapsed, _LONGEST_STEP_S)

    def _step_to(self, now: float, step: float, filmed: float) -> float:
        vouched = filmed > 0 and abs(step - filmed) < filmed / 4
        if filmed > 0 and not vouched:
            switches, self._switches = self._switches, _reading.switches
            if switches != self._switches:  # Several sources are being read, and ours may be another.
                filmed = 0.0
        if filmed > 0 and not vouched:
            self._refuse_the_wall_clock(step)
        else:
            self._wall_steps = 0
        if _FLAT_OUT_S <= step < _SLOW_S and not self._ahead:
            self._slow_steps = self._fast_steps = self._bunched_steps = self._repeats = 0
            self._usual_step, self._in_seconds = step, True
            return step
        if step < 0:  # the clock was set back, but the frames kept coming
            self._ahead = 0.0
            return self._usual_step
        if step < _FLAT_OUT_S and not vouched:
            self._count_fast(now, step)
            if step < _BUNCHED_S:
                self._ahead += self._usual_step - step
                return self._usual_step
        else:
            self._fast_steps = 0
        if self._ahead:
            step = self._end_bunch(step)
        if step >= 1 and not vouched:
            self._refuse_other_units(now, step, filmed)
        # A caller that slows a video down knows what it is doing.
        self._count_slow(step if step >= 1 or filmed <= 0 else min(step, filmed), exact=True)
        return step

    def _end_bunch(self, gap: float) -> float:
        """The frames of a bunch were filmed during the gap between two, which tells their true step."""
        frames, self._bunched_steps, self._repeats = self._bunched_steps + 1, 0, 0
        if frames > 1 and gap / frames < _SLOW_S:
            self._usual_step = max(gap / frames, _FLAT_OUT_S)
        step = max(gap - self._ahead, min(gap, self._usual_step) / 2)
        self._ahead = max(self._ahead + step - gap, 0.0) if step > gap - self._ahead else 0.0
        return step

    def _count_fast(self, now: float, step: float) -> None:
        if step == 0 and self._repeats == _REPEATS_ALLOWED:
            raise HarecValueError(
                f"expected a timestamp in seconds that grows with each frame, got {now!r} "
                f"{_REPEATS_ALLOWED} times running: keep its fractions of a second"
            )
        if step < _BUNCHED_S and self._bunched_steps >= _BUNCHED_STEPS_ALLOWED:
            raise HarecValueError(
                f"expected the time in seconds at which each frame was filmed, got over {1 / _BUNCHED_S:g} "
                f"frames a second, as when the wall clock times a file. {_FILE_TIMES}"
            )
        self._repeats = self._repeats + 1 if step == 0 else 0
        self._bunched_steps += step < _BUNCHED_S
        self._fast_steps += 1
        if self._fast_steps == _FAST_STEPS_ALLOWED:
            self._say_once(
                "fast",
                f"Timestamps show over {1 / _FLAT_OUT_S:.0f} frames a second. If they are the wall clock's "
                f"while a file is read, actions will be missed. {_FILE_TIMES}.",
            )

    def _refuse_the_wall_clock(self, step: float) -> None:
        """The timestamps disagree with those of the source that is being read."""
        previous, self._called_at = self._called_at, monotonic()
        live = self._read is not None and self._read[2]
        on_the_wall = previous is not None and abs(self._called_at - previous - step) < 0.002 + step / 20
        self._wall_steps = self._wall_steps + 1 if on_the_wall and not live else 0
        if self._wall_steps > _WALL_CLOCK_STEPS_ALLOWED:
            raise HarecValueError(
                "expected the time in seconds at which each frame was filmed, got the wall clock's while a "
                "file is read: pass the timestamp that open_source gives with the frame"
            )

    def _refuse_other_units(self, now: float, step: float, filmed: float) -> None:
        if self._slow_steps < _SLOW_STEPS_ALLOWED - 1 or self._in_seconds:
            return
        if 0 < filmed < _SLOW_S and step < _HUGE_STEP_S:
            raise HarecValueError(
                f"expected a timestamp in seconds, got steps of {step:g} for frames that are {filmed:.2g} s "
                "apart: frame numbers would pass for a rate of 1 fps or less. Pass the source's timestamp"
            )
        # An ordinary step from the refused timestamp shows that these were true gaps after all.
        if (
            step >= _HUGE_STEP_S
            and self._slow_steps >= _SLOW_STEPS_ALLOWED
            and not 0 < now - self._refused < 1
        ):
            self._refused = now
            raise HarecValueError(
                f"expected a timestamp in seconds, got steps such as {step:g} between frames: {_UNITS}"
            )

    def _count_slow(self, step: float, exact: bool) -> None:
        self._slow_steps = self._slow_steps + 1 if step >= _SLOW_S else 0
        if self._slow_steps == _SLOW_STEPS_ALLOWED:
            doubt = ""
            if exact and not self._in_seconds and step >= 1:
                other = "frame numbers" if step == 1 else "frame numbers or milliseconds"
                doubt = f" If the timestamps are {other}, give seconds instead, or fps and no timestamp."
            self._say_once(
                "slow",
                f"Frames are {step:.3g} s apart, and {1 / step:.2g} fps is too low a rate: falls and other "
                f"actions are missed below 4 fps.{doubt}",
            )

    def _guess_step(self) -> float:
        previous, self._called_at = self._called_at, monotonic()
        if previous is None:
            return self._usual_step
        step = max(self._called_at - previous, _LEAST_STEP_S)
        self._flat_out.append(step < _FLAT_OUT_S)
        from_file = 2 * sum(self._flat_out) >= len(self._flat_out)
        if len(self._flat_out) == _CALLS_TO_JUDGE:
            assumed = (
                f"a file at {ASSUMED_FPS:g} fps. If its rate is another, results will be wrong: give fps"
                if from_file
                else "a live camera, on the monotonic clock. For a file, results will be wrong: give fps"
            )
            self._say_once(
                "guess", f"No timestamp or fps was given, so frames are taken to come from {assumed}."
            )
        return 1 / ASSUMED_FPS if from_file else step

    def _say_once(self, topic: str, message: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            _log.warning(message)
