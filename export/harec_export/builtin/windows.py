"""Passes rendered clips through the real pipeline and labels the windows that come out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge.features.settings import FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.results import UNKNOWN
from harec_export.builtin.casting import training_clip
from harec_export.builtin.targets import target
from harec_export.render import Actor, Footage, MocapLibrary
from harec_export.workers import Workers

_DETECTOR_SHARE = 0.1  # of clips whose boxes are supplied, as by a caller's person detector
# A showing opens on the empty room, as for a camera that has long been running; or late; or as rendered.
_VACANT_SHARE, _LATE_SHARE = 0.35, 0.2
_VACANT_INTERVAL_S = 0.2
_CLIPS_A_JOB = 250


@dataclass(frozen=True)
class RenderedRows:
    features: NDArray[np.float16]
    labels: NDArray[np.str_]

    @staticmethod
    def join(parts: "Sequence[RenderedRows]") -> "RenderedRows":
        return RenderedRows(
            np.concatenate([p.features for p in parts]), np.concatenate([p.labels for p in parts])
        )


def _actor_under(clip: Footage, frame: int, box: tuple[float, ...]) -> Actor | None:
    x, y, width, height = box
    found, most = None, 1.0
    for actor in clip.actors:
        left, top, across, down = actor.boxes[frame].tolist()
        shared_width = max(min(x + width, left + across) - max(x, left), 0)
        overlap = shared_width * (min(y + height, top + down) - max(y, top))
        if overlap > max(most, 0.15 * min(width * height, across * down)):
            found, most = actor, overlap
    return found


@dataclass
class _Track:
    first_seen: float
    actor: Actor | None = None  # the last that its box was on

    def label(self, clip: Footage, frame: int, box: tuple[float, ...]) -> str | None:
        """What the figure under the box is doing. A box on nobody is "unknown"."""
        under = _actor_under(clip, frame, box)
        self.actor = under or self.actor
        if self.actor is None:
            return UNKNOWN
        label = target(self.actor.spans, clip.times[frame], self.first_seen)
        fell_out_of_view = label == "fall" and self.actor.in_view[frame] < 0.3
        return label if under or fell_out_of_view else UNKNOWN


def _detections(clip: Footage, frame: int, jitter: float, rng: np.random.Generator) -> NDArray[np.float64]:
    boxes = np.array([actor.boxes[frame] for actor in clip.actors if actor.in_view[frame] > 0.3]).reshape(
        -1, 4
    )
    boxes = boxes + rng.normal(0, jitter, boxes.shape) * np.tile(boxes[:, 2:], 2)
    return np.asarray(boxes[(boxes[:, 2:] > 1).all(axis=1)])


def _take(
    clip: Footage, settings: FeatureSettings, rng: np.random.Generator
) -> Iterator[tuple[NDArray[np.float32], str]]:
    """The labelled windows of one showing of the clip."""
    stream, opening, first = FeatureStream(settings), rng.random(), 0
    jitter = rng.uniform(0.005, 0.04) if rng.random() < _DETECTOR_SHARE else None
    if opening < _VACANT_SHARE:
        for index, frame in enumerate(clip.vacant):
            stream.push(frame, (index - len(clip.vacant)) * _VACANT_INTERVAL_S)
    elif opening < _VACANT_SHARE + _LATE_SHARE:
        first = int(np.searchsorted(clip.times, rng.uniform(0, min(2, clip.times[-1] / 2))))
    tracks: dict[int, _Track] = {}
    for index, (frame, time) in islice(enumerate(clip), first, None):
        seen = stream.push(frame, time, boxes=_detections(clip, index, jitter, rng) if jitter else None)
        boxes = dict(seen.people)
        tracks = {person: tracks.get(person) or _Track(time) for person in boxes}
        if seen.features is None:
            continue
        for person, row in zip(seen.described, seen.features, strict=True):
            if label := tracks[person].label(clip, index, boxes[person]):
                yield row, label


def clip_windows(clip: Footage, settings: FeatureSettings, rng: np.random.Generator) -> RenderedRows:
    """Shows the clip twice, once mirrored: the pipeline costs much less than the rendering."""
    windows = [*_take(clip, settings, rng), *_take(clip.mirrored(), settings, rng)]
    features = np.array([row for row, _ in windows], np.float16).reshape(-1, settings.size)
    return RenderedRows(features, np.array([label for _, label in windows], str))


def _describe(mocap: Path, settings: FeatureSettings, seed: int, numbers: range) -> RenderedRows:
    cv2.setNumThreads(1)
    library = MocapLibrary(mocap)
    generators = (np.random.default_rng([seed, number]) for number in numbers)
    return RenderedRows.join(
        [clip_windows(training_clip(library, rng), settings, rng.spawn(1)[0]) for rng in generators]
    )


def render_windows(
    mocap: Path, settings: FeatureSettings, clips: range, seed: int, workers: Workers
) -> RenderedRows:
    """The windows of the clips with these numbers. Each has its own seed, so any workers give the same."""
    batches = (clips[first : first + _CLIPS_A_JOB] for first in range(0, len(clips), _CLIPS_A_JOB))
    calls = [(mocap, settings, seed, batch) for batch in batches]
    return RenderedRows.join(list(workers.map(_describe, calls, "rendering")))
