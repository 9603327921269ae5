"""Gives each frame a time in seconds, and the time since the frame before."""

import logging
import math
import numbers
from collections import deque
from time import monotonic
from typing import Any

from harec_edge.errors import HarecTypeError, HarecValueError

_log = logging.getLogger("harec_edge")

ASSUMED_FPS = 30.0  # of frames that come with no timestamps and no rate
_FLAT_OUT_S = 0.01
_CALLS_TO_JUDGE = 9
_HUGE_STEP_S = 4.0  # milliseconds step by this much even at 240 fps
_HUGE_STEPS_ALLOWED = 3
_REPEATS_ALLOWED = 20
_LEAST_STEP_S = 1e-4
_LONGEST_STEP_S = 3600.0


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
        self._logged = False
        self.reset()

    def reset(self) -> None:
        self._time: float | None = None
        self._usual_step = 1 / (self._fps or ASSUMED_FPS)
        self._huge_steps = self._repeats = 0
        self._refused = math.nan
        self._called_at: float | None = None
        self._flat_out: deque[bool] = deque(maxlen=_CALLS_TO_JUDGE)

    def tick(self, timestamp: float | None) -> tuple[float, float]:
        """This frame's time, and the seconds since the last: 0 for the first, and positive after it."""
        if timestamp is None:
            elapsed = 1 / self._fps if self._fps else self._guess_step()
            now = 0.0 if self._time is None else self._time + elapsed
        else:
            plain = type(timestamp) is float and math.isfinite(timestamp)
            now = timestamp if plain else checked_number(timestamp, "timestamp, in seconds")
            elapsed = 0.0 if self._time is None else self._step_to(now, now - self._time)
        first, self._time = self._time is None, now
        return now, 0.0 if first else elapsed

    def _step_to(self, now: float, step: float) -> float:
        if _LEAST_STEP_S <= step < _HUGE_STEP_S:
            self._huge_steps = self._repeats = 0
            self._usual_step = step
            return step
        if step < 0:  # the clock was set back, but the frames kept coming
            return self._usual_step
        if step < _LEAST_STEP_S:
            if self._repeats == _REPEATS_ALLOWED:
                raise HarecValueError(
                    f"expected a timestamp in seconds that grows with each frame, got {now!r} "
                    f"{_REPEATS_ALLOWED} times running: keep its fractions of a second"
                )
            self._repeats += 1
            return _LEAST_STEP_S
        # An ordinary step from the refused timestamp shows that these were true gaps after all.
        if self._huge_steps >= _HUGE_STEPS_ALLOWED and not 0 < now - self._refused < _HUGE_STEP_S:
            self._refused = now
            raise HarecValueError(
                f"expected a timestamp in seconds, got steps such as {step:g} between frames: "
                "divide milliseconds by 1e3, microseconds by 1e6 and nanoseconds by 1e9"
            )
        self._huge_steps += 1
        return min(step, _LONGEST_STEP_S)

    def _guess_step(self) -> float:
        previous, self._called_at = self._called_at, monotonic()
        if previous is None:
            return self._usual_step
        step = max(self._called_at - previous, _LEAST_STEP_S)
        self._flat_out.append(step < _FLAT_OUT_S)
        from_file = 2 * sum(self._flat_out) >= len(self._flat_out)
        if not self._logged and len(self._flat_out) == _CALLS_TO_JUDGE:
            self._logged = True
            assumed = (
                f"a file at {ASSUMED_FPS:g} fps" if from_file else "a live camera, on the monotonic clock"
            )
            _log.warning("No timestamp or fps was given, so frames are taken to come from %s.", assumed)
        return 1 / ASSUMED_FPS if from_file else step
