"""The 23-joint skeleton, and joint positions from joint angles.

Metres and degrees. A figure at rest stands on y = 0, faces +z and has its left hand towards +x.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MOTION_FPS = 30
JOINT_COUNT = 23
PELVIS, SPINE, CHEST, THORAX, NECK, HEAD, HEAD_TOP = 0, 9, 10, 11, 12, 13, 14
# Left, then right.
HIPS, KNEES, ANKLES, TOES = (1, 5), (2, 6), (3, 7), (4, 8)
SHOULDERS, ELBOWS, WRISTS, HANDS = (15, 19), (16, 20), (17, 21), (18, 22)

# The pelvis's attitude, the back's curve and the head's. Positive pitch, hunch and nod are forwards.
TRUNK_ANGLES = ("yaw", "pitch", "roll", "spin", "hunch", "lean", "twist", "nod")
# Each exists as l_ and r_. Hip and arm swing forwards, splay and wing sideways, turnout and swivel outwards.
# The wrist bends the hand sideways.
LIMB_ANGLES = ("hip", "splay", "turnout", "knee", "ankle", "arm", "wing", "swivel", "elbow", "wrist")
# lift: gap under the lowest joint. seat: least height of the pelvis. ahead, aside: speed in m/s.
# grip: how far whatever touches the floor stays in place, from 0 to 1.
SUPPORTS = ("lift", "seat", "ahead", "aside", "grip")

_FLESH = np.full(JOINT_COUNT, 0.06)
_FLESH[[PELVIS, SPINE, CHEST, THORAX]] = 0.12
_FLESH[list(TOES)] = 0.03
_WEIGHT_BEARING = slice(0, HEAD_TOP)


@dataclass(frozen=True)
class Span:
    """A stretch of time with one label. None marks movement that no single label fits."""

    label: str | None
    start: float
    end: float


@dataclass(frozen=True)
class Motion:
    """One person's joints, [frames, 23, 3] at MOTION_FPS, and what they are doing."""

    joints: Floats
    spans: tuple[Span, ...]
    focus: float  # when the main action happens: the camera is aimed at that spot
    # Each a kind of furniture that `seating` knows, and a time at which the person is using it.
    supports: tuple[tuple[str, float], ...] = ()
    busy: bool = False  # the hands may be holding something
    covered: bool = False  # by a blanket

    @property
    def travels(self) -> bool:
        return bool(np.linalg.norm(self.joints[-1, PELVIS] - self.joints[0, PELVIS]) > 2.5)

    @property
    def seconds(self) -> float:
        return (len(self.joints) - 1) / MOTION_FPS

    def at(self, times: Floats) -> Floats:
        """The joints at any times, held at the first and last frame outside the motion."""
        position = np.clip(times * MOTION_FPS, 0, len(self.joints) - 1.001)
        before = position.astype(int)
        share = (position - before)[:, None, None]
        return np.asarray(self.joints[before] * (1 - share) + self.joints[before + 1] * share)


def rotation(axis: int, degrees: Floats | float) -> Floats:
    """Right-handed rotation matrices about x (0), y (1) or z (2), one for each angle."""
    radians = np.radians(degrees)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*np.shape(radians), 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., first, first] = matrices[..., second, second] = np.cos(radians)
    matrices[..., second, first] = np.sin(radians)
    matrices[..., first, second] = -np.sin(radians)
    return matrices


def pose_joints(channels: Mapping[str, Floats]) -> Floats:
    """Joint positions for curves of every angle and support, resting on the floor or the seat."""
    joints = _articulate(channels)
    clearance = (joints[..., 1] - _FLESH)[:, _WEIGHT_BEARING]
    on_floor = channels["lift"] - clearance.min(axis=1)
    pelvis_height = np.maximum(on_floor, channels["seat"])

    contact = np.exp(-(clearance + pelvis_height[:, None]) / 0.03)
    contact[:, PELVIS] += (channels["seat"] > on_floor) + 1e-6
    contact /= contact.sum(axis=1, keepdims=True)
    slip = np.diff(joints[:, _WEIGHT_BEARING], axis=0, prepend=joints[:1, _WEIGHT_BEARING])
    heading = rotation(1, channels["yaw"])
    velocity = heading[..., 2] * channels["ahead"][:, None] + heading[..., 0] * channels["aside"][:, None]
    steps = velocity / MOTION_FPS - channels["grip"][:, None] * np.einsum("tj,tjk->tk", contact, slip)

    path = np.cumsum(steps, axis=0)
    path[:, 1] = pelvis_height
    joints += path[:, None]
    joints[..., 1] = np.maximum(joints[..., 1], 0.03)  # arms bear no weight, so they slide along the floor
    return joints


def _articulate(angles: Mapping[str, Floats]) -> Floats:
    joints = np.zeros((len(angles["yaw"]), JOINT_COUNT, 3))

    def attach(joint: int, parent: int, frame: Floats, x: float, y: float, z: float = 0.0) -> None:
        joints[:, joint] = joints[:, parent] + frame @ np.array([x, y, z])

    pelvis = rotation(1, angles["yaw"]) @ rotation(0, angles["pitch"])
    pelvis = pelvis @ rotation(2, angles["roll"]) @ rotation(1, angles["spin"])
    vertebra = rotation(0, angles["hunch"] / 3) @ rotation(2, angles["lean"] / 3)
    vertebra = vertebra @ rotation(1, angles["twist"] / 3)
    back = pelvis
    for joint, parent in ((SPINE, PELVIS), (CHEST, SPINE), (THORAX, CHEST)):
        back = back @ vertebra
        attach(joint, parent, back, 0, 0.12)
    attach(NECK, THORAX, back, 0, 0.09)
    head = back @ rotation(0, angles["nod"])
    attach(HEAD, NECK, head, 0, 0.095, 0.01)
    attach(HEAD_TOP, HEAD, head, 0, 0.095)

    for side, (prefix, sign) in enumerate((("l_", 1), ("r_", -1))):
        hip, splay, turnout, knee, ankle, arm, wing, swivel, elbow, wrist = (
            angles[prefix + n] for n in LIMB_ANGLES
        )
        attach(HIPS[side], PELVIS, pelvis, sign * 0.09, -0.08, 0.02)
        thigh = pelvis @ rotation(0, -hip) @ rotation(2, sign * splay) @ rotation(1, sign * turnout)
        attach(KNEES[side], HIPS[side], thigh, 0, -0.42)
        shin = thigh @ rotation(0, knee)
        attach(ANKLES[side], KNEES[side], shin, 0, -0.42)
        attach(TOES[side], ANKLES[side], shin @ rotation(0, -ankle), 0, -0.035, 0.14)
        attach(SHOULDERS[side], THORAX, back, sign * 0.185, 0.04)
        upper = back @ rotation(0, -arm) @ rotation(2, sign * wing) @ rotation(1, sign * swivel)
        attach(ELBOWS[side], SHOULDERS[side], upper, 0, -0.29)
        forearm = upper @ rotation(0, -elbow)
        attach(WRISTS[side], ELBOWS[side], forearm, 0, -0.24)
        attach(HANDS[side], WRISTS[side], forearm @ rotation(2, sign * wrist), 0, -0.12)
    return joints
