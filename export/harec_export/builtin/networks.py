"""The built-in model's two networks, in PyTorch: the recurrent body network, and the classifier on top."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from harec_edge._core import GEOMETRY_SIZE, PATCH_SHAPE
from harec_edge.models.body import POSTURES
from harec_export.builtin.recipe import FLOW_SETTINGS, STATE_SIZE
from harec_export.builtin.targets import JOINTS, LABELS, POSE_SIZE
from harec_export.builtin.tuning import LABEL_LEANINGS, OPINION_SHARES, POSTURE_LEANINGS
from harec_export.render.gestures import GESTURES

HEAT_SIDE = 12  # of the maps on which joints are sought during training
PATCH_ZERO, PATCH_UNIT = 128, 64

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

    def parts(self, rows: Tensor) -> tuple[Tensor, ...]:
        return tuple(self(rows).float().split(self._SIZES, dim=1))

    def figure(self, rows: Tensor) -> Figure:
        person, moving, posture, box, joints, pose = self.parts(rows)
        return Figure(person[:, 0], moving[:, 0], posture, box, torch.unflatten(joints, 1, (-1, 2)), pose)


def _leanings(names: Sequence[str], leanings: Mapping[str, float]) -> Tensor:
    return torch.tensor([leanings.get(name, 0.0) for name in names])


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
        state = self._step(inputs, state, torch.sign(geometry[:, :1]))
        person, moving, posture, box, joints, _ = self.head.parts(state)
        standing = posture.softmax(dim=1).narrow(1, POSTURES.index("standing"), 1)
        return (
            state,
            (posture + _leanings(POSTURES, POSTURE_LEANINGS)).softmax(dim=1),
            moving.sigmoid().flatten(),
            torch.cat([person.sigmoid(), standing, box], dim=1),
            torch.unflatten(joints, 1, (-1, 2)),
        )

    def _step(self, inputs: Tensor, state: Tensor, known: Tensor) -> Tensor:
        """`memory` for one step, spelt out because ONNX's own GRU cannot be quantised."""
        from_inputs, from_state, input_bias, state_bias = self.memory.parameters()
        sizes = [2 * STATE_SIZE, STATE_SIZE]
        gates, proposal = torch.split(functional.linear(inputs, from_inputs, input_bias), sizes, 1)
        own_gates, own = torch.split(functional.linear(known * state, from_state, state_bias), sizes, 1)
        reset, keep = torch.split((gates + own_gates).sigmoid(), STATE_SIZE, 1)
        proposal = (proposal + reset * own).tanh()
        # What is kept does not pass through the rounded input of a layer, or slow changes would be lost.
        return proposal - keep * proposal + keep * known * state


def centred(patch: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    return (patch.to(dtype) - PATCH_ZERO) / PATCH_UNIT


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
        flow, state = torch.split(features, [FLOW_SETTINGS.size, STATE_SIZE], dim=1)
        layers = motion, joint = self.opinions(flow, state)[1]
        # The blend is one layer, because on the device each step costs more than its arithmetic.
        shared = list(zip(OPINION_SHARES, self.heads, strict=True))
        weight = torch.cat([share * head.get_parameter("weight") for share, head in shared], dim=1)
        bias = sum(
            (share * head.get_parameter("bias") for share, head in shared), _leanings(LABELS, LABEL_LEANINGS)
        )
        probabilities = functional.linear(torch.cat([motion, state, joint], dim=1), weight, bias).softmax(
            dim=1
        )
        # Both layers, because the joining one may have dropped something that a new action needs.
        # The length is spelt out, since ReduceL2 differs in the opset that extended models have.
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

    def state_layer(self) -> list[Tensor]:
        """The weight and the bias that give, from a state alone, each label's logit and then the pose."""
        return [
            torch.cat(
                [
                    self.classifier.heads[1].get_parameter(name),
                    self.body.head.get_parameter(name)[-POSE_SIZE:],
                ]
            )
            for name in ("weight", "bias")
        ]
