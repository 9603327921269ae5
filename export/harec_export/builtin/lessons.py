"""Shows rendered clips to the real pipeline, and pairs each glimpse with the truth about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_edge.features.bodies import Glimpses
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import POSTURES, BodyNetwork
from harec_edge.results import UNKNOWN
from harec_export.builtin import targets
from harec_export.builtin.recipe import FLOW_SETTINGS
from harec_export.render import Actor, Footage
from harec_export.render import skeleton as joint
from harec_export.render.skeleton import Floats

# One glimpse. Places are in sides of its square, from the middle. NaN marks what nothing can be learnt from.
LESSON = np.dtype(
    [
        ("patch", np.uint8, PATCH_SHAPE),
        ("geometry", np.float32, GEOMETRY_SIZE),
        ("box", np.float32, 4),  # left, top, right, bottom
        ("joints", np.float32, (len(targets.JOINTS), 2)),
        ("pose", np.float32, targets.POSE_SIZE),
        ("person", np.float32),
        ("moving", np.float32),
        ("flow", np.float16, FLOW_SETTINGS.size),
        ("gesture", np.int16),
        ("right", np.bool_, len(targets.LABELS)),
        ("posture", np.int8),
    ],
    align=True,
)

_DETECTOR_SHARE = 0.08  # of clips whose boxes are supplied, as by a caller's person detector
_CROPPED_SHARE = 0.25  # of portraits, whose whole frame is supplied as the box
# A showing opens on the empty room, as for a camera that has long been running; or late; or as rendered.
_VACANT_SHARE, _LATE_SHARE = 0.35, 0.15
_VACANT_INTERVAL_S = 0.2
_EMPTIED_SHARE = 0.15  # or the network's memory would see someone on a floor that they have left
# A frozen frame is shown with boxes on anything, to teach who is there when there is no foreground.
_FROZEN_SHARE, _FROZEN_BOXES, _FROZEN_FRAMES = 0.12, 3, 3
_EXTENT = slice(6, 10)  # in `geometry`
_MOVEMENT_SPAN_S, _LEAST_MOVEMENT_M = 0.4, 0.04
_SLOW_FALL_S = 1.6
_TRUNK_AND_LEGS = (joint.HEAD, joint.PELVIS, *joint.KNEES)


def _actor_under(clip: Footage, frame: int, box: Floats, followed: Actor | None) -> Actor | None:
    """Where a box holds several people, the one whom it has been following comes first."""
    x, y, width, height = box.tolist()
    found, best = None, 0.0
    for actor in clip.actors:
        left, top, across, down = actor.boxes[frame].tolist()
        shared = max(min(x + width, left + across) - max(x, left), 0) * (
            min(y + height, top + down) - max(y, top)
        )
        if shared > max(1, 0.3 * min(width * height, across * down)):
            fit = shared / (width * height + across * down - shared) * (4 if actor is followed else 1)
            found, best = (actor, fit) if fit > best else (found, best)
    return found


@dataclass
class _Track:
    """One unbroken run of glimpses."""

    first_seen: float
    actor: Actor | None = None  # the last that its box was on
    lessons: list[NDArray[Any]] = field(default_factory=list)

    def judge(self, clip: Footage, frame: int, geometry: Floats, square: Floats) -> NDArray[Any]:
        """A new lesson, with the truth filled in."""
        lesson = np.zeros((), LESSON)
        self.lessons.append(lesson)
        left, top, right_edge, bottom = np.tile(square[:2], 2) + (geometry[_EXTENT] + 0.5) * square[2]
        box = np.array([left, top, right_edge - left, bottom - top])
        under, time = _actor_under(clip, frame, box, self.actor), clip.times[frame]
        if under and self.actor and under is not self.actor:
            self.first_seen = time
        self.actor = under or self.actor
        right = targets.right_labels(self.actor.spans, time, self.first_seen) if self.actor else frozenset()
        if under is None:
            lesson["box"] = lesson["joints"] = lesson["pose"] = lesson["moving"] = np.nan
            lesson["posture"] = lesson["gesture"] = targets.UNDECIDED
            fell_out_of_view = self.actor and right == {"fall"} and not self.actor.boxes[frame, 2]
            right = right if fell_out_of_view else right | {UNKNOWN}
        else:
            _describe_body(lesson, under, clip.times, frame, square)
            if right == {"wave"} and not _shows_raised_hand(under, frame, square):
                right |= {UNKNOWN, "still"}
            lesson["gesture"] = targets.shown_gesture(under.spans, time, self.first_seen)
        if self.actor and right == {"fall"} and _sinks_out_of_view(self.actor, clip, frame):
            right = frozenset(targets.LABELS)
        lesson["right"] = [label in right for label in targets.LABELS]
        return lesson


def _sinks_out_of_view(actor: Actor, clip: Footage, frame: int) -> bool:
    """A slow fall that ends mostly outside the picture looks the same as getting down on the knees."""
    fall = [span for span in actor.spans if span.label == "fall" and span.start <= clip.times[frame]][-1]
    inside = (actor.pixels[frame] >= 0) & (actor.pixels[frame] < clip.frames[0].shape[::-1])
    return fall.end - fall.start > _SLOW_FALL_S and bool(inside.all(axis=1).mean() < 0.5)


def _shows_raised_hand(actor: Actor, frame: int, square: Floats) -> bool:
    higher = joint.WRISTS[int(actor.joints[frame, joint.WRISTS, 1].argmax())]
    (x, y), (left, top, across, down) = actor.pixels[frame, higher], actor.boxes[frame]
    in_square = (np.abs((actor.pixels[frame, higher] - square[:2]) / square[2] - 0.5) < 0.55).all()
    return bool(in_square and left - 2 <= x <= left + across + 2 and top - 0.1 * down <= y <= top + down)


def _describe_body(lesson: NDArray[Any], actor: Actor, times: Floats, frame: int, square: Floats) -> None:
    middle, joints, box = square[:2] + square[2] / 2, actor.joints[frame], actor.boxes[frame]
    lesson["person"] = 1
    lesson["box"] = ((np.array([box[:2], box[:2] + box[2:]]) - middle) / square[2]).ravel().clip(-2, 2)
    places = (actor.pixels[frame, targets.JOINTS] - middle) / square[2]
    lesson["joints"] = np.where(np.abs(places).max(axis=1, keepdims=True) < 1, places, np.nan)
    lesson["pose"] = targets.pose_measures(joints, actor.pixels[frame], square[2])
    lesson["posture"] = targets.true_postures(joints)
    earlier = actor.joints[max(np.searchsorted(times, times[frame] - _MOVEMENT_SPAN_S, "right") - 1, 0)]
    lesson["moving"] = np.abs((joints - earlier)[_TRUNK_AND_LEGS, :]).max() > _LEAST_MOVEMENT_M


def _detections(clip: Footage, frame: int, jitter: float, rng: np.random.Generator) -> Floats:
    boxes = np.array([actor.boxes[frame] for actor in clip.actors]).reshape(-1, 4)
    boxes = boxes + rng.normal(0, jitter, boxes.shape) * np.tile(boxes[:, 2:], 2)
    return np.asarray(boxes[(boxes[:, 2:] > 3).all(axis=1)])


def _rough_steering(
    lessons: list[NDArray[Any]], error: float, rng: np.random.Generator
) -> NDArray[np.float32]:
    """What a network might have answered, for as long as there is none."""
    standing = POSTURES.index("standing")
    truth = np.array([(each["person"], each["posture"] == standing, *each["box"]) for each in lessons])
    truth[:, 2:] += rng.normal(0, error, (len(truth), 4))
    return np.asarray(truth, np.float32)


class _Showing:
    """One stream's tracks, of people and things alike."""

    def __init__(self, clip: Footage, body: BodyNetwork | None, rng: np.random.Generator) -> None:
        self.stream = FeatureStream(FLOW_SETTINGS, body, people_only=True)
        self.tracks: list[_Track] = []
        self._clip, self._steered, self._rng = clip, body is not None, rng
        self._error = rng.uniform(0.02, 0.1)
        self._current: dict[int, _Track] = {}

    def show(self, index: int, time: float, boxes: ArrayLike | None) -> None:
        self.stream.push(self._clip.frames[index], time, boxes=boxes)
        if glimpses := self.stream.glimpses:
            lessons = list(self._learn(index, glimpses))
            if not self._steered:
                self.stream.steer(_rough_steering(lessons, self._error, self._rng))

    def _learn(self, index: int, glimpses: Glimpses) -> Iterator[NDArray[Any]]:
        described, features = self.stream.rows
        for target, patch, geometry, square in zip(*glimpses, strict=True):
            if geometry[0] == 0 or target not in self._current:
                geometry[0] = 0
                self._current[target] = _Track(self._clip.times[index])
                self.tracks.append(self._current[target])
            lesson = self._current[target].judge(self._clip, index, geometry, square)
            lesson["patch"], lesson["geometry"] = patch, geometry
            if features is not None and target in described:
                lesson["flow"] = features[described.index(target)]
            else:  # too young for a row, so nothing is asked about the action
                lesson["right"] = True
            yield lesson


def _played(clip: Footage, body: BodyNetwork | None, rng: np.random.Generator) -> list[_Track]:
    if rng.random() < _EMPTIED_SHARE:
        clip = clip.emptied(_VACANT_INTERVAL_S)
    showing, opening, first = _Showing(clip, body, rng), rng.random(), 0
    height, width = clip.frames[0].shape
    jitter = rng.uniform(0.005, 0.04) if clip.actors and rng.random() < _DETECTOR_SHARE else None
    whole = [(0, 0, width, height)] if height > width and rng.random() < _CROPPED_SHARE else None
    if opening < _VACANT_SHARE:
        for index, frame in enumerate(clip.vacant):
            showing.stream.push(frame, (index - len(clip.vacant)) * _VACANT_INTERVAL_S)
    elif opening < _VACANT_SHARE + _LATE_SHARE:
        first = int(np.searchsorted(clip.times, rng.uniform(0, min(2, clip.times[-1] / 2))))
    for index, time in islice(enumerate(clip.times.tolist()), first, None):
        showing.show(index, time, _detections(clip, index, jitter, rng) if jitter else whole)
    return showing.tracks


def _frozen(clip: Footage, body: BodyNetwork | None, rng: np.random.Generator) -> list[_Track]:
    showing, index = _Showing(clip, body, rng), int(rng.choice([0, len(clip.frames) - 1]))
    size = np.array(clip.frames[0].shape[::-1])
    sides = size[1] * rng.uniform(0.2, 0.8, (_FROZEN_BOXES, 1)) * rng.uniform(0.35, 1, (_FROZEN_BOXES, 2))
    anywhere = np.hstack([rng.random((_FROZEN_BOXES, 2)) * (size - sides), sides])
    boxes = np.vstack([anywhere, _detections(clip, index, 0.1, rng)])
    for step in range(_FROZEN_FRAMES):
        showing.show(index, step * _VACANT_INTERVAL_S, boxes)
    for lesson in (lesson for track in showing.tracks for lesson in track.lessons):
        lesson["moving"], lesson["gesture"] = 0, targets.UNDECIDED
        lesson["right"] |= np.isin(targets.LABELS, (UNKNOWN, *targets.RESTING))
    return showing.tracks


def clip_lessons(clip: Footage, body: BodyNetwork | None, rng: np.random.Generator) -> NDArray[Any]:
    """The lessons of one showing, track by track. A track begins where the first value of `geometry` is 0."""
    tracks = _played(clip, body, rng) + (_frozen(clip, body, rng) if rng.random() < _FROZEN_SHARE else [])
    return np.array([lesson for track in tracks for lesson in track.lessons], LESSON)
