"""Events and tables as lines of text."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from datetime import datetime

from harec_edge.results import Event


def printable(text: str) -> str:
    """Text from a model file, with nothing in it that a terminal would obey."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def format_event(event: Event, as_json: bool, epoch: float | None) -> str:
    """`epoch` is the Unix time of timestamp 0, which only a live source has."""
    moment = event.start if event.end is None else event.end
    wall = None if epoch is None else datetime.fromtimestamp(epoch + moment).astimezone()
    if as_json:
        return json.dumps(
            event._asdict() | ({"time": wall.isoformat(timespec="milliseconds")} if wall else {})
        )
    when = f"{wall:%Y-%m-%d %H:%M:%S}" if wall else f"{moment:7.2f} s"
    lasted = "" if event.end is None else f" after {event.end - event.start:.1f} s"
    return (
        f"{when}  person {event.person_id}  {event.phase:5}  "
        f"{printable(event.label)} ({event.confidence:.0%}){lasted}"
    )


def print_events(events: Iterable[Event], as_json: bool = False, epoch: float | None = None) -> bool:
    """Prints and flushes each event. False if the reader has gone."""
    try:
        for event in events:
            print(format_event(event, as_json, epoch), flush=True)
    except BrokenPipeError:
        # Python flushes once more as it exits, which would fail aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def print_table(rows: Mapping[str, object]) -> None:
    """Prints names and values in two columns, leaving out empty values."""
    width = max(map(len, rows)) + 2
    for name, value in rows.items():
        if value != "":
            print(printable(f"{name:{width}}{value}"))
