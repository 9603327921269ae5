"""The stored models of format 1, and what they and the descriptors make of the stored clip."""

from pathlib import Path

import numpy as np

from harec_edge.model import Model
from harec_edge.settings import Block, FeatureSettings
from harec_edge.stream import FeatureStream

FOLDER = Path(__file__).parent / "fixtures" / "format-1"
METHODS = ("default", "radial-svm", "hybrid-mil")
FPS = 15
ACTION = "walk"


def stored(name):
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return dict(arrays)


def feature_rows(settings):
    """With the stored boxes and masks, so that a better tracker changes nothing here."""
    clip, stream = stored("clip"), FeatureStream(settings, fps=FPS)
    hinted = zip(clip["frames"], clip["boxes"], clip["masks"], strict=True)
    seen = [stream.push(frame, boxes=[box], mask=mask) for frame, box, mask in hinted]
    return np.concatenate([each.features for each in seen if each.features is not None])


def descriptor_values(name):
    return feature_rows(FeatureSettings((Block(name, "latest"),)))


def model_outputs(path):
    model = Model(path)
    rows = feature_rows(model.info.settings)
    return {"features": rows, "probabilities": model.probabilities(rows)}
