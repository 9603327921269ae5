"""What raises an alert."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.features.clock import checked_number
from harec_edge.results import FALL, Posture


@dataclass(frozen=True, kw_only=True)
class Rule:
    """All that is given must hold for one person, for `for_s` seconds.

    Args:
        action: The label of an event that is open.
        posture: `"standing"`, `"sitting"` or `"lying"`.
        inside: Zones, in one of which they must be.
        outside: Zones, in none of which they may be.
        until_up: The condition begins with the action, and lasts until they are back on their feet.
        blind: The rule is about the camera instead, and holds while it is lost or covered.
    """

    action: str | None = None
    posture: Posture | None = None
    for_s: float = 0.0
    inside: Collection[str] = ()
    outside: Collection[str] = ()
    until_up: bool = False
    blind: bool = False

    def __post_init__(self) -> None:
        for name, zones in (("inside", self.inside), ("outside", self.outside)):
            if isinstance(zones, str) or not isinstance(zones, Collection):
                raise HarecTypeError(f"expected a list of zones' names as {name}, got {zones!r}")
        if self.posture not in (None, *get_args(Posture)):
            raise HarecValueError(f"expected standing, sitting or lying as posture, got {self.posture!r}")
        if checked_number(self.for_s, "for_s") < 0:
            raise HarecValueError(f"expected 0 or more seconds as for_s, got {self.for_s}")
        if self.blind == bool(self.action or self.posture or self.inside or self.outside):
            raise HarecValueError(
                "expected a rule about a blind camera to have only for_s"
                if self.blind
                else "expected at least one of action, posture, inside and outside"
            )
        if self.until_up and not self.action:
            raise HarecValueError("expected an action, such as 'fall', with until_up")

    @property
    def awaits_rising(self) -> bool:
        """A fall is over in a second, so a rule that times one means the time spent down."""
        return self.until_up or (self.action == FALL and self.for_s > 0)

    def covers(self, zones: Collection[str]) -> bool:
        """Whether someone in these zones is where the rule applies."""
        if self.inside and not any(zone in zones for zone in self.inside):
            return False
        return not any(zone in zones for zone in self.outside)


DOWN = Rule(action=FALL, for_s=20, until_up=True)
