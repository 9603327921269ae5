"""Short sequences of scripted movements, each built round one labelled action."""

from collections.abc import Callable
from functools import partial

import numpy as np

from harec_edge.errors import HarecValueError
from harec_export.render import chores, falls, gestures, lowering, postures, upright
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
    if s.complicate(0.1):
        s.rest_on("obstacle")
    if s.complicate(0.12):
        (chores.busy_hands if s.chance(0.6) else chores.potter)(s, s.between(0.5, 2))
        s.focus = s.now


def _pass_time(s: Script, seconds: float, label: str = "still") -> None:
    """Stays in the present posture, now and then for long enough to try a network's memory."""
    if s.complicate(0.3):
        chores.busy_hands(s, seconds, label)
    else:
        upright.idle(s, seconds, label)
    if s.complicate(0.025):
        s.hold(s.between(6, 16), label)


def _mostly_brief(s: Script, shortest: float, longest: float) -> float:
    """A duration, now and then long enough to fill a model's whole window."""
    return s.between(shortest, longest) if s.chance(0.85) else s.between(4.5, 6.5)


def _carry_on(s: Script) -> None:
    if s.chance(0.25):
        upright.walk(s, s.between(0.8, 2.0))
    else:
        upright.idle(s, s.between(0.3, 1.5))


def _take_seat(s: Script, furniture: str, *, already: float, pause_s: float = 1.2) -> float:
    """Sits down, or with the chance `already` starts seated. Returns the pelvis's height."""
    height = s.between(0.47, 0.62)
    if s.chance(already):
        s.pose(0, None, postures.on_chair(s, height))
    else:
        _arrive(s)
        lowering.sit_on_seat(s, height)
    s.rest_on(furniture)
    upright.idle(s, s.between(0.02, pause_s))
    if s.complicate(0.15):
        chores.shift_in_seat(s, height)
    s.focus = s.now
    return height


def _lie_there(s: Script, seconds: float) -> None:
    for _ in range(2):
        if s.chance(0.3):
            upright.idle(s, seconds / 4, "lying")
            limbs = {side + name: s.between(-5, 35) for side in s.sides() for name in ("hip", "knee", "arm")}
            s.nudge(s.between(0.5, 1.4), "lying", limbs | {"spin": s.between(-70, 70)})
            seconds /= 2
    _pass_time(s, seconds, "lying")


def _get_up(s: Script) -> None:
    """From lying on the floor."""
    s.pose(s.between(0.9, 1.6), "stand-up", postures.on_floor(s))
    if s.complicate(0.3):
        upright.idle(s, s.between(0.5, 1.5))
    lowering.rise_from_floor(s)


def _still(s: Script) -> None:
    if s.complicate(0.88):
        return _daily_life(s)
    if s.chance(0.5):
        _arrive(s)
    else:
        _take_seat(s, "chair", already=0.4)
    upright.idle(s, s.between(3, 6))


def _daily_life(s: Script) -> None:
    """Busy hands on the feet, in a seat or on the floor."""
    kind = s.rng.random()
    if kind < 0.26:  # at it from the first frame
        s.pose(0, None, postures.standing(s))
        chores.busy_hands(s, s.between(0.3, 1.5))
    elif kind < 0.55:
        _arrive(s)
        if s.chance(0.15):
            s.rest_on("table")
        elif s.chance(0.3):
            chores.potter(s, s.between(1, 3))
    elif kind < 0.88:
        height = _take_seat(s, "chair" if s.chance(0.7) else "bed", already=0.75)
        if s.chance(0.35):
            s.rest_on("table")
        if s.chance(0.4):
            chores.busy_hands(s, s.between(0.5, 2))
            chores.shift_in_seat(s, height)
    else:
        s.pose(0, None, postures.on_floor(s))
    chores.busy_hands(s, s.between(2, 5))
    upright.idle(s, s.between(0.2, 1))


def _lying(s: Script) -> None:
    if s.complicate(0.32):
        _arrive(s, stop=s.chance(0.5))
        lowering.drop_and_lie(s, on_bed=True)
        s.focus = s.now - 1
    elif s.complicate(0.22):  # from the start, in bed or on the floor
        in_bed = s.chance(0.7)
        s.pose(
            0,
            None,
            lowering.in_bed(s, s.between(0.5, 0.7), s.sign()) if in_bed else postures.lying_anyhow(s, -90),
        )
        if in_bed:
            s.rest_on("bed")
            s.covered = s.chance(0.6)
        chores.busy_hands(s, s.between(0.5, 2), "lying")
    elif s.chance(0.5):
        lowering.lie_on_bed(s, _take_seat(s, "bed", already=0.15, pause_s=0.5))
    else:
        _arrive(s)
        lowering.lie_on_floor(s)
        s.focus = s.now - 1
    _lie_there(s, _mostly_brief(s, 1.4, 3.0))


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
    elif s.chance(0.22):
        s.pose(0, None, postures.standing(s))
    else:
        _arrive(s)
    upright.wave(s, _mostly_brief(s, 1.0, 2.8))
    upright.idle(s, s.between(0.2, 1.2))


def _bend(s: Script) -> None:
    if s.chance(0.1):
        lowering.reach_from_seat(s, _take_seat(s, "chair", already=0.8))
        upright.idle(s, s.between(0.3, 1))
    elif s.complicate(0.15):
        _arrive(s)
        lowering.kneel_down(s)
        _pass_time(s, s.between(0.5, 2.5), "bend")
    else:
        _arrive(s, stop=s.chance(0.5))
        upright.bend(s)
        _carry_on(s)


def _sit_down(s: Script) -> None:
    if s.chance(0.6):
        _take_seat(s, "chair" if s.chance(0.9) else "bed", already=0)
        if s.complicate(0.25):
            s.rest_on("table")
    else:
        _arrive(s)
        lowering.sit_on_floor(s)
    _pass_time(s, _mostly_brief(s, 0.8, 2.5))


def _stand_up(s: Script) -> None:
    if s.chance(0.4):
        lowering.rise_from_seat(s, _take_seat(s, "chair", already=0.7))
    elif s.chance(0.2):
        s.pose(0, None, postures.lying_anyhow(s, -90))
        upright.idle(s, s.between(0.2, 1), "lying")
        _get_up(s)
    else:
        s.pose(0, None, postures.on_floor(s))
        upright.idle(s, s.between(0.05, 0.7))
        s.focus = s.now
        lowering.rise_from_floor(s)
    _carry_on(s)


def _fall(s: Script) -> None:
    origin, slowness = s.rng.random(), s.between(1.1, 1.7) if s.complicate(0.4) else 1.0
    if origin < 0.66:
        _arrive(s, stop=s.chance(0.4))
        fall = partial(falls.fall_from_standing, s)
    elif origin < 0.95:
        fall = partial(
            falls.fall_from_chair, s, _take_seat(s, "chair" if s.chance(0.8) else "bed", already=0.7)
        )
    else:
        height, side = s.between(0.5, 0.7), s.sign()
        s.pose(0, None, lowering.in_bed(s, height, side))
        s.rest_on("bed")
        upright.idle(s, s.between(0.3, 1.2), "lying")
        fall = partial(falls.fall_from_bed, s, height, side)
    s.slowness = slowness
    fall()
    s.slowness = 1.0
    s.focus = s.now - s.between(0.6, 1.4)
    _lie_there(s, _mostly_brief(s, 1.4, 3.0))
    if s.complicate(0.08):
        _get_up(s)


def _unknown(s: Script) -> None:
    kind = s.rng.random()
    if kind > 0.94:
        return lowering.exercise_on_floor(s, s.between(2.5, 4))
    if s.chance(0.3):
        s.pose(0, None, postures.standing(s))
    else:
        _arrive(s)
    if kind < 0.24:
        chores.handle_clothes(s, s.between(1.5, 3.5))
    elif kind < 0.4:
        chores.sweep(s, s.between(2, 4))
    elif kind < 0.68:
        (upright.kick if kind < 0.53 else chores.punch)(s)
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


def scripted_motion(action: str, rng: np.random.Generator, *, plain: bool = False) -> Motion:
    """A random performance of `action`, with whatever leads up to it and follows."""
    if action not in _STORIES:
        raise HarecValueError(f"action must be one of {', '.join(ACTIONS)}; received {action!r}")
    script = Script(rng, plain)
    _STORIES[action](script)
    return script.motion()


def gesture_motion(rng: np.random.Generator) -> Motion:
    """One or two made-up gestures, standing or seated."""
    s, seat = Script(rng), None
    if s.chance(0.15):
        seat = postures.on_chair(s, _take_seat(s, "chair", already=0.9))
    elif s.chance(0.75):
        s.pose(0, None, postures.standing(s))
        upright.idle(s, s.between(0.05, 0.4))
    else:
        _arrive(s)
    for _ in range(1 + s.chance(0.4)):
        gestures.perform(s, seat)
        upright.idle(s, s.between(0.1, 0.6))
    s.focus = s.now * s.between(0.3, 0.7)
    return s.motion()


def bystander(seconds: float, rng: np.random.Generator) -> Motion:
    """Someone who walks past, or stands or sits about, for at least so long."""
    s = Script(rng)
    walking = s.chance(0.55)
    (_walk if walking else _still)(s)
    while s.now < seconds + 0.1:
        (upright.walk if walking else _pass_time)(s, 2)
    return s.motion()
