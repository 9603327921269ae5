"""Stores models of the present format: `PYTHONPATH=tests python tests/compatibility/make_fixtures.py`.

Run it once, when a format is released. The files stand for models that users already have. If a test of
them fails, a change has broken those models: undo it, give the changed descriptor a new name, or start a
new format.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from harec_edge.models.loading import BUILTIN_PATH, Model
from harec_export import Clip, Recipe, Workers, train
from harec_export.extraction.variations import AS_FILMED, MIRRORED
from support.filmed import film
from support.format_fixtures import (
    ACTION,
    ACTIONS,
    METHODS,
    MODELS,
    TAUGHT_ACTION,
    TAUGHT_LABEL,
    folder_of,
    model_outputs,
    videos_right,
)

TRAINING_SEEDS = (0, 1, 2)


def filmed(scratch, action, label, seeds=TRAINING_SEEDS):
    return [Clip(film(scratch / f"{action}-{seed}.mp4", action, seed), label) for seed in seeds]


def store_trained(folder, name, clips, recipe):
    training = train(clips, recipe, workers=Workers(jobs=1, cache=None))
    checkpoint = replace(training.checkpoint, examples=training.checkpoint.examples[::20])
    if name == "default":  # its axes would fill 3 MB
        features, labels, bags, _ = training.corpus.windows(range(len(clips)), [AS_FILMED, MIRRORED])
        checkpoint.estimator.set_params(dimensions=12).fit(features, labels, bags=bags)
    checkpoint.save(folder / f"{name}.checkpoint")
    checkpoint.export(folder / f"{name}.onnx")


def store_models(folder, scratch):
    clips = [clip for action in (ACTION, "wave", "bend") for clip in filmed(scratch, action, action)]
    for method in METHODS:
        store_trained(folder, method, clips, Recipe(method, augment=False))
    # A new action and a correction, which are different classifiers.
    clips = filmed(scratch, TAUGHT_ACTION, TAUGHT_LABEL) + filmed(scratch, "jump", "unknown", [0])
    store_trained(folder, "extended", clips, Recipe(extend="builtin", augment=False))
    shutil.copyfile(BUILTIN_PATH, folder / "builtin.onnx")


def store_results(folder):
    for name in MODELS:
        model = Model(folder / f"{name}.onnx")
        right = {action: videos_right(model, action) for action in ACTIONS if action in model.info.labels}
        print(name, right)
        np.savez_compressed(
            folder / f"{name}.npz", **model_outputs(model), right=[right.get(each, 0) for each in ACTIONS]
        )


if __name__ == "__main__":
    release = folder_of(Model().info.format_version)
    release.mkdir()
    with tempfile.TemporaryDirectory() as temporary:
        store_models(release, Path(temporary))
    store_results(release)
