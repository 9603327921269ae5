"""From rendered windows to the two files that ship."""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harec_edge.files import atomic_path
from harec_export.builtin import recipe
from harec_export.builtin.network import Network
from harec_export.builtin.packing import pack
from harec_export.builtin.targets import RESTING
from harec_export.builtin.windows import RenderedRows, render_windows
from harec_export.onnx_export.exporter import export_model
from harec_export.workers import Workers

_CLIPS_FOR_EACH_HELD_OUT = 25
_EXAMPLES_A_LABEL = 330


def build(mocap: Path, model: Path, examples: Path, *, clips: int, seed: int, workers: Workers) -> float:
    """Renders, trains and writes both files. Returns the share of held-out rendered windows got right."""
    spare = max(clips // _CLIPS_FOR_EACH_HELD_OUT, 10)
    held_out = render_windows(mocap, recipe.SETTINGS, range(spare), seed, workers)
    training = render_windows(mocap, recipe.SETTINGS, range(spare, spare + clips), seed, workers)
    network = Network(random_state=seed).fit(training.features, training.labels, _weights(training.labels))
    network.calibrate(held_out.features, held_out.labels)
    accuracy = float(network.score(held_out.features, held_out.labels))
    facts = {"data": "rendered figures only", "clips": clips, "windows": len(training.labels), "seed": seed}
    _write_model(network, held_out, facts, model)
    _write_examples(network, training, np.random.default_rng(seed), examples)
    return accuracy


def _weights(labels: NDArray[np.str_]) -> NDArray[np.float64]:
    """Goes half way to balancing the labels."""
    names, codes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    weights = (np.array([recipe.EMPHASIS.get(name, 1) for name in names]) / np.sqrt(counts))[codes]
    return np.asarray(weights / weights.mean())


def _write_model(network: Network, checks: RenderedRows, facts: dict[str, object], path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        exported = Path(folder, "network.onnx")
        export_model(
            network,
            exported,
            settings=recipe.SETTINGS,
            examples=checks.features,
            method="builtin",
            resting=RESTING,
            thresholds=recipe.THRESHOLDS,
            training=facts,
        )
        pack(exported, path)


def _write_examples(network: Network, windows: RenderedRows, rng: np.random.Generator, path: Path) -> None:
    by_label = (rng.permutation(np.flatnonzero(windows.labels == label)) for label in network.classes_)
    rows = np.concatenate([each[:_EXAMPLES_A_LABEL] for each in by_label])
    embeddings = network.embed(windows.features[rows]).astype(np.float16)
    with atomic_path(path) as partial:
        np.savez_compressed(partial, embeddings=embeddings, labels=windows.labels[rows])
