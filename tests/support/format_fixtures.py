"""The stored models of format 1, and what they and the descriptors make of the stored clips."""

from collections import Counter
from pathlib import Path

import numpy as np

from harec_edge import Recognizer
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import Model
from harec_edge.sources.video import read_video

FOLDER = Path(__file__).parents[1] / "compatibility" / "format-1"
METHODS = ("default", "radial-svm", "hybrid-mil")
CHECKPOINTS = (*METHODS, "extended")
MODELS = (*CHECKPOINTS, "builtin")
FPS = 15
ACTION = "walk"
# The extended model was taught waves under a name of its own.
TAUGHT_ACTION, TAUGHT_LABEL = "wave", "signal"


def stored(name):
    with np.load(FOLDER / f"{name}.npz") as arrays:
        return dict(arrays)


def feature_rows(settings):
    """With the stored boxes and masks, so that a better tracker changes nothing here."""
    clip, stream = stored("clip"), FeatureStream(settings, None, fps=FPS)
    hinted = zip(clip["frames"], clip["boxes"], clip["masks"], strict=True)
    seen = [stream.push(frame, boxes=[box], mask=mask) for frame, box, mask in hinted]
    return np.concatenate([each.features for each in seen if each.features is not None])


def descriptor_values(name):
    return feature_rows(FeatureSettings((Block(name, "latest"),)))


def model_outputs(path):
    model = Model(path)
    rows = feature_rows(model.info.settings)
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
