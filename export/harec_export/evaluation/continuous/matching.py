"""Decides which event found which row of a video, and which events are repeats or false."""

import math
from collections import deque
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np

from harec_export.data.dataset import Clip
from harec_export.evaluation.continuous.playback import Alarm

EARLY_S = 1.0
LATE_S = 2.0
ROUNDING_S = 1e-6  # 1.3 - 1 is more than 0.3


class RowResult(NamedTuple):
    """A row of the list. `alarm` is the event that found it."""

    clip: Clip
    outcome: Literal["found", "missed", "unscored"]
    alarm: Alarm | None
    repeats: int

    @property
    def delay_s(self) -> float | None:
        """From the row's end to the frame that returned its event; negative if that came first."""
        if self.alarm is None or self.clip.end_s is None:
            return None
        return self.alarm.reported_s - self.clip.end_s


class EventResult(NamedTuple):
    """An event of the video. `row` is the index of the row that it found or repeats."""

    alarm: Alarm
    outcome: Literal["found", "repeat", "false", "unscored"]
    row: int | None

    @property
    def label(self) -> str:
        return self.alarm.started.label


def window(row: Clip) -> tuple[float, float]:
    """The first and the last time at which an event may start to find the row."""
    return (row.start_s or 0.0) - EARLY_S, math.inf if row.end_s is None else row.end_s + LATE_S


def match(
    rows: Sequence[Clip], alarms: Sequence[Alarm], labels: Collection[str]
) -> tuple[list[RowResult], list[EventResult]]:
    """An event finds one row at most. As many rows as possible are found, by the earliest of `alarms`."""
    choices = _choices(rows, alarms, labels)
    finders = _finders(choices)
    found = {event: row for row, event in finders.items()}
    events, repeats = [], [0] * len(rows)
    for index, (alarm, own) in enumerate(zip(alarms, choices, strict=True)):
        if index in found:
            events.append(EventResult(alarm, "found", found[index]))
        elif own:
            events.append(EventResult(alarm, "repeat", own[0]))
            repeats[own[0]] += 1
        else:
            events.append(EventResult(alarm, "false" if alarm.started.label in labels else "unscored", None))
    results = [
        RowResult(row, "found", alarms[finders[index]], repeats[index])
        if index in finders
        else RowResult(row, "missed" if row.label in labels else "unscored", None, 0)
        for index, row in enumerate(rows)
    ]
    return results, events


def _choices(rows: Sequence[Clip], alarms: Sequence[Alarm], labels: Collection[str]) -> list[list[int]]:
    """For each event, the rows that it could find, with the window that closes soonest first."""
    opens, closes = np.array([window(row) for row in rows]).reshape(-1, 2).T
    order = np.lexsort((opens, closes))
    opens, closes = opens[order] - ROUNDING_S, closes[order] + ROUNDING_S
    marked = {label: np.array([rows[row].label == label for row in order], bool) for label in labels}
    return [
        order[marked[event.label] & (opens <= event.start) & (event.start <= closes)].tolist()
        if event.label in labels
        else []
        for event, *_ in alarms
    ]


def _finders(choices: Sequence[Sequence[int]]) -> dict[int, int]:
    """The event of each found row: a maximum matching, grown by an augmenting path from each event in turn.

    An event that has a row keeps one, so no later event displaces it. scipy's matching does not promise that.
    """
    finders: dict[int, int] = {}
    settled: set[int] = set()  # A search that fails has seen only rows that can never be freed.
    for newcomer in range(len(choices)):
        claims: dict[int, tuple[int, int | None]] = {}  # row: the event that wants it, and that event's row
        queue: deque[tuple[int, int | None]] = deque([(newcomer, None)])
        free = None
        while queue and free is None:
            claim = queue.popleft()
            for row in choices[claim[0]]:
                if row not in claims and row not in settled:
                    claims[row] = claim
                    if row not in finders:
                        free = row
                        break
                    queue.append((finders[row], row))
        if free is None:
            settled.update(claims)
        while free is not None:
            event, vacated = claims[free]
            finders[free], free = event, vacated
    return finders
