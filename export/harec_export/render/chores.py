"""What fills most of a day and is none of the model's actions: busy hands, housework and pottering."""

from harec_export.render import postures
from harec_export.render.postures import Posture
from harec_export.render.script import Script

# Where a hand goes: the ranges of the arm, wing, swivel and elbow angles.
PLACES = {
    "mouth": ((15, 60), (0, 35), (-50, -15), (120, 145)),
    "ear": ((20, 70), (10, 50), (-10, 25), (130, 150)),
    "crown": ((80, 140), (15, 55), (-30, 10), (105, 140)),
    "temple": ((10, 55), (70, 125), (45, 85), (125, 150)),
    "waist": ((-5, 45), (0, 20), (-55, 5), (55, 115)),
    "wrist": ((20, 60), (10, 55), (-85, -55), (85, 115)),
    "ahead": ((45, 100), (0, 30), (-40, 10), (0, 50)),
    "above": ((105, 170), (0, 25), (-20, 20), (0, 50)),
    "aside": ((0, 40), (35, 95), (0, 60), (0, 50)),
    "down": ((-10, 25), (3, 15), (-30, 0), (5, 60)),
}
# Each task's places, and whether it takes both hands.
_TASKS = (
    (("waist", "mouth"), 0.15),  # eating and drinking
    (("waist", "waist", "wrist", "ahead"), 0.7),  # cooking, reading and typing
    (("ear", "mouth", "down"), 0.05),  # a call
    (("crown", "temple", "ear", "down"), 0.2),  # hair, glasses and scratching
    (("temple", "crown"), 0.05),
    (("above", "waist", "ahead"), 0.35),  # shelves, and stretching
    (("wrist", "down"), 0.5),  # a watch, and folded arms
    (tuple(PLACES), 0.4),
)


def hand_at(s: Script, place: str, side: str) -> Posture:
    names = ("arm", "wing", "swivel", "elbow")
    return {side + name: s.between(*limits) for name, limits in zip(names, PLACES[place], strict=True)}


def _fiddle(s: Script, hand: Posture, seconds: float, label: str) -> None:
    """Small strokes back and forth: scratching, brushing, stirring or wiping."""
    low = max(value for name, value in hand.items() if name.endswith(("arm", "wing"))) < 50
    low &= max(value for name, value in hand.items() if name.endswith("elbow")) < 105
    reach = s.between(3, 22 if low else 7)
    stroke = {name: s.between(-reach, reach) for name in hand}
    half_s, end, way = s.between(0.13, 0.45), s.now + seconds, 1
    while s.now < end:
        s.adjust(
            half_s * s.between(0.8, 1.2), label, {name: hand[name] + way * stroke[name] for name in hand}
        )
        way = -way


def busy_hands(s: Script, seconds: float, label: str = "still") -> None:
    """Uses the hands from the present posture, then lowers them."""
    s.busy = True
    places, both_share = s.pick(_TASKS)
    lead, other = s.sides()
    end, sway, nod = s.now + seconds, s.between(0, 14), s.between(0, 35)
    while s.now < end:
        place = s.pick(places)
        hand = hand_at(s, place, lead)
        if s.chance(both_share):
            hand |= hand_at(s, place, other)
        trunk = {
            "twist": s.between(-2, 2) * sway,
            "lean": s.between(-1, 1) * sway,
            "nod": nod + s.between(-15, 15),
        }
        s.adjust(s.between(0.4, 1.0), label, hand | trunk)
        if s.chance(0.5):
            _fiddle(s, hand, s.between(0.5, 2.0), label)
        else:
            s.hold(s.between(0.05, 1.2), label)
    if s.chance(0.6):
        s.adjust(s.between(0.5, 0.9), label, hand_at(s, "down", ""))


def shift_in_seat(s: Script, height: float) -> None:
    """Leans over, slouches back or crosses the legs."""
    lead, _ = s.sides()
    posture = postures.on_chair(s, height)
    kind = s.rng.random()
    if kind < 0.4:
        posture |= postures.folded(s.between(10, 38), 85, s.between(-10, 20), s.between(15, 40)) | {
            "elbow": 90
        }
    elif kind < 0.7:
        posture |= postures.folded(s.between(-42, -18), 82, s.between(-60, -5)) | {"lean": s.between(-25, 25)}
    else:
        posture |= {lead + "hip": posture["hip"] + s.between(15, 40), lead + "splay": -15}
    s.pose(s.between(0.6, 1.4), "still", posture)


def potter(s: Script, seconds: float) -> None:
    """Turns, half steps and leans about one spot, as at a counter. No single label fits."""
    s.busy = True
    end = s.now + seconds
    while s.now < end:
        lead, other = s.sides()
        posture = postures.folded(
            s.between(0, 1) ** 2 * 35, s.between(0, 15), s.between(0, 8), s.between(0, 30)
        )
        posture |= hand_at(s, s.pick(("waist", "ahead", "down")), lead) | hand_at(
            s, s.pick(("waist", "down")), other
        )
        step = {lead + "hip": posture["hip"] + s.between(0, 22), lead + "knee": s.between(10, 40), "grip": 0}
        step |= {"ahead": s.between(-0.3, 0.5), "aside": s.between(-0.45, 0.45)}
        turn = s.between(-55, 55)
        s.pose(s.between(0.35, 0.6), None, posture | step, turn)
        s.pose(s.between(0.35, 0.8), None, posture, turn / 2)


def sweep(s: Script, seconds: float) -> None:
    """Sweeps, mops or vacuums."""
    s.busy = True
    stance = postures.folded(s.between(8, 38), s.between(5, 25), s.between(0, 12), s.between(10, 35), 0)
    half_s, end, way = s.between(0.35, 0.8), s.now + seconds, 1
    while s.now < end:
        arms = {
            "arm": stance["arm"] + way * s.between(8, 30),
            "elbow": 50 - 25 * way,
            "twist": way * s.between(0, 25),
        }
        s.pose(
            half_s, "unknown", stance | arms | {"ahead": s.between(-0.15, 0.3), "grip": 0}, s.between(-20, 20)
        )
        way = -way


def handle_clothes(s: Script, seconds: float) -> None:
    """Shakes out, folds or pulls on something, with large strokes of both arms."""
    s.busy = True
    end = s.now + seconds
    while s.now < end:
        place = s.pick(("above", "ahead", "aside", "waist", "crown", "wrist"))
        arms = hand_at(s, place, "l_") | hand_at(s, place if s.chance(0.6) else "waist", "r_")
        s.adjust(
            s.between(0.35, 0.9), "unknown", arms | {"twist": s.between(-25, 25), "hunch": s.between(-5, 30)}
        )
        s.hold(s.between(0.05, 0.4), "unknown")


def punch(s: Script) -> None:
    lead, other = s.sides()
    guard = {
        "arm": s.between(0, 45),
        "elbow": s.between(90, 135),
        "knee": 15,
        "hip": 10,
        "splay": 8,
        "grip": 0,
    }
    s.pose(s.between(0.35, 0.7), "unknown", guard, s.between(-25, 25))
    for _ in range(s.rng.integers(1, 3)):
        blow = {
            lead + "arm": s.between(75, 115),
            lead + "elbow": s.between(0, 30),
            lead + "wing": s.between(0, 45),
        }
        blow |= {other + "hip": s.between(5, 35), "pitch": s.between(0, 18), "ahead": s.between(0, 0.6)}
        s.pose(s.between(0.18, 0.35), "unknown", guard | blow | {"twist": -35 if lead == "l_" else 35})
        s.pose(s.between(0.3, 0.6), "unknown", guard)
    s.pose(s.between(0.4, 0.8), "unknown", postures.standing(s))
