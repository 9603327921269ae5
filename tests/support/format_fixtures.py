"""The stored models of each released format, and what they and the descriptors make of the stored clips."""

from collections import Counter
from pathlib import Path

import numpy as np

from harec_edge import Recognizer
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import Model
from harec_edge.sources.video import read_video

VERSIONS = (1, 2)
METHODS = ("default", "radial-svm", "hybrid-mil")
CHECKPOINTS = (*METHODS, "extended")
MODELS = (*CHECKPOINTS, "builtin")
FPS = 15
ACTION = "walk"
ACTIONS = ("walk", "run", "jump", "wave", "bend", "sit-down", "stand-up", "fall")
# The extended model was taught waves under a name of its own.
TAUGHT_ACTION, TAUGHT_LABEL = "wave", "signal"


def folder_of(version):
    return Path(__file__).parents[1] / "compatibility" / f"format-{version}"


FOLDER = folder_of(1)  # It also holds the clip and the videos that every format is tried on.


def stored(name, version=1):
    with np.load(folder_of(version) / f"{name}.npz") as arrays:
        return dict(arrays)


def feature_rows(settings, body=None):
    """With the stored boxes and masks, so that a better tracker changes nothing here."""
    clip, stream = stored("clip"), FeatureStream(settings, body, fps=FPS)
    hinted = zip(clip["frames"], clip["boxes"], clip["masks"], strict=True)
    seen = [stream.push(frame, boxes=[box], mask=mask) for frame, box, mask in hinted]
    return np.concatenate([each.features for each in seen if each.features is not None])


def descriptor_values(name):
    return feature_rows(FeatureSettings((Block(name, "latest"),)))


def model_outputs(model):
    settings = model.info.settings
    rows = feature_rows(settings, model.body if settings.embedding else None)
    return {"features": rows, "probabilities": model.probabilities(rows)}


def videos_of(action: str) -> list[Path]:
    """Rendered people whom no stored model has seen."""
    return sorted((FOLDER / "videos").glob(f"{action}-[0-9].mp4"))


def play(model: Model, video: Path) -> tuple[str | None, set[str]]:
    """With no boxes or masks: the action with the most confidence, and those whose event started."""
    recognizer = Recognizer(model)
    predictions = [recognizer.predict(frame, timestamp) for frame, timestamp in read_video(video)]
    votes: Counter[str] = Counter()
    for each in predictions:
        if each.label not in (None, "unknown", *model.info.resting):
            votes[each.label] += each.confidence
    events = [*(event for each in predictions for event in each.events), *recognizer.finish()]
    return max(votes, key=votes.get, default=None), {event.label for event in events}


def videos_right(model: Model, action: str) -> int:
    """A video is right if its action leads and raises an event."""
    label = TAUGHT_LABEL if action == TAUGHT_ACTION and TAUGHT_LABEL in model.info.labels else action
    results = [play(model, video) for video in videos_of(action)]
    return sum(leader == label and label in raised for leader, raised in results)
