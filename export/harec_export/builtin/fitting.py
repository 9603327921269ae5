"""Trains the networks on a course of lessons, with a checkpoint after every pass."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from tqdm import tqdm

from harec_edge.files import atomic_path
from harec_export.builtin.course import Batch, batches
from harec_export.builtin.losses import Lessons, altered, remember, total_loss, unpack
from harec_export.builtin.networks import Networks, centred

_BATCH = 1536
_PEAK_RATE = 4e-3
_WEIGHT_DECAY = 0.08
_SAMPLE = 30_000  # lessons from which scales and label counts are taken


class Course:
    """Lessons on a device. On the CPU they stay in their file."""

    def __init__(self, lessons: NDArray[Any], device: torch.device) -> None:
        self._starts = np.flatnonzero(lessons["geometry"][:, 0] == 0)
        self._rows = torch.from_numpy(lessons.view(np.uint8).reshape(len(lessons), -1)).to(device)
        self.device = device

    def sample(self) -> Lessons:
        return unpack(self._rows[:: -(-len(self._rows) // _SAMPLE)])

    def batches(self, seed: list[int]) -> Iterator[Batch]:
        size = min(_BATCH, len(self._rows) // 2)
        return batches(self._starts, len(self._rows), size, np.random.default_rng(seed))

    def load(self, batch: Batch) -> tuple[Lessons, Tensor, Tensor, tuple[int, int]]:
        """The lessons, each one's track and step, and the counts of steps and of tracks."""
        rows, tracks, steps = torch.from_numpy(np.stack(batch)).to(self.device, non_blocking=True)
        shape = int(batch.steps.max()) + 1, int(batch.tracks[-1]) + 1
        return unpack(self._rows.index_select(0, rows)), tracks, steps, shape


def _label_weights(right: Tensor) -> Tensor:
    """Goes half way to balancing the labels."""
    counts = right[right.sum(dim=1) == 1].sum(dim=0) + 1
    return counts.rsqrt() * counts.sum() / counts.sqrt().sum()


def _fastest_type(device: torch.device) -> torch.dtype:
    """bfloat16 is several times quicker where the processor has it, and far slower where it is emulated."""
    return torch.bfloat16 if device.type == "cuda" or torch.cpu._is_avx512_bf16_supported() else torch.float32


def new_networks(course: Course, seed: int) -> Networks:
    torch.manual_seed(seed)
    networks = Networks()
    networks.classifier.standardise_on(course.sample()["flow"].float().cpu())
    return networks


def fit(networks: Networks, course: Course, epochs: int, seed: int, checkpoint: Path) -> None:
    """Goes on from `checkpoint` if it exists."""
    networks.to(course.device).train()
    networks.body.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    weights, dtype = _label_weights(course.sample()["right"]), _fastest_type(course.device)
    lengths = [sum(1 for _ in course.batches([seed, epoch])) for epoch in range(epochs)]
    decays = [
        {"params": [each for each in networks.parameters() if each.ndim > 1], "weight_decay": _WEIGHT_DECAY},
        {"params": [each for each in networks.parameters() if each.ndim == 1], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(decays, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _PEAK_RATE, sum(lengths), pct_start=0.1, cycle_momentum=False
    )
    parts: dict[str, Any] = {"networks": networks, "optimiser": optimiser, "schedule": schedule}
    done = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, course.device, weights_only=True)
        done = saved["epochs"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    with tqdm(desc="training", total=sum(lengths), initial=sum(lengths[:done]), disable=None) as progress:
        for epoch in range(done, epochs):
            torch.manual_seed(seed + epoch + 1)  # so that a resumed run gives the same
            for batch in course.batches([seed, epoch]):
                lessons, tracks, steps, shape = course.load(batch)
                optimiser.zero_grad()
                total_loss(
                    networks, altered(lessons, tracks, dtype), tracks, steps, shape, weights
                ).backward()  # type: ignore[no-untyped-call]
                torch.nn.utils.clip_grad_norm_(networks.parameters(), 2.0)
                optimiser.step()
                schedule.step()
                progress.update()
            with atomic_path(checkpoint) as partial:
                torch.save(
                    {"epochs": epoch + 1, **{name: part.state_dict() for name, part in parts.items()}},
                    partial,
                )
    networks.eval()


@torch.no_grad()
def answers(networks: Networks, course: Course, most_batches: int | None = None) -> dict[str, NDArray[Any]]:
    """For nearly all of a course: both graphs' inputs, what the body network tells, and the truth."""
    parts = []
    for batch in islice(course.batches([0]), most_batches):
        lessons, tracks, steps, shape = course.load(batch)
        inputs = networks.body.look(centred(lessons["patch"]), lessons["geometry"])[2]
        states = remember(networks, inputs, tracks, steps, shape)
        told = {f"told_{name}": value for name, value in networks.body.head.figure(states)._asdict().items()}
        features = torch.cat([lessons.pop("flow"), states], dim=1)
        parts.append(lessons | told | {"state": states, "features": features})
    return {name: torch.cat([part[name] for part in parts]).cpu().numpy() for name in parts[0]}
