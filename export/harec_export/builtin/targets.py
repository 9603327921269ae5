"""What the network should answer about someone, given that it sees only the past."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from harec_edge.models.body import POSTURES
from harec_edge.results import UNKNOWN
from harec_export.render import ACTIONS, Span
from harec_export.render import skeleton as joint
from harec_export.render.gestures import GESTURE_LABELS, gesture
from harec_export.render.skeleton import Floats

LABELS = tuple(sorted(ACTIONS))
RESTING = ("still", "lying")
# The joints that the network places: the head, neck and pelvis, then left and right pairs.
JOINTS = (joint.HEAD, joint.NECK, joint.PELVIS, *joint.WRISTS, *joint.KNEES, *joint.ANKLES)
MIRRORED_JOINTS = (0, 1, 2, 4, 3, 6, 5, 8, 7)
UNDECIDED = -1
POSE_SIZE = 10
HEAD_HEIGHT, HIGHER_WRIST = 0, 4  # their places in `pose_measures`

_ALARMS = frozenset({"fall", "wave"})
_HARMLESS = frozenset(LABELS) - _ALARMS
_NO_ACTION = frozenset({UNKNOWN, *RESTING})
# How long an action must have lasted before it can be told from what came before.
_ONSET_S = 0.3
_WAVE_ONSET_S = 0.7  # an arm goes up for many reasons
# A change of posture is clearest just after it, so its label outlasts it.
_LINGER_S = {"fall": 2.0, "sit-down": 0.6, "stand-up": 0.5, "bend": 0.4, "wave": 0.3}
# Every fall starts like a stoop or a step, so its first part may pass for one.
_FALL_ONSET_SHARE = 0.7
_GESTURE_ONSET_S, _GESTURE_LINGER_S = 0.7, 0.3


def _labels_of(span: Span) -> frozenset[str]:
    if span.label in GESTURE_LABELS:
        made_up = gesture(GESTURE_LABELS[span.label])
        labels = _HARMLESS if made_up.whole_body else frozenset({UNKNOWN, "still"})
        return labels | {"wave"} if made_up.waves else labels
    return frozenset({span.label}) if span.label else _HARMLESS


def right_labels(spans: Sequence[Span], time: float, first_seen: float) -> frozenset[str]:
    """The labels that are not wrong at `time` for someone who has been tracked since `first_seen`."""
    begun = [span for span in spans if span.start <= time]
    if not begun:
        return _HARMLESS
    current = begun[-1]
    elapsed, labels = time - current.start, _labels_of(current)
    if current.label == "fall" and elapsed < _FALL_ONSET_SHARE * (current.end - current.start):
        return labels | _HARMLESS
    if current.label == "wave" and elapsed < _WAVE_ONSET_S:
        return labels | _NO_ACTION
    if len(begun) > 1:
        previous = begun[-2]
        linger = _LINGER_S.get(previous.label or "", 0.0) if current.label in RESTING else 0.0
        if elapsed < linger and first_seen < previous.end:
            return _labels_of(previous)
        if elapsed < linger + _ONSET_S:
            return labels | _labels_of(previous)
    return labels


def shown_gesture(spans: Sequence[Span], time: float, first_seen: float) -> int:
    """The number of the made-up gesture that has been seen for long enough to tell, or UNDECIDED."""
    for span in spans:
        clear = max(span.start, first_seen) + _GESTURE_ONSET_S <= time < span.end + _GESTURE_LINGER_S
        if clear and span.label in GESTURE_LABELS:
            return GESTURE_LABELS[span.label]
    return UNDECIDED


def pose_measures(joints: Floats, pixels: Floats, side: float) -> list[float]:
    """What describes a pose [23, 3] from any camera and in a mirror, and how far it faces this camera.

    `pixels` are its places in the picture, and `side` is that of the glimpse. The rest is in metres.
    """
    wrists, pelvis = joints[joint.WRISTS, :], joints[joint.PELVIS]
    left, right = pixels[joint.SHOULDERS, 0]
    return [
        joints[joint.HEAD, 1],
        pelvis[1],
        float(trunk_tilt(joints)),
        *np.sort(wrists[:, 1] - pelvis[1]),
        float(np.linalg.norm(wrists[0] - wrists[1])),
        np.linalg.norm(wrists - joints[joint.HEAD], axis=1).min(),
        np.linalg.norm((wrists - joints[joint.NECK])[:, ::2], axis=1).max(),
        float(np.linalg.norm(np.subtract(*joints[joint.ANKLES, :]))),
        np.clip(3 * (left - right) / side, -1, 1),
    ]


def trunk_tilt(joints: Floats) -> Floats:
    """Radians from upright, for joints [..., 23, 3]."""
    trunk = joints[..., joint.NECK, :] - joints[..., joint.PELVIS, :]
    return np.asarray(np.arctan2(np.hypot(trunk[..., 0], trunk[..., 2]), trunk[..., 1]))


def true_postures(joints: Floats) -> NDArray[np.int64]:
    """Indices into POSTURES, or UNDECIDED between two. Squatting and kneeling count as sitting."""
    heights, tilt = joints[..., 1], np.degrees(trunk_tilt(joints))
    above_feet = heights[..., joint.PELVIS] - heights[..., joint.ANKLES].min(axis=-1)
    above_legs = heights[..., joint.PELVIS] - heights[..., (*joint.ANKLES, *joint.KNEES)].min(axis=-1)
    rules = {
        "standing": above_feet > 0.72,
        "sitting": (above_feet < 0.62) & ((tilt < 45) | ((above_legs > 0.36) & (tilt < 70))),
        "lying": (tilt > 58) & (above_legs < 0.3),
    }
    return np.select([rules[posture] for posture in POSTURES], range(len(POSTURES)), UNDECIDED)
