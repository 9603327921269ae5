"""Decides what each training clip shows: the action, its source, the frame rate and any bystanders."""

import numpy as np

from harec_export.render import (
    Footage,
    MocapLibrary,
    Motion,
    bystander,
    gesture_motion,
    render_motions,
    render_shadow,
    scripted_motion,
)
from harec_export.render.mocap import ANYTHING

_GESTURE = "gesture"
# Action: its share of the clips, and how much of that is motion capture.
_MIX = {
    "still": (16, 0.03),
    "lying": (15, 0.0),
    "walk": (9, 0.45),
    "run": (7, 0.6),
    "jump": (11, 0.12),
    "wave": (16, 0.0),
    "bend": (11, 0.08),
    "sit-down": (12, 0.06),
    "stand-up": (7, 0.1),
    "fall": (34, 0.02),
    "unknown": (8, 0.2),
    ANYTHING: (4, 1.0),
    _GESTURE: (24, 0.0),
}
_GESTURE_PORTRAIT_SHARE = 0.45  # across a cluttered room, little of a gesture shows
_STRAY_SHARE, _SHADOW_SHARE = 0.1, 0.015
# The pipeline looks at a person at most 15 times a second, so faster video mostly repeats these.
_FRAME_RATES = {
    4.0: 0.04,
    5.0: 0.04,
    7.0: 0.06,
    10.0: 0.15,
    11.5: 0.17,
    12.5: 0.22,
    15.0: 0.24,
    25.0: 0.04,
    30.0: 0.04,
}
_UNEVEN_SHARE = 0.08  # of clips that drop frames


def _perform(action: str, library: MocapLibrary, rng: np.random.Generator) -> Motion:
    if action == _GESTURE:
        return gesture_motion(rng)
    if library.has(action) and rng.random() < _MIX[action][1]:
        return library.excerpt(action, rng)
    return scripted_motion("unknown" if action == ANYTHING else action, rng)


def training_clip(library: MocapLibrary, rng: np.random.Generator) -> Footage:
    interval = 1 / rng.choice(list(_FRAME_RATES), p=list(_FRAME_RATES.values()))
    kind = rng.random()
    if kind < _STRAY_SHARE:
        return render_motions([], np.arange(0, rng.uniform(4, 7), interval), rng)
    if kind < _STRAY_SHARE + _SHADOW_SHARE:
        caster = _perform(str(rng.choice(["walk", "walk", "wave", "bend"])), library, rng)
        return render_shadow(caster, np.arange(0, caster.seconds + 1, interval), rng)
    shares = np.array([share for share, _ in _MIX.values()])
    action = str(rng.choice(list(_MIX), p=shares / shares.sum()))
    motions = [_perform(action, library, rng)]
    seconds = max(motions[0].seconds, 1)
    if rng.random() < (0.45 if action == "walk" else 0.12):
        motions += [bystander(seconds, rng) for _ in range(rng.integers(1, 3))]
    times = np.arange(0, seconds, interval)
    if rng.random() < _UNEVEN_SHARE:
        times = times[(rng.random(len(times)) > 0.25) | (np.arange(len(times)) < 2)]
    portrait = action == _GESTURE and rng.random() < _GESTURE_PORTRAIT_SHARE
    return render_motions(motions, times, rng, portrait=portrait)
