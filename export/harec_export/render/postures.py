"""Random variants of the postures that movements pass through."""

import math

from harec_export.render.script import Script

Posture = dict[str, float]


def idle_arms(s: Script) -> Posture:
    """Mostly hanging; else folded, on the hips, behind the back or holding something."""
    if s.chance(0.7):
        return {"arm": s.between(-6, 8), "wing": s.between(3, 12), "elbow": s.between(4, 28)}
    lead, _ = s.sides()
    choices: list[Posture] = [
        {"arm": 20, "swivel": -70, "elbow": 100},
        {"arm": -20, "wing": 35, "swivel": -65, "elbow": 85},
        {"arm": -25, "swivel": -80, "elbow": 45},
        {"arm": 10, "swivel": -30, "elbow": s.between(40, 95)},
        {lead + "arm": 20, lead + "swivel": -20, lead + "elbow": s.between(70, 140)},
    ]
    return choices[s.rng.integers(len(choices))]


def standing(s: Script) -> Posture:
    trunk = {"splay": s.between(0, 8), "hunch": s.between(-4, 12), "nod": s.between(-5, 20)}
    return trunk | {"l_hip": s.between(-4, 8), "r_hip": s.between(-4, 8)} | idle_arms(s)


def folded(pitch: float, thigh: float, shin: float, hunch: float = 20, reach: float = 15) -> Posture:
    """Feet flat, with the pelvis, thighs, shins and arms at these angles from the vertical."""
    legs = {"hip": pitch + thigh, "knee": thigh + shin, "ankle": shin}
    return legs | {"pitch": pitch, "hunch": hunch, "arm": pitch + hunch + reach, "nod": -0.2 * pitch}


def stooping(s: Script) -> Posture:
    """Reaching the floor, anywhere between straight legs and a deep squat."""
    squat = s.rng.beta(0.9, 1.1)
    pitch = s.between(65, 95) - squat * s.between(25, 50)
    posture = folded(pitch, 10 + 85 * squat, -6 + 42 * squat, s.between(20, 50), s.between(-5, 30))
    lead, other = s.sides()
    posture |= {"splay": s.between(2, 12 + 14 * squat), "twist": s.between(-20, 20)}
    posture["lean"] = s.between(-15, 15)
    if s.chance(0.6):
        posture |= {other + "arm": s.between(-20, 50), other + "elbow": s.between(20, 90)}
    if s.chance(0.5):
        posture[lead + "hip"] = posture["hip"] + s.between(5, 25)
        posture[other + "hip"] = posture["hip"] - s.between(5, 25)
    return posture


def squatting(s: Script) -> Posture:
    posture = folded(s.between(15, 50), s.between(85, 108), s.between(32, 48), s.between(15, 45))
    return posture | {"splay": s.between(5, 25), "elbow": s.between(10, 70), "arm": s.between(40, 95)}


def kneeling(s: Script) -> Posture:
    pitch, thigh = s.between(0, 35), s.between(0, 55)
    return folded(pitch, thigh, 90, s.between(5, 30)) | {"ankle": -55, "splay": s.between(3, 12)}


def on_all_fours(s: Script) -> Posture:
    posture = folded(s.between(62, 85), s.between(-10, 35), 90, s.between(5, 25), s.between(5, 30))
    return posture | {"ankle": -55, "wing": s.between(5, 25), "elbow": s.between(5, 45)}


def on_chair(s: Script, height: float) -> Posture:
    posture = folded(s.between(-22, 12), s.between(78, 92), s.between(-25, 15), s.between(8, 35))
    arms = {"arm": s.between(5, 40), "elbow": s.between(35, 85), "swivel": s.between(-40, 0)}
    return posture | arms | {"seat": height, "splay": s.between(2, 18)}


def on_floor(s: Script) -> Posture:
    """Sitting cross-legged, with the knees drawn up, or with the legs out."""
    pitch = s.between(-20, 10)
    trunk = {"pitch": pitch, "hunch": s.between(20, 50), "arm": s.between(25, 60), "elbow": s.between(20, 70)}
    if s.chance(0.55):
        legs = {"hip": pitch + s.between(108, 125), "splay": s.between(32, 48), "turnout": s.between(55, 68)}
        return trunk | legs | {"knee": s.between(125, 140), "swivel": -30}
    raised = s.between(0, 55)
    if s.chance(0.4):
        trunk |= {"arm": -25, "wing": 20, "elbow": 10}
    return trunk | {"hip": pitch + 90 + raised, "knee": 2 * raised, "splay": s.between(3, 22), "ankle": -25}


def lying(s: Script, pitch: float, roll: float = 0.0, spin: float = 0.0) -> Posture:
    """Flat, having tipped by `pitch` or `roll` (one is ±90) and then turned by `spin` about the spine."""
    posture = {"pitch": pitch, "roll": roll, "spin": spin, "ankle": -40, "splay": 0.0}
    face_up = roll / 90 * math.sin(math.radians(spin)) - pitch / 90 * math.cos(math.radians(spin))
    on_side = abs(face_up) < 0.7
    for side in ("l_", "r_"):
        if on_side:
            hip, knee, arm, wing = s.between(10, 80), s.between(15, 110), s.between(20, 130), 0.0
        else:
            hip = s.between(10, 55) if face_up > 0 and s.chance(0.4) else s.between(-2, 4)
            knee, arm, wing = 2 * max(hip, 0) + s.between(0, 12), s.between(0, 15), s.between(5, 165)
            posture[side + "splay"] = s.between(0, 16) * face_up**12
        posture |= {side + "hip": hip, side + "knee": knee, side + "arm": arm, side + "wing": wing}
        posture[side + "elbow"] = s.between(5, 100)
    if face_up < -0.7 and s.chance(0.45):  # on the forearms, or with the hands by the shoulders
        posture |= {
            "l_arm": 25,
            "r_arm": 25,
            "l_elbow": 125,
            "r_elbow": 125,
            "l_swivel": -25,
            "r_swivel": -25,
        }
        posture |= {side + "wing": s.between(20, 110) for side in ("l_", "r_")}
    return posture | {"hunch": s.between(0, 45) if on_side else s.between(-15, 10), "nod": s.between(-25, 30)}


def lying_anyhow(s: Script, pitch: float) -> Posture:
    """Flat after tipping forwards (90) or backwards (-90), and half the time on one side."""
    return lying(s, pitch, spin=s.sign() * s.between(60, 95) if s.chance(0.5) else s.between(-12, 12))
