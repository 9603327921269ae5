"""Key poses in time, smoothed into a labelled motion."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TypeVar

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from harec_export.render.skeleton import (
    LIMB_ANGLES,
    MOTION_FPS,
    SUPPORTS,
    TRUNK_ANGLES,
    Motion,
    Span,
    pose_joints,
)

# A limb angle without l_ or r_ sets both sides.
Pose = Mapping[str, float]
_Choice = TypeVar("_Choice")

_ANGLES = (*TRUNK_ANGLES, *(side + name for side in ("l_", "r_") for name in LIMB_ANGLES))
_CHANNELS = (*_ANGLES, *SUPPORTS)
_IS_ARM = np.array([name[2:] in ("arm", "wing", "swivel", "elbow", "wrist") for name in _ANGLES])
_NEUTRAL: Pose = {"wing": 7, "elbow": 12, "splay": 3, "knee": 4, "hip": 2, "grip": 1}


class Script:
    """A performance being written. The first pose given is where it starts, whatever its duration.

    A `plain` one has none of the side activities and extra furniture that make an action hard to see.
    """

    def __init__(self, rng: np.random.Generator, plain: bool = False) -> None:
        self.rng = rng
        self.plain = plain
        self.slowness = 1.0  # multiplies the duration of the movements that follow
        self.busy = self.covered = False
        self.now = 0.0
        self.focus = 0.0
        self._supports: list[tuple[str, float]] = []
        self._pose = dict.fromkeys(_CHANNELS, 0.0)
        self._keys: list[list[float]] = []
        self._spans: list[Span] = []

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def complicate(self, probability: float) -> bool:
        """A chance that a plain performance never takes."""
        return not self.plain and self.chance(probability)

    def pick(self, choices: Sequence[_Choice]) -> _Choice:
        return choices[int(self.rng.integers(len(choices)))]

    def sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def sides(self) -> tuple[str, str]:
        """The prefixes of the leading and the other side."""
        return ("l_", "r_") if self.chance(0.5) else ("r_", "l_")

    def pose(self, seconds: float, label: str | None, pose: Pose, turn: float = 0.0) -> None:
        """Moves to a whole new pose: what it leaves out returns to neutral."""
        self._pose = dict.fromkeys(_CHANNELS, 0.0) | {"yaw": self._pose["yaw"] + turn}
        self._set(_NEUTRAL)
        self.adjust(seconds, label, pose)

    def adjust(self, seconds: float, label: str | None, changes: Pose) -> None:
        """Changes some angles and holds the others."""
        self._set(changes)
        if self._keys:
            seconds *= self.slowness
            self._spans.append(Span(label, self.now, self.now + seconds))
            self.now += seconds
        self._keys.append(list(self._pose.values()))

    def hold(self, seconds: float, label: str | None) -> None:
        self.adjust(seconds, label, {})

    def nudge(self, seconds: float, label: str | None, changes: Pose) -> None:
        """Adds to some angles, which are named with their side."""
        self.adjust(seconds, label, {name: self._pose[name] + step for name, step in changes.items()})

    def rest_on(self, furniture: str) -> None:
        """Puts furniture under, before or behind the present pose."""
        self._supports.append((furniture, self.now))

    def motion(self) -> Motion:
        key_times = [0.0, *(span.end for span in self._spans)]
        times = np.arange(int(self.now * MOTION_FPS) + 1) / MOTION_FPS
        curves = PchipInterpolator(key_times, self._keys)(times)
        angles = curves[:, : len(_ANGLES)]
        # Nobody repeats a pose exactly or holds it perfectly: the faster the body moves, the more it strays.
        effort = gaussian_filter1d(np.abs(np.gradient(angles[:, 1:], axis=0)).mean(axis=1), 6)
        stray = self.between(0.1, 0.7) + np.minimum(effort, 1.2) * self.between(1, 4)
        wander = gaussian_filter1d(self.rng.standard_normal(angles.shape), 7, axis=0, mode="wrap") * 5
        angles += wander * stray[:, None] * np.where(_IS_ARM, 1.6, 0.6)
        joints = pose_joints(dict(zip(_CHANNELS, curves.T, strict=True)))
        joints = gaussian_filter1d(joints, 0.8, axis=0, mode="nearest")
        runs = [list(run) for _, run in groupby(self._spans, key=lambda span: span.label)]
        spans = tuple(Span(run[0].label, run[0].start, run[-1].end) for run in runs)
        return Motion(joints, spans, self.focus, tuple(self._supports), self.busy, self.covered)

    def _set(self, changes: Pose) -> None:
        for name, value in changes.items():
            for channel in ("l_" + name, "r_" + name) if name in LIMB_ANGLES else (name,):
                self._pose[channel] = value
