"""Scripted falls. The label lasts from the loss of balance to the landing."""

import math

from harec_export.render import lowering, postures
from harec_export.render.postures import Posture
from harec_export.render.script import Script


def _flailing(s: Script) -> Posture:
    ranges = {"arm": (0, 110), "wing": (5, 60), "elbow": (10, 80)}
    return {side + name: s.between(*limits) for side in ("l_", "r_") for name, limits in ranges.items()}


def _land(s: Script, seconds: float, posture: Posture, turn: float = 0.0) -> None:
    """Hits the floor with the legs swinging up, and settles."""
    legs = {side + "knee": posture[side + "knee"] + s.between(0, 45) for side in ("l_", "r_")}
    if posture["pitch"] < 0:
        legs |= {side + "hip": posture[side + "hip"] + s.between(10, 65) for side in ("l_", "r_")}
    if s.chance(0.25):  # caught on the arms
        raised = {"hunch": -0.35 * posture["pitch"], "lean": -0.45 * posture["roll"]}
        posture = posture | raised | {"arm": 0.5 * posture["pitch"], "wing": 25, "elbow": 60}
    tipped = {"pitch": posture["pitch"] * 0.95, "roll": posture["roll"] * 0.95, "spin": posture["spin"] * 0.7}
    s.pose(seconds, "fall", posture | legs | tipped | {"grip": 0.5}, turn)
    if s.complicate(0.25):  # lands curled up, and stretches out only afterwards
        s.hold(s.between(0.1, 0.4), "lying")
    s.pose(s.between(0.3, 1.0), "lying", posture | {"grip": 0})


def _land_towards(s: Script, seconds: float, direction: float, height: float = 0.0) -> None:
    """Lands at `height` with the head in `direction`: radians to the right of straight ahead."""
    quarter = round(direction / (math.pi / 2))
    if quarter % 2 == 0:
        posture = postures.lying_anyhow(s, 90 if quarter % 4 == 0 else -90)
    else:
        posture = postures.lying(s, 0, roll=90 if quarter % 4 == 1 else -90, spin=s.between(-90, 90))
    _land(s, seconds, posture | {"seat": height}, 90 * quarter - math.degrees(direction) + s.between(-12, 12))


def topple(s: Script, height: float = 0.0) -> None:
    """Tips over in any direction, on legs that are stiff or give way, onto something at `height`."""
    direction, give, pace = s.between(-math.pi, math.pi), s.between(0.1, 1), s.between(0.8, 1.45)
    for seconds, tilt, buckle in ((s.between(0.3, 0.6), 13, 22), (0.3, 42, 60)):
        legs = {"hip": buckle * give, "knee": 1.5 * buckle * give, "hunch": s.between(0, 25)}
        legs[s.sides()[0] + "hip"] = buckle * give + s.between(0, 30)
        tipped = {"pitch": tilt * math.cos(direction), "roll": tilt * math.sin(direction)}
        s.pose(seconds * pace, "fall", legs | tipped | (_flailing(s) if tilt > 20 else {}))
    _land_towards(s, (0.3 - 0.1 * height) * pace, direction, height)


def pitch_forward(s: Script) -> None:
    """Trips or sags onto the knees and hands, and goes on to the floor."""
    pace, momentum = s.between(0.75, 1.45), s.between(0, 1.1)
    stumble = postures.folded(s.between(15, 45), s.between(20, 45), s.between(25, 45), reach=s.between(0, 50))
    s.pose(0.45 * pace, "fall", stumble | {s.sides()[0] + "hip": s.between(0, 70), "ahead": momentum})
    knees = postures.folded(s.between(35, 70), s.between(-10, 40), 85, reach=s.between(10, 50))
    s.pose(0.32 * pace, "fall", knees | {"ankle": -40, "ahead": momentum, "spin": s.between(-20, 20)})
    _land_towards(s, s.between(0.3, 0.55) * pace, s.between(-1.0, 1.0))


def tumble(s: Script) -> None:
    """Doubles over, gets the hands down, and sprawls or rolls over a shoulder."""
    pace, momentum, direction = s.between(0.8, 1.3), s.between(0.1, 1.0), s.between(-1.7, 1.7)
    stoop = postures.folded(s.between(35, 70), s.between(15, 55), s.between(5, 30), s.between(15, 40))
    s.pose(0.55 * pace, "fall", stoop | {s.sides()[0] + "hip": s.between(30, 100), "ahead": momentum})
    hands = postures.folded(s.between(70, 100), s.between(10, 70), s.between(45, 85), s.between(5, 30))
    hands |= {"spin": s.between(-35, 35), "roll": 20 * math.sin(direction), "elbow": s.between(10, 70)}
    s.pose(0.35 * pace, "fall", hands | {"ahead": momentum, "grip": 0.5})
    _land_towards(s, s.between(0.35, 0.65) * pace, direction)


def collapse(s: Script) -> None:
    """The legs fold or slip away: lands on the seat, then goes over backwards or sideways."""
    pace = s.between(0.75, 1.45)
    sagging = postures.folded(s.between(-10, 30), s.between(35, 55), s.between(5, 30))
    s.pose(0.42 * pace, "fall", sagging | _flailing(s))
    seat = postures.folded(s.between(-35, 5), s.between(105, 125), s.between(-55, 0), s.between(15, 40))
    direction = math.pi + s.between(-1.5, 1.5)
    s.pose(0.3 * pace, "fall", seat | _flailing(s) | {"roll": 25 * math.sin(direction)})
    if s.complicate(0.2):  # and stays propped there
        propped = postures.folded(
            s.between(-72, -45), s.between(95, 135), s.between(-85, -30), s.between(10, 35)
        )
        arms = {
            "arm": s.between(-60, -30),
            "wing": 25,
            "elbow": s.between(10, 80),
            "roll": 25 * math.sin(direction),
        }
        s.pose(0.3 * pace, "fall", propped | arms)
        return s.hold(0.3, "lying")
    _land_towards(s, s.between(0.3, 0.55) * pace, direction)


def sink(s: Script) -> None:
    """Goes weak and breaks the fall: by way of the seat, the knees or one hip, with no pause."""
    s.slowness = s.between(1, 1.35)
    kind, side, travel = s.rng.random(), s.sign(), {"ahead": s.between(-0.3, 0.5), "grip": 0.5}
    low = postures.squatting(s) if s.chance(0.6) else postures.stooping(s)
    s.pose(s.between(0.55, 1.0), "fall", low | travel, s.between(-30, 30))
    if kind < 0.42:
        seat = postures.folded(s.between(-35, 0), s.between(110, 135), s.between(-40, 15), s.between(20, 45))
        s.pose(s.between(0.3, 0.55), "fall", seat | {"arm": s.between(-45, 60), "wing": 25})
        direction = math.pi + s.between(-0.9, 0.9)
    elif kind < 0.75:
        s.pose(
            s.between(0.3, 0.6), "fall", postures.on_all_fours(s) | {"ahead": s.between(0, 0.7), "grip": 0}
        )
        direction = s.between(-0.9, 0.9)
    else:
        hip = postures.folded(s.between(5, 45), s.between(60, 100), s.between(30, 70), s.between(10, 35))
        s.pose(s.between(0.35, 0.6), "fall", hip | {"roll": side * s.between(30, 55), "wing": 40, "arm": 30})
        direction = side * s.between(1.0, 2.0)
    _land_towards(s, s.between(0.5, 0.95), direction)


def slide_down_wall(s: Script) -> None:
    """A frail person's knees give way against a wall. They sink to the floor and keel over."""
    s.rest_on("wall")
    pace, lean = s.between(0.7, 1.5), s.sign() * s.between(5, 30)
    limp = {"nod": s.between(15, 45), "arm": s.between(-15, 20), "wing": s.between(10, 45), "grip": 0}
    s.pose(0.6 * pace, None, postures.folded(-3, 30, 5) | limp)
    s.pose(0.7 * pace, "fall", postures.folded(-5, 80, 5) | limp | {"lean": lean / 2})
    slumped = postures.folded(-18, s.between(95, 120), s.between(-80, -30), s.between(25, 50)) | limp
    s.pose(0.5 * pace, "fall", slumped | {"lean": lean, "splay": s.between(5, 25)})
    _land_towards(s, s.between(0.5, 0.9) * pace, math.copysign(math.pi / 2, lean))


def fall_from_standing(s: Script) -> None:
    if s.chance(0.2):  # dizzy first
        for _ in range(s.rng.integers(1, 3)):
            sway = {"roll": s.between(-8, 8), "aside": s.between(-0.4, 0.4), "ahead": s.between(-0.3, 0.3)}
            s.pose(s.between(0.4, 0.8), None, postures.standing(s) | sway | {"hunch": s.between(5, 35)})
    if s.complicate(0.06):
        return slide_down_wall(s)
    if s.complicate(0.3):
        return sink(s)
    if s.complicate(0.12):
        s.slowness = 1.0
        return lowering.drop_and_lie(s, on_bed=False)
    kind = s.rng.random()
    if kind < 0.08:
        topple(s, s.between(0.2, 0.36))
        s.rest_on("mattress")
    elif kind < 0.36:
        topple(s)
    elif kind < 0.58:
        pitch_forward(s)
    elif kind < 0.79:
        tumble(s)
    else:
        collapse(s)


def _keel_over(s: Script, height: float, direction: float, pace: float) -> None:
    """Goes off a seat sideways or backwards, still folded."""
    for label, tilt, seat in ((None, 18, height), ("fall", 50, 0.75 * height)):
        tipped = {"pitch": tilt * math.cos(direction), "roll": tilt * math.sin(direction), "seat": seat}
        away = {
            "ahead": tilt / 55 * math.cos(direction),
            "aside": -tilt / 55 * math.sin(direction),
            "grip": 0,
        }
        s.pose(0.45 * pace, label, {"hip": 80, "knee": 85, "hunch": 25} | _flailing(s) | tipped | away)
    _land_towards(s, s.between(0.3, 0.5) * pace, direction)


def fall_from_chair(s: Script, height: float) -> None:
    """Slumps off the seat, or starts to rise and goes down."""
    pace, direction = s.between(0.75, 1.35), s.between(-1.7, 1.7)
    if s.complicate(0.12):
        return sink(s)
    if s.complicate(0.33):
        return _keel_over(s, height, s.sign() * s.between(1.0, 2.4), pace)
    ahead, aside = max(math.cos(direction), 0.2), math.sin(direction)
    slump = postures.folded(35 * ahead, 82, 20, s.between(15, 40)) | {"roll": 18 * aside, "seat": height}
    s.pose(s.between(0.4, 1.1), None, slump | {"arm": s.between(20, 70)})
    sliding = {"ahead": 0.5 * ahead, "aside": -0.7 * aside}
    if s.chance(0.45):
        risen = postures.folded(s.between(25, 60), s.between(30, 65), 25) | {"roll": 15 * aside}
        s.pose(s.between(0.3, 0.7) * pace, None, risen | sliding)
    knees = postures.folded(65 * ahead, s.between(25, 60), s.between(55, 85), reach=s.between(0, 40))
    s.pose(0.5 * pace, "fall", knees | sliding | {"roll": 45 * aside, "ankle": -20})
    _land_towards(s, s.between(0.3, 0.55) * pace, direction)


def fall_from_bed(s: Script, height: float, side: int) -> None:
    """Rolls over the edge."""
    rolling = postures.lying(s, 0, roll=90 * side, spin=-20 * side)
    s.pose(s.between(0.7, 1.3), "lying", rolling | {"seat": height, "ahead": 0.5, "grip": 0})
    s.adjust(0.2, "fall", {"seat": height * 0.85, "ahead": 1.0, "roll": side * s.between(80, 105)})
    _land(s, s.between(0.3, 0.5), postures.lying(s, 0, roll=90 * side, spin=-side * s.between(60, 150)))
