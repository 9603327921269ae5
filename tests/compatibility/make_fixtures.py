"""Made format-1: `PYTHONPATH=tests python tests/compatibility/make_fixtures.py`, at release 0.1.0.

They stand for models that users already have. If a test of them fails, a change has broken those models:
undo it, give the changed descriptor a new name, or start format 2 in a folder of its own.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge import FeatureSettings
from harec_edge._core import DESCRIPTOR_SIZES
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export import Clip, Recipe, Workers, train
from harec_export.extraction.variations import AS_FILMED, MIRRORED
from harec_export.render import render_action
from support.filmed import acted, film
from support.format_fixtures import (
    ACTION,
    FOLDER,
    FPS,
    METHODS,
    TAUGHT_ACTION,
    TAUGHT_LABEL,
    descriptor_values,
    model_outputs,
    videos_of,
)

TRAINING_SEEDS = (0, 1, 2)
CLIP_SEED = 3
VIDEO_SEEDS = (4, 5, 6, 7)
VIDEO_ACTIONS = ("walk", "run", "jump", "wave", "bend", "sit-down", "stand-up", "fall")


def store_clip():
    frames = np.stack(acted(ACTION, CLIP_SEED))
    masks = (np.abs(frames - np.median(frames, axis=0)) > 25).astype(np.uint8)
    frames, masks = frames[: 3 * FPS], masks[: 3 * FPS]
    boxes = [cv2.boundingRect(mask) for mask in masks]
    np.savez_compressed(FOLDER / "clip.npz", frames=frames, masks=masks, boxes=boxes)


def store_models(folder):
    clips = [
        Clip(film(folder / f"{action}-{seed}.mp4", action, seed), action)
        for action in (ACTION, "wave", "bend")
        for seed in TRAINING_SEEDS
    ]
    for method in METHODS:
        training = train(clips, Recipe(method, augment=False), workers=Workers(jobs=1, cache=None))
        checkpoint = replace(training.checkpoint, examples=training.checkpoint.examples[::20])
        if method == "default":  # its axes would fill 3 MB
            features, labels, bags, _ = training.corpus.windows(range(len(clips)), [AS_FILMED, MIRRORED])
            checkpoint.estimator.set_params(dimensions=12).fit(features, labels, bags=bags)
        checkpoint.save(FOLDER / f"{method}.checkpoint")
        checkpoint.export(FOLDER / f"{method}.onnx")
        np.savez_compressed(FOLDER / f"{method}.npz", **model_outputs(FOLDER / f"{method}.onnx"))


def shown(action: str, seed: int) -> list[NDArray[np.uint8]]:
    """A fall is too brief to show alone: it gets a second before it and after it."""
    if action != "fall":
        return acted(action, seed)
    footage = render_action(action, seed, size=(160, 120), fps=FPS)
    span = next(span for span in footage.actors[0].spans if span.label == action)
    return [frame for frame, time in footage if span.start - 1 <= time <= span.end + 1]


def store_videos() -> None:
    for action in VIDEO_ACTIONS:
        for seed in VIDEO_SEEDS:
            with VideoWriter(
                FOLDER / "videos" / f"{action}-{seed}.mp4", FPS, crf=20, preset="veryslow"
            ) as writer:
                for frame in shown(action, seed):
                    writer.write(np.ascontiguousarray(frame))


def store_networks(folder: Path) -> None:
    shutil.copyfile(BUILTIN_PATH, FOLDER / "builtin.onnx")
    clips = [
        Clip(film(folder / f"taught-{seed}.mp4", TAUGHT_ACTION, seed), TAUGHT_LABEL)
        for seed in TRAINING_SEEDS
    ]
    recipe = Recipe(extend="builtin", augment=False)
    checkpoint = train(clips, recipe, workers=Workers(jobs=1, cache=None)).checkpoint
    checkpoint = replace(checkpoint, examples=checkpoint.examples[::10])
    checkpoint.save(FOLDER / "extended.checkpoint")
    checkpoint.export(FOLDER / "extended.onnx")
    probes = network_probes(checkpoint.info.settings)
    for name in ("builtin", "extended"):
        path = FOLDER / f"{name}.onnx"
        answers = Model(path).probabilities(probes.astype(np.float32))
        np.savez_compressed(FOLDER / f"{name}.npz", **model_outputs(path), probe_probabilities=answers)
    np.savez_compressed(FOLDER / "probes.npz", features=probes)


def last_row(video: Path, settings: FeatureSettings) -> NDArray[np.float32]:
    stream = FeatureStream(settings, None)
    seen = [stream.push(frame, timestamp) for frame, timestamp in read_video(video)]
    return next(each.features[0] for each in reversed(seen) if each.features is not None)


def network_probes(settings: FeatureSettings) -> NDArray[np.float16]:
    """Rows whose answers rest on the two constants that an extended checkpoint does not save.

    Blends of the taught action with another lie where the gate is undecided, which shows its sharpness.
    A few values far out of range show the limit on each standardised feature.
    """
    taught, other = (last_row(videos_of(action)[0], settings) for action in (TAUGHT_ACTION, "bend"))
    shares = np.linspace(0, 1, 12)[:, None]
    blends = shares * taught + (1 - shares) * other
    outliers = np.random.default_rng(0).choice([-100, 0, 100], blends.shape, p=[0.02, 0.96, 0.02])
    return np.concatenate([blends, blends + outliers]).astype(np.float16)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    store_clip()
    store_videos()
    np.savez_compressed(
        FOLDER / "descriptors.npz", **{name: descriptor_values(name) for name in DESCRIPTOR_SIZES}
    )
    with tempfile.TemporaryDirectory() as temporary:
        store_models(Path(temporary))
        store_networks(Path(temporary))
