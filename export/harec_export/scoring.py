"""Replays a trace through the interpreter that `predict` runs, and judges the clip."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from harec_edge.interpreter import Interpreter
from harec_edge.model import ModelInfo
from harec_edge.results import UNKNOWN, Event, Prediction
from harec_export.dataset import Clip
from harec_export.trace import Trace

Classify = Callable[[NDArray[np.float32]], NDArray[np.floating]]


def count_votes(answers: Iterable[tuple[str | None, float]]) -> dict[str, float]:
    """Each label's confidence, summed over the frames that gave it."""
    votes: defaultdict[str, float] = defaultdict(float)
    for label, confidence in answers:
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
    times: NDArray[np.float64]
    predictions: Sequence[Prediction]
    events: Sequence[Event]
    seconds: float
    split: str | None = None

    @cached_property
    def votes(self) -> dict[str, float]:
        return count_votes((prediction.label, prediction.confidence) for prediction in self.predictions)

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
    probabilities = np.asarray(classify(trace.features) if len(trace.features) else [], np.float32)
    interpreter = Interpreter(info)
    predictions = [
        interpreter.update(seen, None if seen.features is None else probabilities[rows])
        for seen, rows in trace.replay()
    ]
    events = [*(event for prediction in predictions for event in prediction.events), *interpreter.finish()]
    return ClipResult(clip, info, trace.times, predictions, events, trace.seconds, split)
