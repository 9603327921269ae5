"""Short sequences of scripted movements, each built round one labelled action."""

from collections.abc import Callable

import numpy as np

from harec_edge.errors import HarecValueError
from harec_export.render import falls, lowering, postures, upright
from harec_export.render.script import Script
from harec_export.render.skeleton import Motion


def _arrive(s: Script, *, stop: bool = True) -> None:
    """Walks up or is already there. The main action comes next."""
    if s.chance(0.4):
        upright.walk(s, s.between(1.0, 3.0))
        if stop:
            s.pose(0.4, "walk", postures.standing(s), s.between(-40, 40))
            upright.idle(s, s.between(0.05, 0.6))
    else:
        s.pose(0, None, postures.standing(s))
        upright.idle(s, s.between(0.05, 0.4) if s.chance(0.65) else s.between(0.4, 1.5))
    s.focus = s.now


def _mostly_brief(s: Script, shortest: float, longest: float) -> float:
    """A duration, now and then long enough to fill a model's whole window."""
    return s.between(shortest, longest) if s.chance(0.85) else s.between(4.5, 6.5)


def _carry_on(s: Script) -> None:
    if s.chance(0.25):
        upright.walk(s, s.between(0.8, 2.0))
    else:
        upright.idle(s, s.between(0.3, 1.5))


def _take_seat(s: Script, furniture: str, *, already: float) -> float:
    """Sits down, or with the chance `already` starts seated. Returns the pelvis's height."""
    height = s.between(0.47, 0.62)
    if s.chance(already):
        s.pose(0, None, postures.on_chair(s, height))
    else:
        _arrive(s)
        lowering.sit_on_seat(s, height)
    s.rest_on(furniture)
    upright.idle(s, s.between(0.1, 1.2))
    s.focus = s.now
    return height


def _lie_there(s: Script, seconds: float) -> None:
    if s.chance(0.3):
        upright.idle(s, seconds / 4, "lying")
        legs = {side + name: s.between(0, 35) for side in s.sides() for name in ("hip", "knee", "arm")}
        s.nudge(s.between(0.7, 1.4), "lying", legs | {"spin": s.between(-70, 70)})
        seconds /= 3
    upright.idle(s, seconds, "lying")


def _still(s: Script) -> None:
    if s.chance(0.5):
        _arrive(s)
    else:
        _take_seat(s, "chair", already=0.4)
    upright.idle(s, s.between(3, 6))


def _lying(s: Script) -> None:
    if s.chance(0.45):
        lowering.lie_on_bed(s, _take_seat(s, "bed", already=0.3))
    else:
        _arrive(s)
        lowering.lie_on_floor(s)
        s.focus = s.now - 1
    _lie_there(s, _mostly_brief(s, 1.0, 3.0))


def _walk(s: Script) -> None:
    if s.chance(0.35):
        s.pose(0, None, postures.standing(s))
        upright.idle(s, s.between(0.1, 0.8))
    upright.walk(s, s.between(2, 3.5))
    s.focus = s.now * s.between(0.2, 1)
    if s.chance(0.3):
        s.pose(0.5, "walk", postures.standing(s), s.between(-90, 90))
        upright.idle(s, s.between(0.2, 1.5))
    upright.walk(s, s.between(1.5, 3))


def _run(s: Script) -> None:
    upright.run(s, _mostly_brief(s, 2.2, 3.2))
    s.focus = s.now * s.between(0.3, 0.6)


def _jump(s: Script) -> None:
    if s.chance(0.5):
        _arrive(s)
    seconds = _mostly_brief(s, 1.5, 3.2) if s.chance(0.85) else 0.4
    (upright.jumping_jacks if s.chance(0.3) else upright.jump)(s, seconds)
    s.focus = s.now - seconds / 2
    _carry_on(s)


def _wave(s: Script) -> None:
    if s.chance(0.1):
        _take_seat(s, "chair", already=0.7)
    elif s.chance(0.15):
        s.pose(0, None, postures.standing(s))
        upright.wave(s, s.between(1.0, 2.0))
    else:
        _arrive(s)
    upright.wave(s, _mostly_brief(s, 1.0, 2.8))
    upright.idle(s, s.between(0.2, 1.2))


def _bend(s: Script) -> None:
    if s.chance(0.1):
        lowering.reach_from_seat(s, _take_seat(s, "chair", already=0.8))
        upright.idle(s, s.between(0.3, 1))
    else:
        _arrive(s, stop=s.chance(0.5))
        upright.bend(s)
        _carry_on(s)


def _sit_down(s: Script) -> None:
    if s.chance(0.5):
        _take_seat(s, "chair" if s.chance(0.7) else "bed", already=0)
    else:
        _arrive(s)
        lowering.sit_on_floor(s)
    upright.idle(s, _mostly_brief(s, 0.5, 1.8))


def _stand_up(s: Script) -> None:
    if s.chance(0.4):
        lowering.rise_from_seat(s, _take_seat(s, "chair", already=0.7))
    else:
        if s.chance(0.2):
            s.pose(0, None, postures.lying_anyhow(s, -90))
            upright.idle(s, s.between(0.2, 1), "lying")
            s.pose(s.between(0.9, 1.6), "stand-up", postures.on_floor(s))
        else:
            s.pose(0, None, postures.on_floor(s))
            upright.idle(s, s.between(0.05, 0.7))
        s.focus = s.now
        lowering.rise_from_floor(s)
    _carry_on(s)


def _fall(s: Script) -> None:
    origin = s.rng.random()
    if origin < 0.62:
        _arrive(s, stop=s.chance(0.3))
        falls.fall_from_standing(s)
    elif origin < 0.92:
        falls.fall_from_chair(s, _take_seat(s, "chair" if s.chance(0.8) else "bed", already=0.8))
    else:
        height, side = s.between(0.5, 0.7), s.sign()
        s.pose(0, None, lowering.in_bed(s, height, side))
        s.rest_on("bed")
        upright.idle(s, s.between(0.3, 1.2), "lying")
        falls.fall_from_bed(s, height, side)
    s.focus = s.now - s.between(0.6, 1.4)
    _lie_there(s, _mostly_brief(s, 0.8, 2.2))


def _unknown(s: Script) -> None:
    kind = s.rng.random()
    if kind > 0.92:
        lowering.exercise_on_floor(s, s.between(2.5, 4))
        return
    if kind < 0.25:
        _take_seat(s, "chair", already=0.6)
    else:
        _arrive(s)
    if kind < 0.6:
        upright.gesture(s, s.between(1.5, 3.5))
    elif kind < 0.72:
        upright.kick(s)
        upright.idle(s, s.between(0.3, 1))
    else:
        lowering.crawl(s, s.between(1, 3))


_STORIES: dict[str, Callable[[Script], None]] = {
    "still": _still,
    "lying": _lying,
    "walk": _walk,
    "run": _run,
    "jump": _jump,
    "wave": _wave,
    "bend": _bend,
    "sit-down": _sit_down,
    "stand-up": _stand_up,
    "fall": _fall,
    "unknown": _unknown,
}
ACTIONS = tuple(_STORIES)


def scripted_motion(action: str, rng: np.random.Generator) -> Motion:
    """A random performance of `action`, with whatever leads up to it and follows."""
    if action not in _STORIES:
        raise HarecValueError(f"action must be one of {', '.join(ACTIONS)}; received {action!r}")
    script = Script(rng)
    _STORIES[action](script)
    return script.motion()
