"""Motion-capture trials, labelled frame by frame from their tags and their joints' paths.

A folder holds `index.csv` (columns `trial`, `description`, `tags`) and one `TRIAL.npz` for each row, whose
`joints` is [frames, 23, 3] in the skeleton's order, in metres at 30 frames a second.
"""

import csv
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from harec_edge.errors import DataError
from harec_export.render.skeleton import (
    ANKLES,
    HEAD,
    JOINT_COUNT,
    MOTION_FPS,
    PELVIS,
    Floats,
    Motion,
    Span,
)

# These happen on apparatus that is not drawn, so the figure would float; or they hold waves at unknown times.
_UNUSABLE = ("playground", "climb", "ropes", "uneven", "wave", "signals", "windows")
ANYTHING = "anything"  # asks for any moment of a miscellaneous trial, where no single label may fit
_SHORTEST_SPAN_S = 0.3


class MocapLibrary:
    """Cuts random excerpts from a folder of trials."""

    def __init__(self, folder: Path) -> None:
        self._spans: dict[str, list[tuple[Motion, Span]]] = defaultdict(list)
        with (folder / "index.csv").open(newline="", encoding="utf-8") as index:
            rows = list(csv.DictReader(index))
        for row in rows:
            if not {"trial", "description", "tags"} <= row.keys():
                raise DataError(f"{folder}/index.csv needs trial, description and tags; it has {list(row)}")
            if any(word in row["description"] for word in _UNUSABLE):
                continue
            motion = _load_trial(folder / f"{row['trial']}.npz", row["tags"].split())
            if row["tags"] == "other":
                self._spans[ANYTHING].append((motion, Span(None, 0, motion.seconds)))
            for span in motion.spans:
                if span.label and span.end - span.start >= _SHORTEST_SPAN_S:
                    self._spans[span.label].append((motion, span))

    def has(self, action: str) -> bool:
        return action in self._spans

    def excerpt(self, action: str, rng: np.random.Generator) -> Motion:
        """Up to five seconds round one performance of `action`, at a slightly changed tempo."""
        candidates = self._spans[action]
        weights = np.sqrt([span.end - span.start for _, span in candidates])
        trial, span = candidates[rng.choice(len(candidates), p=weights / weights.sum())]
        middle = rng.uniform(span.start, span.end)
        start = max(0.0, max(span.start, middle - 2) - rng.uniform(0, 1))
        end = min(trial.seconds, min(span.end, middle + 2) + 1)
        tempo = rng.uniform(0.8, 1.15)
        spans = (
            Span(each.label, (each.start - start) / tempo, (each.end - start) / tempo) for each in trial.spans
        )
        joints = trial.at(np.arange(start, end, tempo / MOTION_FPS))
        return replace(trial, joints=joints, spans=tuple(spans), focus=(middle - start) / tempo)


def _load_trial(path: Path, tags: list[str]) -> Motion:
    with np.load(path) as trial:
        joints = trial["joints"].astype(np.float64)
    if joints.shape[1:] != (JOINT_COUNT, 3):
        raise DataError(f"{path}: expected joints of shape [frames, 23, 3]; received {joints.shape}")
    joints[..., 1] -= np.percentile(joints[..., 1].min(axis=1), 20) - 0.03
    spans, frame = [], 0
    for label, run in groupby(_label_frames(joints, tags)):
        count = len(list(run))
        spans.append(Span(label or None, frame / MOTION_FPS, (frame + count) / MOTION_FPS))
        frame += count
    return Motion(joints, tuple(spans), focus=0.0)


def _near(flags: NDArray[np.bool_], seconds: float) -> NDArray[np.bool_]:
    return np.asarray(maximum_filter1d(flags, 2 * round(seconds * MOTION_FPS) + 1))


def _label_frames(joints: Floats, tags: list[str]) -> list[str]:
    """A label for each frame, or "" where the tags, which cover a whole trial, leave it in doubt."""
    velocity = np.gradient(gaussian_filter1d(joints, 4, axis=0, mode="nearest"), axis=0) * MOTION_FPS
    speed = np.hypot(velocity[:, PELVIS, 0], velocity[:, PELVIS, 2])
    climb = velocity[:, PELVIS, 1]
    busy = _near(np.linalg.norm(velocity, axis=2).max(axis=1) > 0.35, 0.3)
    head = joints[:, HEAD, 1] / np.percentile(joints[:, HEAD, 1], 90)
    airborne = joints[:, ANKLES, 1].min(axis=1) > np.median(joints[:, ANKLES, 1].min(axis=1)) + 0.1
    stooped = _near(head < 0.68, 0.5)

    rules: list[tuple[NDArray[np.bool_], str]] = []
    if tags == ["walk"]:
        rules = [(speed > 0.3, "walk")]
    elif tags == ["run"]:
        rules = [(speed > 1.7, "run")]
    elif tags == ["jump"] or "jumping_jacks" in tags:
        rules = [(stooped & ~_near(airborne, 1), "bend"), (_near(airborne, 0.5) & (tags == ["jump"]), "jump")]
    elif tags == ["bend"]:
        rules = [(stooped, "bend")]
    elif "sit_stand" in tags:
        rules = [(_near(climb < -0.25, 0.45), "sit-down"), (_near(climb > 0.25, 0.45), "stand-up")]
        rules += [(speed > 0.5, "walk"), (~busy, "still")]
    elif tags == ["get_up"]:
        risen = np.maximum.accumulate(head)
        rules = [((risen > 0.35) & (risen < 0.97), "stand-up"), (risen < 0.25, "lying")]
    elif tags == ["fall"]:
        lowest = np.minimum.accumulate(np.where(np.arange(len(head)) < head.argmax(), 1, head))
        rules = [(_near((lowest < 0.8) & (lowest > 0.25), 0.1), "fall"), (head < 0.3, "lying")]
    elif tags[0] in ("other", "punch", "kick"):
        rules = [
            (~busy & (head > 0.9), "still"),
            (busy & ~stooped & ~_near(airborne | (speed > 0.6), 0.4), "unknown"),
        ]
    labels = np.full(len(joints), "", dtype=object)
    for frames, label in reversed(rules):
        labels[frames] = label
    return list(labels)
