"""A frame on its way to a time, and how far each kind of source is trusted."""

from typing import NamedTuple


class Timing(NamedTuple):
    """How far a kind of source is trusted, and how long its frames may be held back."""

    by_arrival: bool  # the stamps are ours, so a bunch was filmed before its stamp and every stamp jitters
    bunch_step_s: float  # frames closer than this may be a bunch
    doubtful_frames: int  # how many frames after a jump may still prove it wrong
    learning_steps: int  # how many steps, or
    learning_s: float  # how many seconds, tell the rate before the first bunch is spread


RECORDED = Timing(False, 0.015, 300, 30, 4.0)
STREAMED = Timing(False, 0.015, 1, 6, 2.0)
ON_ARRIVAL = Timing(True, 0.025, 0, 6, 2.0)


class Moment:
    """One frame: the `stamp` that it came with, when it arrived if it is live, and at last its `time`."""

    __slots__ = ("arrival", "stamp", "step", "time")

    def __init__(self, stamp: float, arrival: float | None = None) -> None:
        self.stamp = stamp
        self.arrival = arrival
        self.step = 0.0  # from the stamp before
        self.time: float | None = None
