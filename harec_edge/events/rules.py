"""Turns predictions into alerts: conditions on actions, postures and zones that have lasted long enough."""

import json
from collections.abc import Mapping
from typing import Any

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.events.conditions import BlindSpell, Condition, Fall, Moment, PersonCondition
from harec_edge.events.rule import DOWN, Rule
from harec_edge.features.clock import checked_number
from harec_edge.results import Alert, Event, Prediction

_STATE_VERSION = 1


class Rules:
    """One camera's rules, and the alerts that they raise. For one thread.

    Only timestamps move it on, so frames may come at any rate. It must see every event.

    Args:
        rules: Rules by name. `"down"` is among them unless you set it to None, or replace it.
    """

    def __init__(self, rules: Mapping[str, Rule | None] | None = None) -> None:
        chosen = {} if rules is None else rules
        if not isinstance(chosen, Mapping) or not all(isinstance(r, Rule | None) for r in chosen.values()):
            raise HarecTypeError("expected rules by name, such as {'floor': Rule(posture='lying', for_s=60)}")
        self._rules = {name: rule for name, rule in {"down": DOWN, **chosen}.items() if rule}
        self._conditions: list[Condition] = []
        self._actions: dict[int, Event] = {}  # the events that are open
        self._time: float | None = None

    @property
    def pending(self) -> tuple[Alert, ...]:
        """The alerts that will start, with these ids, if their conditions last."""
        return tuple(each.alert(self._time or 0) for each in self._conditions if each.stage == "pending")

    @property
    def active(self) -> tuple[Alert, ...]:
        """The alerts that have started and not ended."""
        return tuple(each.alert(self._time or 0) for each in self._conditions if each.stage == "active")

    def update(self, prediction: Prediction | None, timestamp: float) -> tuple[Alert, ...]:
        """Returns the alerts that start or end. While the camera is lost, keep calling it with None."""
        timestamp = checked_number(timestamp, "timestamp, in seconds")
        elapsed = 0.0 if self._time is None else max(timestamp - self._time, 0.0)
        self._time = timestamp
        moment = self._moment(prediction, timestamp, elapsed)
        for condition in self._conditions:
            condition.age_s += elapsed
            condition.follow(moment)
        for name, rule in self._rules.items():
            own = [each for each in self._conditions if each.name == name and not each.ending]
            self._conditions += _kind(rule).begin(name, rule, moment, own)

        alerts = []
        for condition in self._conditions:
            if condition.ending:
                if condition.stage == "active":
                    alerts.append(condition.alert(timestamp, condition.ending))
            elif condition.stage == "pending" and condition.holds and condition.age_s >= condition.rule.for_s:
                condition.stage = "active"
                alerts.append(condition.alert(timestamp))
        self._conditions = [each for each in self._conditions if not each.ending]
        return tuple(alerts)

    def acknowledge(self, alert_id: str) -> tuple[Alert, ...]:
        """Ends an alert, if it is active. Its condition raises no other until it stops and returns."""
        for condition in self._conditions:
            if condition.id == alert_id and condition.stage == "active":
                condition.stage = "acknowledged"
                return (condition.alert(self._time or 0, "acknowledged"),)
        return ()

    def finish(self) -> tuple[Alert, ...]:
        """The source has ended: ends the alerts, but for those of someone who is down."""
        ended = [each for each in self._conditions if not isinstance(each, Fall) and each.stage == "active"]
        self._conditions = [each for each in self._conditions if isinstance(each, Fall)]
        self._actions.clear()
        return tuple(each.alert(self._time or 0, "over") for each in ended)

    def save_state(self) -> bytes:
        """The conditions and their ages, as JSON. It holds no picture."""
        conditions = [each.saved() for each in self._conditions]
        return json.dumps({"version": _STATE_VERSION, "conditions": conditions}).encode()

    def load_state(self, data: bytes, elapsed_s: float = 0.0) -> None:
        """Takes up what was saved `elapsed_s` ago, less the rules that are gone. The clock may start anew."""
        elapsed_s = max(checked_number(elapsed_s, "elapsed_s"), 0.0)
        try:
            state: dict[str, Any] = json.loads(data)
            if state["version"] != _STATE_VERSION:
                raise ValueError("another version")
            conditions = [
                _kind(rule).restored(rule, saved, elapsed_s)
                for saved in state["conditions"]
                if (rule := self._rules.get(saved["name"]))
            ]
        except (ValueError, TypeError, KeyError) as error:
            raise HarecValueError(f"expected what Rules.save_state returns, got: {error}") from None
        self._conditions, self._actions, self._time = conditions, {}, None

    def _moment(self, prediction: Prediction | None, time: float, elapsed: float) -> Moment:
        if prediction is None:
            self._actions.clear()
            return Moment(time, elapsed, "lost", (), (), ())
        started = [event for event in prediction.events if event.phase == "start"]
        for event in prediction.events:
            if event.phase == "start":
                self._actions[event.id] = event
            else:
                self._actions.pop(event.id, None)
        # An action that starts and ends at once still counts.
        actions = [*self._actions.values(), *(event for event in started if event.id not in self._actions)]
        return Moment(time, elapsed, prediction.status, prediction.people, started, actions)


def _kind(rule: Rule) -> type[Condition]:
    return BlindSpell if rule.blind else Fall if rule.awaits_rising else PersonCondition
