"""The built-in model's two networks, in PyTorch: the recurrent body network, and the classifier on top."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_edge.models.body import POSTURES
from harec_export.builtin.recipe import FLOW_SETTINGS, STATE_SIZE
from harec_export.builtin.targets import JOINTS, LABELS, POSE_SIZE
from harec_export.builtin.tuning import LABEL_LEANINGS, OPINION_SHARES, POSTURE_LEANINGS
from harec_export.render.gestures import GESTURES

HEAT_SIDE = 12  # of the maps on which joints are sought during training

_LOOK_SIZE = 192
_FLOW_SIZE = 160
_FUSION_SIZE = 128
_FLOW_NOISE = 0.7  # in deviations of each feature
_FLOW_LIMIT = 6.0  # real footage can be far outside the rendered range, and one feature must not decide
_GEOMETRY_SCALES = (4, 4, 2, 12, 12, 12, 4, 4, 4, 4, 1, 1)  # bring each value's spread near 1


class Figure(NamedTuple):
    """What is told of a body. `person`, `moving` and `posture` are logits; lessons define the rest."""

    person: Tensor
    moving: Tensor
    posture: Tensor
    box: Tensor
    joints: Tensor
    pose: Tensor


class _FigureHead(nn.Linear):
    _SIZES = (1, 1, len(POSTURES), 4, 2 * len(JOINTS), POSE_SIZE)

    def __init__(self, inputs: int) -> None:
        super().__init__(inputs, sum(self._SIZES))

    def figure(self, rows: Tensor) -> Figure:
        person, moving, posture, box, joints, pose = self(rows).float().split(self._SIZES, dim=1)
        return Figure(person[:, 0], moving[:, 0], posture, box, joints.unflatten(1, (-1, 2)), pose)


def _leaning(logits: Tensor, names: Sequence[str], leanings: Mapping[str, float]) -> Tensor:
    """Probabilities, tilted towards some of the columns."""
    return (logits + torch.tensor([leanings.get(name, 0.0) for name in names])).softmax(dim=1)


def _convolutions(channels: int, *layers: tuple[int, int]) -> nn.Sequential:
    """3x3 layers, each given by its width and its stride."""
    stack = nn.Sequential()
    for width, stride in layers:
        stack.extend(
            [nn.Conv2d(channels, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU(True)]
        )
        channels = width
    return stack


class Body(nn.Module):
    """`forward` is one step, as the device runs it. Training calls the parts, on whole tracks."""

    geometry_scales: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.trunk = _convolutions(PATCH_SHAPE[0], (16, 2), (32, 2), (48, 1), (64, 2), (64, 1))
        self.neck = _convolutions(64, (96, 2)).extend([nn.Flatten(), nn.Linear(96 * 9, _LOOK_SIZE)])
        self.placing = nn.Linear(GEOMETRY_SIZE, _LOOK_SIZE)
        self.memory = nn.GRU(_LOOK_SIZE + GEOMETRY_SIZE, STATE_SIZE)
        self.head = _FigureHead(STATE_SIZE)
        self.register_buffer("geometry_scales", torch.tensor(_GEOMETRY_SCALES, dtype=torch.float32))
        # Only training uses these two. They teach the convolutions directly, which is far quicker.
        self.look_head = _FigureHead(_LOOK_SIZE)
        self.heat_head = nn.Sequential(nn.Conv2d(64, 4 * len(JOINTS), 1), nn.PixelShuffle(2))

    def look(self, patch: Tensor, geometry: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The trunk's maps, the glimpse's own features, and the memory's input. `patch` is about 0."""
        maps, geometry = self.trunk(patch), geometry * self.geometry_scales
        look = torch.relu(self.neck(maps) + self.placing(geometry))
        return maps, look, torch.cat([look, geometry], dim=1)

    def forward(self, patch: Tensor, geometry: Tensor, state: Tensor) -> tuple[Tensor, ...]:
        inputs = self.look(centred(patch), geometry)[2]
        remembered = state * torch.sign(geometry[:, :1])
        state = self.memory(inputs[None], remembered[None])[1][0]
        figure = self.head.figure(state)
        standing = figure.posture.softmax(dim=1)[:, POSTURES.index("standing")]
        steering = torch.cat([figure.person[:, None].sigmoid(), standing[:, None], figure.box], dim=1)
        return (
            state,
            _leaning(figure.posture, POSTURES, POSTURE_LEANINGS),
            figure.moving.sigmoid(),
            steering,
            figure.joints,
        )


def centred(patch: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    return (patch.to(dtype) - 128) / 64


class Classifier(nn.Module):
    """Three opinions: from the flow features, from the body network's state, and from both together.

    Each must be right alone. On real video they go wrong in different ways, so a blend is the best.
    """

    centre: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(FLOW_SETTINGS.size))
        self.register_buffer("scale", torch.ones(FLOW_SETTINGS.size))
        self.flow = nn.Sequential(
            nn.Linear(FLOW_SETTINGS.size, _FLOW_SIZE), nn.ReLU(), nn.Linear(_FLOW_SIZE, _FLOW_SIZE), nn.ReLU()
        )
        self.fusion = nn.Sequential(
            nn.Dropout(0.15), nn.Linear(_FLOW_SIZE + STATE_SIZE, _FUSION_SIZE), nn.ReLU()
        )
        self.heads = nn.ModuleList(
            nn.Linear(size, len(LABELS)) for size in (_FLOW_SIZE, STATE_SIZE, _FUSION_SIZE)
        )

    def standardise_on(self, flow: Tensor) -> None:
        deviation = flow.std(dim=0)
        self.centre.copy_(flow.mean(dim=0))
        self.scale.copy_(1 / (deviation + 0.1 * deviation.median() + 1e-6))

    def opinions(self, flow: Tensor, state: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """The three sets of logits, and the two hidden layers."""
        flow = ((flow - self.centre) * self.scale).clamp(-_FLOW_LIMIT, _FLOW_LIMIT)
        if self.training:  # even noise, because a bell curve costs several times more to draw
            flow = flow + (torch.rand_like(flow) - 0.5) * (_FLOW_NOISE * math.sqrt(12))
        motion = self.flow(flow)
        joint = self.fusion(torch.cat([motion, state], dim=1))
        return [head(rows).float() for head, rows in zip(self.heads, (motion, state, joint), strict=True)], [
            motion,
            joint,
        ]

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        opinions, layers = self.opinions(*torch.split(features, [FLOW_SETTINGS.size, STATE_SIZE], dim=1))
        first, second, third = (
            share * logits for share, logits in zip(OPINION_SHARES, opinions, strict=True)
        )
        probabilities = _leaning(first + second + third, LABELS, LABEL_LEANINGS)
        # Both layers, because the joining one may have dropped something that a new action needs.
        embedding = torch.cat(
            [rows / (rows * rows).sum(dim=1, keepdim=True).add(1e-6).sqrt() for rows in layers], dim=1
        )
        return probabilities.argmax(dim=1), probabilities, embedding


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = Body()
        self.classifier = Classifier()
        # Only training asks which made-up gesture it is: of the state, and of the classifier's joining layer.
        self.gesture_heads = nn.ModuleList(nn.Linear(size, GESTURES) for size in (STATE_SIZE, _FUSION_SIZE))
