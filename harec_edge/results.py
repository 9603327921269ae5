"""What a Recognizer returns. Named tuples: immutable, and cheap enough to build on every frame."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

UNKNOWN = "unknown"

Status = Literal["ok", "calibrating", "no-signal"]
Box = tuple[int, int, int, int]


class Person(NamedTuple):
    """One tracked person. `box` is x, y, width and height in frame pixels."""

    id: int
    box: Box
    label: str | None
    confidence: float
    scores: Mapping[str, float]


class Event(NamedTuple):
    """The start or end of one person's action. Both carry the same `id`; times are in seconds."""

    id: int
    phase: Literal["start", "end"]
    person_id: int
    label: str
    start: float
    end: float | None
    confidence: float


class Prediction(NamedTuple):
    """One frame's answer. `label` and `confidence` are the most prominent person's, who comes first."""

    label: str | None
    confidence: float
    people: tuple[Person, ...]
    events: tuple[Event, ...]
    status: Status
