"""Made-up gestures, each the same whenever its number is asked for, and never performed twice alike.

A network that must tell hundreds of them apart learns features that also suit the ones that users teach.
"""

import functools
from typing import NamedTuple

import numpy as np

from harec_export.render import chores, postures
from harec_export.render.postures import Posture
from harec_export.render.script import Script

GESTURES = 240
GESTURE_LABELS = {f"gesture-{number}": number for number in range(GESTURES)}

_LEAD, _OTHER = "l_", "r_"  # a performer may swap them
_SLIPS = {"arm": 9, "wing": 9, "swivel": 10, "elbow": 10}  # degrees by which performers differ
_RAISED_DEGREES = 110


class Gesture(NamedTuple):
    """Each step is the seconds to reach a pose, the pose, a turn in degrees, and the seconds to hold it."""

    steps: tuple[tuple[float, Posture, float, float], ...]
    repeats: bool
    whole_body: bool

    @property
    def waves(self) -> bool:
        """Whether a raised hand goes from place to place, as it does in a wave."""
        lifts = (
            sum(pose.get(side + name, 0) for name in ("arm", "wing", "elbow"))
            for _, pose, _, _ in self.steps
            for side in (_LEAD, _OTHER)
        )
        return len(self.steps) > 1 and max(lifts) > _RAISED_DEGREES


def _arms(s: Script, hands: str, other: Posture) -> Posture:
    places = tuple(chores.PLACES)
    lead = chores.hand_at(s, s.pick(places), _LEAD)
    if hands == "alike":
        return lead | _swapped(lead)
    return lead | (chores.hand_at(s, s.pick(places), _OTHER) if hands == "apart" else other)


def _body_move(s: Script) -> Posture:
    side = s.pick((_LEAD, _OTHER))
    moves: list[Posture] = [
        {side + "hip": s.between(50, 100), side + "knee": s.between(60, 110)},
        {side + "hip": s.between(40, 85), "pitch": -10},
        {side + "splay": s.between(20, 50)},
        {side + "hip": s.between(-25, 5), side + "knee": s.between(50, 110)},
        {"hip": (dip := s.between(20, 60)), "knee": 1.6 * dip, "ankle": 0.6 * dip, "hunch": 15},
        {"pitch": (bow := s.between(20, 55)), "hip": bow, "hunch": s.between(5, 35)},
        {"lean": s.sign() * s.between(20, 40)},
        {"twist": s.sign() * s.between(35, 70)},
        {"lift": s.between(0.05, 0.2), "splay": s.between(0, 25), "ankle": -25},
        {"lift": s.between(0.05, 0.15), side + "knee": s.between(50, 100), "ankle": -25},
    ]
    return s.pick(moves)


@functools.cache
def gesture(number: int) -> Gesture:
    s = Script(np.random.default_rng([GESTURES, number]))
    repeats, whole_body = s.chance(0.5), s.chance(0.33)
    hands = s.pick(("one", "one", "alike", "alike", "apart", *(("none",) * 4 * whole_body)))
    other = chores.hand_at(s, s.pick(("down", "down", "down", "waist")), _OTHER)
    travel: Posture = {}
    if whole_body and repeats and s.chance(0.4):
        travel = {s.pick(("ahead", "aside")): s.between(0.7, 1.8), "grip": 0}
    turn = s.between(60, 150) if whole_body and not travel and s.chance(0.2) else 0.0
    pace = s.between(0.22, 0.4) if travel else s.between(0.25, 0.8)
    steps: list[tuple[float, Posture, float, float]] = []
    for index in range(int(s.rng.integers(1 + repeats, 4))):
        pose = ({} if hands == "none" else _arms(s, hands, other)) | travel
        if whole_body and (index == 0 or s.chance(0.5)):
            pose |= _body_move(s)
        if (
            repeats and index and not whole_body and s.chance(0.5)
        ):  # a short stroke, as in a clap or a scratch
            pose = {name: 0.7 * value + 0.3 * pose[name] for name, value in steps[0][1].items()}
        hold = s.between(0.3, 1.0) if not repeats and s.chance(0.6) else 0.0
        steps.append((pace * (1 if repeats else 1.4), pose, turn, hold))
    return Gesture(tuple(steps), repeats, whole_body)


def _swapped(pose: Posture) -> Posture:
    """The same in a mirror."""
    sides = {_LEAD: _OTHER, _OTHER: _LEAD}
    return {
        sides.get(name[:2], name[:2]) + name[2:]: -value if name in ("lean", "twist", "aside") else value
        for name, value in pose.items()
    }


def perform(s: Script, base: Posture | None = None) -> None:
    """A random gesture. With a `base`, such as a seated posture, it is one that takes only the arms."""
    labels = [label for label, number in GESTURE_LABELS.items() if not (base and gesture(number).whole_body)]
    label = s.pick(labels)
    steps, repeats, _ = gesture(GESTURE_LABELS[label])
    rest = base or postures.standing(s) | chores.hand_at(s, "down", "")
    way, tempo, reach = s.sign(), s.between(0.75, 1.35), s.between(0.85, 1.1)
    own = []
    for seconds, pose, turn, hold in steps:
        varied = {
            name: reach * value + s.rng.normal(0, _SLIPS.get(name[2:], 0)) for name, value in pose.items()
        }
        own.append((seconds * tempo, varied if way > 0 else _swapped(varied), way * turn, hold * tempo))
    start, end = s.now, s.now + s.between(2, 3.5)
    while s.now == start or (repeats and s.now < end):
        for seconds, pose, turn, hold in own:
            s.pose(max(seconds * s.between(0.9, 1.1), 0.45 * (s.now == start)), label, rest | pose, turn)
            if hold:
                s.hold(hold * s.between(0.5, 1.4), label)
    s.pose(s.between(0.45, 0.9), label, rest | chores.hand_at(s, "down", ""))
