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
    s.pose(0.7 * pace, None, half, s.between(-15, 15))  # so far, just like a crouch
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
    pace = s.between(0.8, 1.5)
    if s.chance(0.45):
        sit_on_floor(s)
        s.hold(s.between(0.05, 0.5), "sit-down")
        s.pose(1.3 * pace, "lying", postures.lying_anyhow(s, -90))
        return
    s.pose(1.1 * pace, "bend", postures.squatting(s) if s.chance(0.6) else postures.stooping(s))
    if s.chance(0.5):
        s.pose(0.6 * pace, "bend", postures.kneeling(s))
    s.pose(0.7 * pace, "bend", postures.on_all_fours(s))
    s.hold(s.between(0.1, 0.8), "bend")
    s.pose(1.3 * pace, "lying", postures.lying_anyhow(s, 90))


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
    return postures.lying(s, 0, roll=90 * side, spin=side * s.between(0, 100)) | {"seat": height}


def lie_on_bed(s: Script, height: float) -> None:
    """From sitting on its edge."""
    side, pace = s.sign(), s.between(0.7, 1.5)
    halfway = {
        "roll": 45 * side,
        "hip": 75,
        "knee": 80,
        "seat": height,
        "wing": 30,
        "elbow": 60,
        "ahead": -0.2,
    }
    s.pose(0.8 * pace, "lying", halfway)
    s.pose(0.8 * pace, "lying", in_bed(s, height, side))
