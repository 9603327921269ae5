"""How wrong the networks are on a batch of lessons, and the alterations that add variety to it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from harec_edge.models.body import POSTURES
from harec_export.builtin.lessons import LESSON
from harec_export.builtin.networks import HEAT_SIDE, Figure, Networks, centred
from harec_export.builtin.targets import MIRRORED_JOINTS, UNDECIDED

Lessons = dict[str, Tensor]

_STEP_RIGHT, _TRACKED_BOX = 3, slice(6, 10)  # in `geometry`
_SMOOTHING = 0.02
_GESTURE_WEIGHT = 0.8


def unpack(rows: Tensor) -> Lessons:
    """The fields of lessons that are given as rows of bytes."""
    lessons = {}
    for name, (kind, offset, *_) in (LESSON.fields or {}).items():
        dtype = torch.from_numpy(np.zeros(0, kind.base)).dtype
        lessons[name] = rows[:, offset : offset + kind.itemsize].view(dtype).reshape(-1, *kind.shape)
    return lessons


def _mirrored_boxes(boxes: Tensor, which: Tensor) -> Tensor:
    left, top, right, bottom = boxes.unbind(1)
    return torch.where(which[:, None], torch.stack([-right, top, -left, bottom], dim=1), boxes)


def altered(lessons: Lessons, tracks: Tensor, dtype: torch.dtype) -> Lessons:
    """Track by track: mirrored, in negative, with other contrasts, or with no foreground."""
    chances = torch.rand(len(tracks), 6, device=tracks.device)[tracks]
    mirrored = chances[:, 0] < 0.5
    way = 1 - 2 * mirrored.float()
    polarity = 1 - 2 * (chances[:, 1] < 0.25).float()
    brightness, change = (polarity * (0.75 + 0.5 * chances[:, column]) for column in (2, 3))
    gains = torch.stack([brightness, change, change, (chances[:, 4] > 0.2).float()], dim=1)
    patch = torch.where(mirrored[:, None, None, None], lessons["patch"].flip(3), lessons["patch"])
    patch = centred(patch.contiguous(memory_format=torch.channels_last), dtype) * gains[..., None, None].to(
        dtype
    )

    geometry = lessons["geometry"].clone()
    geometry[:, _STEP_RIGHT] *= way
    geometry[:, _TRACKED_BOX] = _mirrored_boxes(geometry[:, _TRACKED_BOX], mirrored)
    box = _mirrored_boxes(lessons["box"], mirrored)
    joints = torch.stack([lessons["joints"][:, index] for index in MIRRORED_JOINTS], dim=1)
    joints = torch.where(mirrored[:, None, None], joints, lessons["joints"])
    joints[..., 0] *= way[:, None]
    return lessons | {"patch": patch, "geometry": geometry, "box": box, "joints": joints}


def remember(
    networks: Networks, inputs: Tensor, tracks: Tensor, steps: Tensor, shape: tuple[int, int]
) -> Tensor:
    """The state after each glimpse. `shape` is the longest track's length, and the number of tracks."""
    padded = inputs.new_zeros(*shape, inputs.shape[1]).index_put((steps, tracks), inputs)
    states: Tensor = networks.body.memory(padded.float())[0]
    return states[steps, tracks]


def _distance(answer: Tensor, truth: Tensor) -> Tensor:
    return ((answer - truth.nan_to_num()).abs() * ~truth.isnan()).mean()


def _figure_loss(figure: Figure, lessons: Lessons) -> Tensor:
    moving = lessons["moving"]
    emphasis = torch.where(lessons["posture"] == POSTURES.index("standing"), 0.7, 1.2)  # it is the commonest
    wrong_posture = functional.cross_entropy(
        figure.posture, lessons["posture"].long(), ignore_index=UNDECIDED, reduction="none"
    )
    return (
        0.8 * functional.binary_cross_entropy_with_logits(figure.person, lessons["person"])
        + 0.2
        * functional.binary_cross_entropy_with_logits(
            figure.moving, moving.nan_to_num(), (~moving.isnan()).float()
        )
        + 0.8 * (emphasis * wrong_posture).mean()
        + 6 * _distance(figure.box, lessons["box"])
        + 4 * _distance(figure.joints, lessons["joints"])
        + 4 * _distance(figure.pose, lessons["pose"])
    )


def _heat_loss(heat: Tensor, joints: Tensor) -> Tensor:
    """Each joint should light up its own cell."""
    cells = ((joints.nan_to_num(1) + 0.5) * HEAT_SIDE).floor().long()
    inside = ((cells >= 0) & (cells < HEAT_SIDE)).all(dim=2)
    wanted = torch.where(inside, cells[..., 1] * HEAT_SIDE + cells[..., 0], UNDECIDED)
    logits = heat.float().flatten(2).flatten(0, 1)
    return functional.cross_entropy(logits, wanted.flatten(), ignore_index=UNDECIDED, reduction="none").mean()


def _action_loss(logits: Tensor, right: Tensor, weights: Tensor) -> Tensor:
    """Any of the right labels will do."""
    chances = logits.log_softmax(dim=1)
    missed = -chances.masked_fill(~right, -1e4).logsumexp(dim=1)
    return ((missed - _SMOOTHING * chances.mean(dim=1)) * weights).mean()


def total_loss(
    networks: Networks,
    lessons: Lessons,
    tracks: Tensor,
    steps: Tensor,
    shape: tuple[int, int],
    label_weights: Tensor,
) -> Tensor:
    body, dtype = networks.body, lessons["patch"].dtype
    with torch.autocast(tracks.device.type, dtype, enabled=dtype != torch.float32):
        maps, look, inputs = body.look(lessons["patch"], lessons["geometry"])
        loss = 0.5 * _figure_loss(body.look_head.figure(look), lessons)
        loss += 0.2 * _heat_loss(body.heat_head(maps), lessons["joints"])
    states = remember(networks, inputs, tracks, steps, shape)
    with torch.autocast(tracks.device.type, dtype, enabled=dtype != torch.float32):
        opinions, (_, joined) = networks.classifier.opinions(lessons["flow"].float(), states)
    right = lessons["right"]
    weights = (right * label_weights).sum(dim=1) / right.sum(dim=1)
    loss += _figure_loss(body.head.figure(states), lessons)
    for share, logits in zip((0.7, 1.0, 0.7), opinions, strict=True):
        loss += share * _action_loss(logits, right, weights)
    gestures = lessons["gesture"].long()
    shown = gestures != UNDECIDED
    for head, rows in zip(networks.gesture_heads, (states, joined), strict=True):
        wrong = functional.cross_entropy(head(rows[shown].float()), gestures[shown], reduction="sum")
        loss += _GESTURE_WEIGHT * wrong / len(gestures)
    return loss
