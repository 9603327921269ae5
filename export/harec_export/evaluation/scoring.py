"""Replays a trace through the interpreter that `predict` runs, and judges the clip."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harec_edge.events.interpreter import Interpreter
from harec_edge.models.metadata import ModelInfo
from harec_edge.results import UNKNOWN, Event, Prediction
from harec_export.data.dataset import Clip
from harec_export.extraction.trace import Trace

Classify = Callable[[NDArray[np.float32]], NDArray[np.floating]]


def count_votes(predictions: Iterable[Prediction]) -> dict[str, float]:
    """Each label's confidence, summed over the frames that gave it."""
    votes: defaultdict[str, float] = defaultdict(float)
    for label, confidence, *_ in predictions:
        if label is not None:
            votes[label] += confidence
    return dict(votes)


def winner(votes: dict[str, float], aside: Collection[str] = ()) -> str | None:
    """The label with the most votes, leaving some aside."""
    return max((label for label in votes if label not in aside), key=votes.__getitem__, default=None)


@dataclass(frozen=True)
class ClipResult:
    """What `predict` and `finish` return for a clip. `split` names the fold that held it out."""

    clip: Clip
    info: ModelInfo
    trace: Trace  # without its features, which a cluster need not send back
    probabilities: NDArray[np.float32]  # for each window, before smoothing
    predictions: Sequence[Prediction]
    events: Sequence[Event]
    split: str | None = None

    @cached_property
    def votes(self) -> dict[str, float]:
        return count_votes(self.predictions)

    @property
    def actions(self) -> set[str]:
        """The model's labels, but for `unknown` and the resting states."""
        return set(self.info.labels) - {UNKNOWN, *self.info.resting}

    def verdict(self, votes: dict[str, float]) -> str | None:
        """The action with the most votes. Where the clip is labelled as no action, such labels vote too."""
        if self.clip.label == UNKNOWN:
            return winner(votes, self.info.resting) or UNKNOWN
        if self.clip.label in self.info.resting:
            return winner(votes, [UNKNOWN])
        return winner(votes, [UNKNOWN, *self.info.resting])

    @cached_property
    def predicted(self) -> str | None:
        return self.verdict(self.votes)

    @property
    def correct(self) -> bool:
        return self.predicted == self.clip.label

    @property
    def predicted_with_unknown(self) -> str | None:
        """The clip's label when `unknown` votes too."""
        return winner(self.votes, self.info.resting)

    @property
    def confidence(self) -> float:
        """The mean confidence of the frames that gave the predicted label."""
        own = [each.confidence for each in self.predictions if each.label == self.predicted]
        return sum(own) / len(own) if own else 0.0

    @property
    def raised(self) -> list[str]:
        """The action of each event that started."""
        actions = self.actions
        return [event.label for event in self.events if event.phase == "start" and event.label in actions]


def score_clip(
    clip: Clip, trace: Trace, info: ModelInfo, classify: Classify, split: str | None = None
) -> ClipResult:
    """Gives the results of a fresh `Recognizer`, without decoding the clip again."""
    probabilities = np.empty((len(trace.features), len(info.labels)), np.float32)
    if len(probabilities):
        probabilities[:] = classify(trace.features)
    interpreter = Interpreter(info)
    predictions = [interpreter.update(*sighting) for sighting in trace.replay(probabilities)]
    events = [*(event for prediction in predictions for event in prediction.events), *interpreter.finish()]
    light = trace._replace(features=np.empty((0, 0), np.float32))
    return ClipResult(clip, info, light, probabilities, predictions, events, split)
