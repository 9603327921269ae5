"""Scripted movements that begin and end on the feet: gaits, jumps, waves, bends and kicks."""

from harec_export.render import postures
from harec_export.render.script import Script


def idle(s: Script, seconds: float, label: str = "still") -> None:
    """Holds the present posture, sometimes shifting a little."""
    end = s.now + seconds
    restless = s.between(0, 1) ** 2 * 9
    while s.now < end:
        names = ("twist", "nod", "lean", "l_elbow", "r_elbow", "l_arm", "r_arm")
        shifts = {name: s.between(-restless, restless) for name in names if s.chance(0.5)}
        s.nudge(min(s.between(0.5, 1.2), end - s.now + 0.05), label, shifts)


def walk(s: Script, seconds: float) -> None:
    stride = s.between(0.45, 1.15)
    step_s = s.between(0.48, 0.66) + 0.25 * max(0, 0.8 - stride)
    swing, stoop = s.between(4, 26) * stride, s.between(0, 1) ** 3 * 25
    curve = s.sign() * s.between(30, 85) if s.chance(0.3) else s.between(-8, 8)
    speed = 0.68 * stride / step_s * (1 - abs(curve) / 300)
    body = {"ahead": speed, "grip": 0, "pitch": 2, "hunch": stoop, "nod": s.between(0, 25), "splay": 0}
    arms = postures.idle_arms(s)
    lead, other = s.sides()
    end = s.now + seconds
    while s.now < end:
        strike = {lead + "hip": 28 * stride, lead + "knee": 6, lead + "ankle": 0}
        strike |= {other + "hip": -15 * stride, other + "knee": 16, other + "ankle": 5}
        strike |= {lead + "arm": arms.get("arm", 0) - swing, other + "arm": arms.get("arm", 0) + swing}
        s.pose(step_s * 0.45, "walk", body | arms | strike, curve * step_s * 0.45)
        passing = {lead + "hip": 7, lead + "knee": 12, other + "hip": 20 * stride, other + "ankle": -5}
        passing[other + "knee"] = 25 + 35 * stride
        s.pose(step_s * 0.55, "walk", body | arms | passing, curve * step_s * 0.55)
        lead, other = other, lead


def run(s: Script, seconds: float) -> None:
    effort, step_s, curve = s.between(0.65, 1.2), s.between(0.31, 0.42), s.between(-15, 15)
    body = {"ahead": 2.9 * effort * s.between(0.85, 1.15), "grip": 0, "pitch": s.between(3, 12), "splay": 0}
    body |= {"elbow": s.between(65, 105), "swivel": -15, "wing": 12}
    lead, other = s.sides()
    end = s.now + seconds
    while s.now < end:
        flight = {lead + "hip": 42 * effort, lead + "knee": 32, other + "hip": -14 * effort, "ankle": -15}
        flight |= {other + "knee": 45 * effort, lead + "arm": -40 * effort, other + "arm": 22 * effort}
        s.pose(step_s / 2, "run", body | flight | {"lift": 0.07 * effort}, curve * step_s)
        stance = {lead + "hip": 24, lead + "knee": 38, lead + "ankle": 18, "arm": -10}
        s.pose(step_s / 2, "run", body | stance | {other + "hip": 22, other + "knee": 95 * effort})
        lead, other = other, lead


def jump(s: Script, seconds: float) -> None:
    """Bounces on the spot or along, with the arms low or thrown up."""
    speed = s.between(0.5, 3.1) if s.chance(0.6) else 0.0
    height, dip = 0.03 + (0.15 if speed else 0.27) * s.rng.random() ** 1.3, s.between(0.35, 1.2)
    air_s, ground_s = (height / 4.9) ** 0.5 + 0.04, s.between(0.06, 0.12) + 0.07 * dip
    travel = {"ahead": speed, "grip": 0.0}
    low = postures.folded(s.between(0, 22) * dip, 32 * dip, 26 * dip, s.between(0, 15)) | travel
    low |= {"arm": s.between(-25, 15), "elbow": s.between(5, 70), "ahead": speed * s.between(0.5, 0.9)}
    arm = s.between(60, 160) if s.chance(0.15) else s.between(-10, 30)
    rising = travel | {"ankle": -30, "arm": arm / 2, "elbow": low["elbow"], "pitch": s.between(1, 9) * speed}
    tuck = s.between(0, 20) + s.between(0, 12) * speed
    top = rising | {"lift": height, "arm": arm, "hip": tuck, "knee": 1.4 * tuck}
    top["ahead"] *= 1.2
    end = s.now + seconds
    s.pose(0.3, "jump", low)
    while s.now < end:
        s.pose(ground_s, "jump", rising)
        s.pose(air_s * 0.8, "jump", top)
        s.pose(air_s * 0.8, "jump", rising | {"hip": tuck, "knee": tuck, "ankle": -10})
        s.pose(ground_s, "jump", low)
    s.pose(0.35, "jump", postures.standing(s))


def jumping_jacks(s: Script, seconds: float) -> None:
    beat, reach, splay = s.between(0.22, 0.33), s.between(125, 178), s.between(12, 24)
    arms = {"swivel": 80, "elbow": s.between(5, 35), "grip": 0}
    landed = postures.folded(4, s.between(10, 24), s.between(10, 22), 0) | arms | {"arm": 8}
    airborne = arms | {"lift": s.between(0.04, 0.15), "ankle": -25, "wing": reach / 2, "splay": splay * 0.6}
    end = s.now + seconds
    while s.now < end:
        for wing, legs in ((10.0, 1.0), (reach, splay)):
            s.pose(beat, "jump", landed | {"wing": wing, "splay": legs})
            s.pose(beat, "jump", airborne)
    s.pose(0.3, "jump", postures.standing(s))


def wave(s: Script, seconds: float) -> None:
    """Waves one hand or both from the present posture, then lowers them."""
    style = s.rng.random()
    if style < 0.27:  # the whole arm, overhead
        half_s, both = s.between(0.3, 0.75), s.chance(0.5)
        inner = {"arm": s.between(0, 25), "wing": s.between(140, 175), "swivel": 85}
        outer = inner | {"wing": s.between(65, 125), "elbow": s.between(0, 25)}
        inner["elbow"] = s.between(10, 60)
    elif style < 0.5:  # the forearm, beside the head
        half_s, both = s.between(0.17, 0.4), s.chance(0.12)
        wing, sweep = s.between(30, 105), s.between(12, 35)
        inner = {"arm": s.between(5, 40), "wing": wing + 4, "swivel": s.between(55, 90)}
        outer = inner | {"wing": wing - 4, "elbow": 165 - wing - sweep}
        inner["elbow"] = min(165 - wing + sweep, 145)
    elif style < 0.72 and not s.plain:  # mostly the hand, anywhere from the chest to above the head
        half_s, both = s.between(0.13, 0.3), s.chance(0.03)
        arm, sweep, flap = s.between(0, 75), s.between(5, 18), s.between(15, 45)
        swivel = s.between(-5, 45)
        inner = {"arm": arm, "wing": s.between(8, 55), "elbow": min(s.between(120, 165) - arm, 135)}
        outer = inner | {"swivel": swivel + sweep, "wrist": flap}
        inner |= {"swivel": swivel - sweep, "wrist": -flap}
    else:  # the forearm, held up in front
        half_s, both = s.between(0.17, 0.4), s.chance(0.05)
        arm, sweep = s.between(5, 95), s.between(12, 38)
        inner = {
            "arm": arm,
            "wing": s.between(5, 30),
            "elbow": min(s.between(125, 170) - arm, 140),
            "swivel": -sweep,
        }
        outer = inner | {"swivel": sweep}
    side = "" if both else s.sides()[0]
    end = s.now + seconds
    s.adjust(s.between(0.3, 0.7), "wave", {side + name: value for name, value in outer.items()})
    while s.now < end:
        for arm_pose in (inner, outer):
            s.adjust(half_s * s.between(0.9, 1.1), "wave", {side + k: v for k, v in arm_pose.items()})
    lowered = {side + "arm": 5, side + "wing": 8, side + "swivel": 0, side + "elbow": 15, side + "wrist": 0}
    s.adjust(s.between(0.45, 0.8), "wave", lowered)


def bend(s: Script) -> None:
    """Picks something up, crouches or kneels, and rises again."""
    kind = s.rng.random()
    low = postures.stooping(s) if kind < 0.72 else postures.squatting(s)
    if s.chance(0.5):  # looks down, and steps or turns towards the spot
        step = {s.sides()[0] + "hip": s.between(15, 40), "ahead": s.between(-0.2, 0.7), "nod": 30}
        s.pose(s.between(0.3, 0.7), "bend", postures.folded(10, 8, 4) | step, s.between(-45, 45))
    s.pose(s.between(0.55, 1.5), "bend", low, s.between(-25, 25))
    if kind > 0.92:
        s.pose(s.between(0.5, 0.9), "bend", postures.kneeling(s))
        idle(s, s.between(0.3, 1.2), "bend")
        s.pose(s.between(0.5, 0.9), "bend", low)
    else:
        idle(s, s.between(0.05, 0.6) if s.chance(0.75) else s.between(0.6, 3), "bend")
    lead, _ = s.sides()
    lifted = {lead + "arm": s.between(10, 80), lead + "elbow": s.between(50, 130)} if s.chance(0.4) else {}
    s.pose(s.between(0.5, 1.3), "bend", postures.standing(s) | lifted, s.between(-35, 35))


def kick(s: Script) -> None:
    lead, other = s.sides()
    s.pose(s.between(0.3, 0.5), "unknown", {lead + "hip": -15, lead + "knee": 50, "elbow": 60, "grip": 0})
    strike = {lead + "hip": s.between(40, 90), other + "knee": 15, "pitch": -12, "wing": 30, "grip": 0}
    s.pose(s.between(0.2, 0.35), "unknown", strike)
    s.pose(s.between(0.4, 0.7), "unknown", postures.standing(s))
