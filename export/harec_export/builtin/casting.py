"""Decides what each training clip shows: the action, its source, the frame rate and any bystanders."""

import numpy as np

from harec_export.render import Footage, MocapLibrary, Motion, render_motions, render_shadow, scripted_motion

# Action: its share of the clips, and how much of that is motion capture.
_MIX = {
    "still": (3, 0.3),
    "lying": (9, 0.0),
    "walk": (13, 0.5),
    "run": (8, 0.65),
    "jump": (10, 0.12),
    "wave": (9, 0.0),
    "bend": (12, 0.1),
    "sit-down": (10, 0.06),
    "stand-up": (9, 0.1),
    "fall": (18, 0.02),
    "unknown": (8, 0.55),
}
_PROP_SHARE, _SHADOW_SHARE = 0.025, 0.035
# The pipeline looks at a person at most 15 times a second, so faster video mostly repeats these.
_FRAME_RATES = {7.0: 0.06, 10.0: 0.14, 11.5: 0.2, 12.5: 0.2, 15.0: 0.28, 24.0: 0.06, 30.0: 0.06}


def _perform(action: str, library: MocapLibrary, rng: np.random.Generator) -> Motion:
    if library.has(action) and rng.random() < _MIX[action][1]:
        return library.excerpt(action, rng)
    return scripted_motion(action, rng)


def training_clip(library: MocapLibrary, rng: np.random.Generator) -> Footage:
    interval = 1 / rng.choice(list(_FRAME_RATES), p=list(_FRAME_RATES.values()))
    kind = rng.random()
    if kind < _PROP_SHARE:
        return render_motions([], np.arange(0, 4, interval), rng)
    if kind < _PROP_SHARE + _SHADOW_SHARE:
        passer_by = _perform("walk", library, rng)
        return render_shadow(passer_by, np.arange(0, passer_by.seconds + 1, interval), rng)
    shares = np.array([share for share, _ in _MIX.values()])
    action = str(rng.choice(list(_MIX), p=shares / shares.sum()))
    motions = [_perform(action, library, rng)]
    if rng.random() < (0.3 if action == "walk" else 0.02):
        bystanders = rng.choice(["walk", "still"], rng.integers(1, 3), p=[0.8, 0.2])
        motions += [scripted_motion(str(other), rng) for other in bystanders]
    seconds = min(motion.seconds for motion in motions)
    return render_motions(motions, np.arange(0, seconds, interval), rng)
