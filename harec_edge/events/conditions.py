"""The conditions that rules time: how each kind begins, is followed from moment to moment, and ends.

A condition belongs to a place as much as to an id, because ids change with a broken track or a restart.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple, Self

from harec_edge.events.rule import Rule
from harec_edge.results import Alert, AlertReason, Box, Event, Person, Status

_FLICKER_S = 2.0  # a posture, a zone or a picture may lapse for this long without ending its condition
_MISSING_S = 5.0  # for which someone may be missing from a good picture
_RISEN_S = 2.0  # on their feet
_RISEN_AND_GONE_S = 0.8  # is enough for someone who then goes out of sight
_FORGOTTEN_S = 60.0  # unseen, after which a fall at the same spot is a new one
_LONGEST_STEP_S = 0.5  # that one frame can vouch for
_SPOT_SHARE = 0.25  # of the smaller box, that two boxes at one spot have in common

Stage = Literal["pending", "active", "acknowledged"]


class Moment(NamedTuple):
    time: float
    elapsed: float
    status: Status | Literal["lost"]
    people: Sequence[Person]
    started: Sequence[Event]
    actions: Sequence[Event]  # open, or just started

    @property
    def seen_s(self) -> float:
        """The time for which the camera is known to have shown this."""
        return min(self.elapsed, _LONGEST_STEP_S) if self.status == "ok" else 0.0


class Condition(ABC):
    def __init__(self, name: str, rule: Rule, age_s: float = 0.0) -> None:
        self.id = os.urandom(8).hex()
        self.name = name
        self.rule = rule
        self.age_s = max(age_s, 0.0)
        self.stage: Stage = "pending"
        self.holds = True  # at this moment, so that an alert may start
        self.ending: AlertReason | None = None
        self.person_id: int | None = None
        self.box: Box | None = None
        self.zones: tuple[str, ...] = ()
        self._lapsed_s = 0.0

    @classmethod
    @abstractmethod
    def begin(cls, name: str, rule: Rule, moment: Moment, others: Sequence[Any]) -> Iterator[Self]:
        """The conditions that begin now. `others` are the same rule's, already followed to this moment."""

    @abstractmethod
    def follow(self, moment: Moment) -> None: ...

    def alert(self, time: float, reason: AlertReason | None = None) -> Alert:
        phase: Literal["start", "end"] = "end" if reason else "start"
        start, end = time - self.age_s, time if reason else None
        return Alert(self.id, phase, self.name, start, end, self.person_id, self.box, self.zones, reason)

    def saved(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("id", "name", "age_s", "stage", "box", "zones")}

    @classmethod
    def restored(cls, rule: Rule, saved: dict[str, Any], elapsed_s: float) -> Self:
        """Without the person's id, which may now be someone else's."""
        condition = cls(saved["name"], rule, saved["age_s"] + elapsed_s)
        condition.id, condition.stage, condition.zones = saved["id"], saved["stage"], tuple(saved["zones"])
        if saved["box"]:
            x, y, width, height = map(int, saved["box"])
            condition.box = x, y, width, height
        return condition

    def _move_to(self, person_id: int, box: Box | None, zones: tuple[str, ...]) -> None:
        self.person_id, self.box, self.zones = person_id, box, zones

    def _is_at(self, box: Box | None) -> bool:
        if not (box and self.box):
            return False
        (x, y, width, height), (left, top, across, down) = box, self.box
        shared_x = min(x + width, left + across) - max(x, left)
        shared_y = min(y + height, top + down) - max(y, top)
        return shared_x > 0 and shared_x * shared_y > _SPOT_SHARE * min(width * height, across * down)


class BlindSpell(Condition):
    """The camera is lost or covered."""

    @classmethod
    def begin(cls, name: str, rule: Rule, moment: Moment, others: Sequence[Any]) -> Iterator[Self]:
        if moment.status in ("lost", "no-signal") and not others:
            yield cls(name, rule)

    def follow(self, moment: Moment) -> None:
        self.holds = moment.status in ("lost", "no-signal")
        self._lapsed_s = 0.0 if self.holds else self._lapsed_s + min(moment.elapsed, _LONGEST_STEP_S)
        if self._lapsed_s >= _FLICKER_S:
            self.ending = "over"


class PersonCondition(Condition):
    """Someone has a posture, does an action or is in a place. A blind camera neither starts nor ends it."""

    @classmethod
    def begin(cls, name: str, rule: Rule, moment: Moment, others: Sequence[Any]) -> Iterator[Self]:
        taken = {other.person_id for other in others}
        for person_id, box, zones, age_s in _matches(rule, moment):
            if person_id not in taken:
                taken.add(person_id)
                condition = cls(name, rule, age_s)
                condition._move_to(person_id, box, zones)
                yield condition

    def follow(self, moment: Moment) -> None:
        visible = any(person.id == self.person_id for person in moment.people)
        matches = list(_matches(self.rule, moment))
        own = [match for match in matches if match[0] == self.person_id]
        if not (own or visible):
            own = [match for match in matches if self._is_at(match[1])]
        self.holds = bool(own)
        if own:
            self._move_to(*own[0][:3])
            self._lapsed_s = 0.0
            return
        self._lapsed_s += moment.seen_s
        acting = any(event.person_id == self.person_id for event in _actions(self.rule, moment))
        # An event has already ridden out its own flickers.
        if (self.rule.action and not acting) or self._lapsed_s >= (_FLICKER_S if visible else _MISSING_S):
            self.ending = "over"


def _actions(rule: Rule, moment: Moment) -> Iterator[Event]:
    return (event for event in moment.actions if event.label == rule.action)


def _matches(rule: Rule, moment: Moment) -> Iterator[tuple[int, Box | None, tuple[str, ...], float]]:
    """The id, box and zones of each who meets the rule, and for how long they are known to have."""
    if not rule.action:
        for person in moment.people:
            if rule.posture in (None, person.posture) and rule.covers(person.zones):
                yield person.id, person.box, person.zones, 0.0
    for event in _actions(rule, moment):
        seen = next((person for person in moment.people if person.id == event.person_id), None)
        place = seen or event
        if rule.posture in (None, seen and seen.posture) and rule.covers(place.zones):
            yield event.person_id, place.box, place.zones, moment.time - event.start


class Fall(Condition):
    """Someone has fallen and has not been seen to get up. Only evidence ends it, never the lack of any."""

    def __init__(self, name: str, rule: Rule, age_s: float = 0.0) -> None:
        super().__init__(name, rule, age_s)
        # Whether each person in view could be the one who fell: they appeared at the spot, or lay there.
        self._from_here: dict[int, bool] = {}
        self._standing_s = self._unseen_s = 0.0
        self._posture: str | None = None

    @classmethod
    def begin(cls, name: str, rule: Rule, moment: Moment, others: Sequence[Any]) -> Iterator[Self]:
        falls = list(others)
        for event in moment.started:
            if event.label == rule.action and not any(fall._includes(event) for fall in falls):
                fall = cls(name, rule, moment.time - event.start)
                fall._move_to(event.person_id, event.box, event.zones)
                fall._from_here = {person.id: person.id == event.person_id for person in moment.people}
                fall.holds = rule.covers(event.zones) and not rule.posture
                falls.append(fall)
                yield fall

    def follow(self, moment: Moment) -> None:
        self._from_here = {person.id: self._could_be_them(person) for person in moment.people}
        candidates = [person for person in moment.people if self._from_here[person.id]]
        falling = {event.person_id for event in _actions(self.rule, moment)}
        if down := self._still_down(candidates, falling):
            self._move_to(down.id, down.box, down.zones)
            self._posture, self._standing_s = down.posture, 0.0
            self._unseen_s = self._unseen_s if down.id in falling and self._unseen_s > _FORGOTTEN_S else 0.0
        elif any(person.posture == "standing" for person in candidates):
            self._standing_s += moment.seen_s
        else:
            self._unseen_s += moment.elapsed
            if not candidates and self._standing_s < _RISEN_AND_GONE_S:
                self._standing_s = 0.0
        gone = not candidates and moment.status == "ok"
        if self._standing_s >= (_RISEN_AND_GONE_S if gone else _RISEN_S):
            self.ending = "rose"

        applies = self.rule.covers(self.zones) and self.rule.posture in (None, self._posture)
        self.holds = applies and not (self._standing_s and any(p.posture == "standing" for p in candidates))
        if self.stage == "pending" and not applies and self.person_id not in falling:
            self.age_s = 0.0  # They may yet slide off the sofa.
        if self.stage == "acknowledged" or (self.stage == "pending" and not applies):
            self.ending = self.ending or ("over" if self._unseen_s > _FORGOTTEN_S else None)

    def _could_be_them(self, person: Person) -> bool:
        known = self._from_here.get(person.id)
        return known or (self._is_at(person.box) and (known is None or person.posture == "lying"))

    def _still_down(self, candidates: Sequence[Person], falling: set[int]) -> Person | None:
        own = next((person for person in candidates if person.id == self.person_id), None)
        if own and (own.id in falling or own.posture in ("sitting", "lying")):
            return own
        # A helper who bends over them may walk off with their id.
        low = ("lying",) if own else ("lying", "sitting")
        return next((each for each in candidates if each.posture in low and self._is_at(each.box)), None)

    def _includes(self, event: Event) -> bool:
        """Whether this is the same fall again, as when they try to get up and cannot."""
        if self.stage == "pending":
            return event.person_id == self.person_id or self._is_at(event.box)
        return self.stage == "active" and event.person_id == self.person_id and self._unseen_s <= _FORGOTTEN_S
