"""What a Recognizer returns. Named tuples: immutable, and cheap enough to build on every frame."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, NoReturn

UNKNOWN = "unknown"
FALL = "fall"

Status = Literal["ok", "calibrating", "no-signal"]
Posture = Literal["standing", "sitting", "lying"]
Reason = Literal["over", "left", "lost"]
AlertReason = Literal["over", "rose", "acknowledged"]
Box = tuple[int, int, int, int]
Size = tuple[int, int]  # width and height


class Scores(dict[str, float]):
    """A read-only dict, because successive predictions share one. It still pickles and converts to JSON."""

    __slots__ = ()

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("scores are read-only: change a copy, dict(scores)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Scores, (dict(self),)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{label!r}: {score:.2f}" for label, score in self.items()) + "}"


class Person(NamedTuple):
    """One tracked person. `box` is x, y, width and height in frame pixels."""

    id: int
    box: Box
    label: str | None
    confidence: float
    scores: Mapping[str, float]
    posture: Posture | None = None
    zones: tuple[str, ...] = ()


class Event(NamedTuple):
    """The start or end of one person's action. Both carry the same `id`; times are in seconds.

    `box` and `zones` are the person's when they were last seen. Only an end has a `reason`.
    """

    id: int
    phase: Literal["start", "end"]
    person_id: int
    label: str
    start: float
    end: float | None
    confidence: float
    box: Box | None = None
    reason: Reason | None = None
    zones: tuple[str, ...] = ()


class Alert(NamedTuple):
    """The start or end of a rule's alert. Both carry the same `id`, which no other alert ever has.

    `start` is when the condition began. Only an end has an `end` and a `reason`.
    """

    id: str
    phase: Literal["start", "end"]
    rule: str
    start: float
    end: float | None
    person_id: int | None
    box: Box | None
    zones: tuple[str, ...]
    reason: AlertReason | None


class Prediction(NamedTuple):
    """One frame's answer. `label` and `confidence` are the most prominent person's, who comes first."""

    label: str | None
    confidence: float
    people: tuple[Person, ...]
    events: tuple[Event, ...]
    status: Status
