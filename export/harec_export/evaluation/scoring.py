"""Replays a trace through the interpreter that `predict` runs, and judges the clip."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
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

_ROWS_A_CALL = 2000


def count_votes(predictions: Iterable[Prediction | tuple[str | None, float]]) -> dict[str, float]:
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
    answers: NDArray[np.int16]  # for each frame: its label's place in `info.labels`, or -1
    confidences: NDArray[np.float64]  # for each frame
    events: Sequence[Event]
    split: str | None = None

    @cached_property
    def predictions(self) -> list[Prediction]:
        """Each frame's. They are made when asked for, as an hour of them takes a hundred megabytes."""
        return list(self.replay())

    def replay(self) -> Iterator[Prediction]:
        """The same, one at a time."""
        return itertools.starmap(Interpreter(self.info).update, self.trace.replay(self.probabilities))

    def frames_of(self, labels: Collection[str | None]) -> NDArray[np.bool_]:
        """Whether each frame gave one of these labels."""
        return np.array([label in labels for label in (*self.info.labels, None)])[self.answers]

    @cached_property
    def votes(self) -> dict[str, float]:
        labels = (*self.info.labels, None)
        return count_votes(
            zip(map(labels.__getitem__, self.answers), map(float, self.confidences), strict=True)
        )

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
        own = self.confidences[self.frames_of([self.predicted])]
        return float(own.mean()) if len(own) else 0.0

    @property
    def raised(self) -> list[str]:
        """The action of each event that started."""
        actions = self.actions
        return [event.label for event in self.events if event.phase == "start" and event.label in actions]

    @property
    def false_events(self) -> list[Event]:
        """The end of each event of an action other than the clip's. Its confidence is the event's highest."""
        wrong = self.actions - {self.clip.label}
        return [event for event in self.events if event.phase == "end" and event.label in wrong]


def score_clip(
    clip: Clip, trace: Trace, info: ModelInfo, classify: Classify, split: str | None = None
) -> ClipResult:
    """Gives the results of a fresh `Recognizer`, without decoding the clip again."""
    probabilities = np.empty((len(trace.features), len(info.labels)), np.float32)
    for first in range(0, len(probabilities), _ROWS_A_CALL):
        rows = slice(first, first + _ROWS_A_CALL)
        probabilities[rows] = classify(trace.features[rows])
    interpreter = Interpreter(info)
    places = {None: -1} | {label: place for place, label in enumerate(info.labels)}
    answers, confidences = np.empty(len(trace.times), np.int16), np.empty(len(trace.times))
    events: list[Event] = []
    for frame, sighting in enumerate(trace.replay(probabilities)):
        prediction = interpreter.update(*sighting)
        answers[frame], confidences[frame] = places[prediction.label], prediction.confidence
        events += prediction.events
    events += interpreter.finish()
    light = trace._replace(features=np.empty((0, 0), np.float32))
    return ClipResult(clip, info, light, probabilities, answers, confidences, events, split)
