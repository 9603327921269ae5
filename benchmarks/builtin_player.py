"""Plays videos through `Recognizer` with default settings, in parallel, for builtin.py."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2

from harec_edge import Prediction, Recognizer
from harec_edge.sources.video import read_video
from harec_export import EventScorecard, Workers, evaluate_events
from harec_export.data.dataset import Data
from harec_export.evaluation.scoring import count_votes, winner

NO_ACTION = ("unknown", "still", "lying")

Size = tuple[int, int]


@dataclass(frozen=True)
class Playback:
    predictions: list[Prediction]
    raised: list[str]  # the label of each event that started
    seconds: float

    @property
    def action(self) -> str | None:
        """The action with the most confidence summed over the frames."""
        return winner(count_votes(self.predictions), NO_ACTION)


@dataclass(frozen=True)
class Player:
    model: str | Path
    colour: bool
    workers: Workers

    def play(
        self, paths: Sequence[Path], ends: Sequence[float | None] | None = None, size: Size | None = None
    ) -> Iterator[Playback]:
        """Each video up to its end in seconds, resized to `size`."""
        calls = [(path, end_s, size) for path, end_s in zip(paths, ends or [None] * len(paths), strict=True)]
        return self.workers.map(self._play, calls, "playing")

    def score_events(self, data: Data, labels: str) -> EventScorecard:
        return evaluate_events(data, self.model, labels=labels, colour=self.colour, workers=self.workers)

    def _play(self, path: Path, end_s: float | None, size: Size | None) -> Playback:
        cv2.setNumThreads(1)
        recognizer = Recognizer(self.model)
        predictions, time = [], 0.0
        for frame, time in read_video(path, end_s=end_s, colour=self.colour):
            predictions.append(recognizer.predict(cv2.resize(frame, size) if size else frame, time))
        events = [*(event for each in predictions for event in each.events), *recognizer.finish()]
        return Playback(predictions, [event.label for event in events if event.phase == "start"], time)
