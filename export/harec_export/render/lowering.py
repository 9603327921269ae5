"""Scripted changes of level made on purpose: sitting, lying down and getting up. Falls' look-alikes."""

from harec_export.render import postures
from harec_export.render.postures import Posture
from harec_export.render.script import Script


def _over_seat(s: Script) -> Posture:
    posture = postures.folded(s.between(18, 45), s.between(55, 72), s.between(12, 25), s.between(10, 30))
    return posture | {"arm": s.between(0, 60), "elbow": s.between(15, 60), "splay": s.between(3, 12)}


def sit_on_seat(s: Script, height: float) -> None:
    """From standing; now and then dropping into it."""
    pace = s.between(0.55, 1.4)
    turn = s.sign() * s.between(20, 90) if s.chance(0.3) else 0.0
    if s.complicate(0.4):  # doubled over, as when drawing the chair in, and only then upright
        pitch = s.between(40, 70)
        stooped = postures.folded(
            pitch, s.between(20, 55), s.between(5, 20), s.between(15, 35), s.between(-70, 10)
        )
        s.pose(0.9 * pace, None, stooped, turn)
        s.pose(0.7 * pace, "sit-down", postures.folded(0.8 * pitch, 85, 15, 25, -40) | {"seat": height})
        return s.pose(0.9 * pace, "sit-down", postures.on_chair(s, height))
    s.pose(0.8 * pace, "sit-down", _over_seat(s), turn)
    s.pose(0.3 * pace, "sit-down", postures.folded(s.between(10, 30), 85, 10) | {"seat": height, "elbow": 40})
    s.pose(0.6 * pace, "sit-down", postures.on_chair(s, height))


def rise_from_seat(s: Script, height: float) -> None:
    pace = s.between(0.7, 1.4)
    s.pose(0.5 * pace, "stand-up", postures.folded(s.between(20, 38), 85, 18) | {"seat": height, "elbow": 50})
    s.pose(0.35 * pace, "stand-up", _over_seat(s))
    s.pose(0.7 * pace, "stand-up", postures.standing(s))


def _propped(s: Script) -> Posture:
    """Between squatting and sitting on the floor, with a hand down."""
    lead, _ = s.sides()
    posture = postures.folded(s.between(5, 35), s.between(108, 120), s.between(10, 35), s.between(25, 50))
    hand = {lead + "arm": s.between(-15, 50), lead + "wing": 25, "lean": -12 if lead == "l_" else 12}
    return posture | hand | {"splay": s.between(10, 35), "turnout": s.between(0, 35)}


def sit_on_floor(s: Script) -> None:
    pace = s.between(0.75, 1.35)
    half = postures.folded(s.between(5, 50), s.between(35, 65), s.between(20, 36), s.between(10, 40))
    half |= {"nod": 20, "arm": s.between(20, 80), "splay": s.between(2, 18), "turnout": s.between(0, 25)}
    s.pose(0.7 * pace, "sit-down", half, s.between(-15, 15))
    if s.chance(0.75):
        low = postures.squatting(s) if s.chance(0.85) else postures.kneeling(s)
        s.pose(0.5 * pace, "sit-down", low, s.between(-15, 15))
        s.pose(s.between(0.25, 0.6) * pace, "sit-down", _propped(s))
    else:
        s.pose(s.between(0.6, 0.9) * pace, "sit-down", _propped(s), s.between(-25, 25))
    s.pose(s.between(0.5, 0.9) * pace, "sit-down", postures.on_floor(s), s.between(-15, 15))


def rise_from_floor(s: Script) -> None:
    pace = s.between(0.7, 1.35)
    s.pose(s.between(0.5, 1.0) * pace, "stand-up", _propped(s), s.between(-20, 20))
    low = postures.squatting(s) if s.chance(0.7) else postures.on_all_fours(s)
    s.pose(0.55 * pace, "stand-up", low, s.between(-25, 25))
    half = postures.folded(s.between(25, 70), s.between(35, 60), s.between(12, 30), s.between(15, 40))
    s.pose(0.5 * pace, "stand-up", half | {"splay": s.between(3, 16)}, s.between(-15, 15))
    s.pose(0.65 * pace, "stand-up", postures.standing(s))


def lie_on_floor(s: Script) -> None:
    """From standing, by way of sitting or of the hands and knees."""
    pace = s.between(0.9, 1.5)
    if s.chance(0.45):
        sit_on_floor(s)
        s.hold(s.between(0.7, 1.6), "sit-down")
        s.pose(1.3 * pace, "lying", postures.lying_anyhow(s, -90))
        return
    s.pose(
        s.between(0.8, 1.1) * pace, "bend", postures.squatting(s) if s.chance(0.6) else postures.stooping(s)
    )
    if s.chance(0.5):
        s.pose(0.6 * pace, "bend", postures.kneeling(s))
    s.pose(0.7 * pace, "bend", postures.on_all_fours(s))
    s.hold(s.between(0.6, 1.5), "bend")
    s.pose(1.1 * pace, "lying", postures.lying_anyhow(s, 90))


def kneel_down(s: Script) -> None:
    """Goes down on one knee and then both, or into a squat, and stays there."""
    lead, _ = s.sides()
    lunge = postures.kneeling(s) | {lead + "hip": s.between(85, 115), lead + "knee": 90, lead + "ankle": 0}
    s.pose(s.between(0.8, 1.6), "bend", lunge if s.chance(0.6) else postures.squatting(s), s.between(-20, 20))
    if s.chance(0.7):
        s.pose(s.between(0.5, 1.1), "bend", postures.kneeling(s))


def crawl(s: Script, seconds: float) -> None:
    """Gets down to look under something, and moves about there."""
    s.pose(s.between(0.9, 1.5), "bend", postures.squatting(s))
    s.pose(s.between(0.6, 1.1), "bend", postures.on_all_fours(s))
    end = s.now + seconds
    while s.now < end:
        posture = postures.on_all_fours(s) | {"ahead": s.between(-0.1, 0.4), "grip": 0}
        posture |= {s.sides()[0] + "arm": s.between(80, 160), "hunch": s.between(5, 45)}
        s.pose(s.between(0.5, 1.0), "unknown", posture, s.between(-20, 20))


def exercise_on_floor(s: Script, seconds: float) -> None:
    """Push-ups or sit-ups, begun on the floor."""
    if s.chance(0.5):
        down = {"pitch": 86, "arm": 10, "wing": 40, "elbow": 110, "ankle": 10}
        up = down | {"pitch": 70, "arm": 70, "wing": 10, "elbow": 5}
    else:
        down = {"pitch": -88, "hip": 45, "knee": 90, "arm": 40, "elbow": 130}
        up = down | {"pitch": -30, "hip": 103, "hunch": 35}
    half_s, end = s.between(0.5, 1.1), s.now + seconds
    while s.now < end:
        s.pose(half_s, "unknown", up)
        s.pose(half_s, "unknown", down)


def reach_from_seat(s: Script, height: float) -> None:
    """Leans down to the floor, as a slump begins, and sits up again."""
    low = postures.folded(s.between(30, 60), 85, s.between(-5, 15), s.between(25, 50))
    s.pose(s.between(0.7, 1.4), "bend", low | {"seat": height, "lean": s.between(-30, 30), "splay": 15})
    s.hold(s.between(0.1, 1.5), "bend")
    s.pose(s.between(0.7, 1.3), "bend", postures.on_chair(s, height))


def in_bed(s: Script, height: float, side: int) -> Posture:
    """Lying along a bed whose edge one would sit on, with the head to that `side`."""
    spin = side * s.between(0, 100) if s.chance(0.6) else s.between(-20, 20)
    return postures.lying(s, 0, roll=90 * side, spin=spin) | {"seat": height}


def drop_and_lie(s: Script, *, on_bed: bool) -> None:
    """From standing to lying in one movement. With no bed it is a fall, which only the room can show."""
    height, pace = s.between(0.45, 0.68) if on_bed else 0.0, s.between(0.7, 1.25)
    sitting, lying = ("sit-down", "lying") if on_bed else ("fall", "fall")
    s.pose(0.7 * pace, sitting, _over_seat(s), s.between(-70, 70))
    seated = postures.folded(s.between(-5, 30), 85 if on_bed else s.between(110, 135), s.between(-20, 10))
    s.pose((0.35 if on_bed else 0.5) * pace, sitting, seated | {"seat": height, "elbow": 40})
    if on_bed:
        s.rest_on("bed")
    s.slowness = s.between(0.65, 1) if on_bed else s.between(0.5, 0.85)
    lie_on_bed(s, height, lying)
    s.slowness = 1.0
    s.hold(0.1, "lying")


def lie_on_bed(s: Script, height: float, label: str = "lying") -> None:
    """From sitting on its edge."""
    side, pace = s.sign(), s.between(0.55, 1.5)
    inwards = -0.45 / (pace * s.slowness)
    if s.complicate(0.5):  # swings the legs up and leans back, or flops back across it
        turn = side * s.between(60, 90) if s.chance(0.8) else 0.0
        tucked = postures.folded(s.between(-50, -20), s.between(100, 140), s.between(-50, 10), 25)
        arms = {"arm": s.between(-50, 30), "wing": 25, "elbow": s.between(20, 80)}
        s.pose(0.7 * pace, label, tucked | arms | {"seat": height, "ahead": inwards, "grip": 0}, 0.7 * turn)
        return s.pose(
            0.8 * pace, label, postures.lying_anyhow(s, -90) | {"seat": height, "grip": 0}, 0.3 * turn
        )
    halfway = {
        "roll": 45 * side,
        "hip": 75,
        "knee": 80,
        "seat": height,
        "wing": 30,
        "elbow": 60,
        "ahead": inwards,
        "grip": 0,
    }
    s.pose(0.8 * pace, label, halfway)
    s.pose(0.8 * pace, label, in_bed(s, height, side) | {"grip": 0})
