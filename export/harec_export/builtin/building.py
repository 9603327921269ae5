"""From nothing but motion capture to the three files that ship."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from harec_edge import _core
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork
from harec_edge.models.metadata import ModelInfo
from harec_edge.models.session import Session
from harec_export import _raycast, builtin, render
from harec_export.builtin import recipe, tuning
from harec_export.builtin.course import render_course
from harec_export.builtin.fitting import Course, answers, fit, new_networks
from harec_export.builtin.graphs import body_graph, classifier_graph
from harec_export.builtin.networks import Networks
from harec_export.builtin.targets import LABELS, RESTING, UNDECIDED
from harec_export.counter_examples import supply
from harec_export.onnx_export.packaging import package
from harec_export.workers import Workers

_CLIPS_FOR_EACH_HELD_OUT = 40
_CLIPS_FOR_EACH_FIRST, _FIRST_EPOCHS = 6, 8
_EXAMPLES_A_LABEL = 330
_CALIBRATION_BATCHES = 2


@dataclass(frozen=True)
class Build:
    """`work` keeps the rendered lessons and the checkpoints, so that a stopped build goes on from there."""

    mocap: Path
    work: Path
    clips: int
    epochs: int
    seed: int
    device: str

    def run(self, model: Path, examples: Path, counter_examples: Path, workers: Workers) -> dict[str, float]:
        """Writes the files. Returns the networks' scores on held-out rendered clips."""
        folder = self._folder()
        sizes = (max(self.clips // share, 30) for share in (_CLIPS_FOR_EACH_HELD_OUT, _CLIPS_FOR_EACH_FIRST))
        held_out, first, second = (
            range(*pair) for pair in pairwise(accumulate((*sizes, self.clips), initial=0))
        )

        def course(name: str, clips: range, body: bytes | None) -> Course:
            steering = BodyNetwork(body) if body else None
            lessons = render_course(
                self.mocap, steering, clips, self.seed, folder / f"{name}.lessons", workers
            )
            return Course(lessons, torch.device(self.device))

        rough = course("first", first, None)

        def calibrated(networks: Networks) -> tuple[bytes, dict[str, NDArray[Any]]]:
            """The body network's graph, and the sample that set its 8-bit scales."""
            sample = answers(networks, rough, _CALIBRATION_BATCHES)
            return bytes(body_graph(networks.body, sample).SerializeToString()), sample

        trained = folder / "trained.pt"
        if not trained.exists():
            # The network steers its own glimpses, so it first learns just enough to steer the main course's.
            networks = new_networks(rough, self.seed)
            fit(networks, rough, min(self.epochs, _FIRST_EPOCHS), self.seed, folder / "first.pt")
            main = course("second", second, calibrated(networks)[0])
            fit(networks, main, self.epochs, self.seed, folder / "second.pt")
            with atomic_path(trained) as partial:
                torch.save(networks.state_dict(), partial)
        networks = Networks().to(self.device).eval()
        networks.load_state_dict(torch.load(trained, self.device, weights_only=True))
        body, sample = calibrated(networks)
        told = answers(networks, course("held-out", held_out, body))
        facts = {
            "data": "rendered figures only",
            "clips": self.clips,
            "epochs": self.epochs,
            "seed": self.seed,
        }
        info = ModelInfo(LABELS, recipe.SETTINGS, "builtin", RESTING, tuning.THRESHOLDS, facts)
        data = package(classifier_graph(networks.classifier, sample), info, body)
        labels, embeddings = Session(data, str(model)).run(
            ["label", "embedding"], {"features": told["features"]}
        )
        with atomic_path(model) as partial:
            partial.write_bytes(data)
        _write_examples(
            embeddings,
            told["right"],
            networks.state_layer(),
            np.random.default_rng(self.seed),
            examples,
        )
        supply.write_default(BodyNetwork(body), counter_examples, workers, most_clips=self.clips)
        return _scores(labels, told)

    def _folder(self) -> Path:
        """Its name changes with the code and the motions, so that no build goes on from another's work."""
        sources = [path for part in (builtin, render) for path in sorted(Path(part.__path__[0]).glob("*.py"))]
        sources.remove(Path(tuning.__file__))
        digest = hashlib.sha256()
        for path in (*sources, Path(_core.__file__), Path(_raycast.__file__), self.mocap / "index.csv"):
            digest.update(path.read_bytes())
        folder = (
            self.work / f"{self.clips}-clips-{self.epochs}-epochs-seed-{self.seed}-{digest.hexdigest()[:8]}"
        )
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _write_examples(
    embeddings: NDArray[Any],
    right: NDArray[np.bool_],
    layer: Sequence[torch.Tensor],
    rng: np.random.Generator,
    path: Path,
) -> None:
    """What teaching needs of the networks: embeddings of each label, and the layer that reads a state."""
    certain = right & (right.sum(axis=1, keepdims=True) == 1)
    rows = np.concatenate([rng.permutation(np.flatnonzero(own))[:_EXAMPLES_A_LABEL] for own in certain.T])
    labels = np.array(LABELS)[right[rows].argmax(axis=1)]
    weight, bias = (each.numpy(force=True) for each in layer)
    with atomic_path(path) as partial:
        np.savez_compressed(
            partial,
            embeddings=embeddings[rows].astype(np.float16),
            labels=labels,
            state_weight=weight,
            state_bias=bias,
        )


def _scores(labels: NDArray[Any], told: dict[str, NDArray[Any]]) -> dict[str, float]:
    certain, decided = told["right"].sum(axis=1) == 1, told["posture"] != UNDECIDED
    people, taken_for_one = told["person"] == 1, told["told_person"] > 0
    return {
        "action right": told["right"][np.arange(len(labels)), labels][certain].mean(),
        "posture right": (told["told_posture"].argmax(axis=1) == told["posture"])[decided].mean(),
        "people taken for people": (taken_for_one & people).sum() / max(people.sum(), 1),
        "things taken for people": (taken_for_one & ~people).sum() / max((~people).sum(), 1),
        "box edge error, of the patch": np.nanmedian(np.abs(told["told_box"] - told["box"])),
        "joint error, of the patch": np.nanmedian(
            np.linalg.norm(told["told_joints"] - told["joints"], axis=2)
        ),
    }
