"""The clips that went most wrong, each with thumbnails and a timeline."""

import base64
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from harec_edge.errors import SourceError
from harec_edge.results import Prediction
from harec_edge.sources.picture import Pixels
from harec_edge.sources.video import read_video
from harec_export.evaluation.scoring import ClipResult

_MISTAKES = 12
_THUMBNAILS = 6
_THUMBNAIL_SIDE = 160
_BOX_BGR = (0, 220, 255)


class Stretch(NamedTuple):
    """Successive frames with one label."""

    label: str | None
    start_s: float
    end_s: float


class Mistake(NamedTuple):
    """`thumbnails` pairs a time with a JPEG in base64."""

    result: ClipResult
    thumbnails: list[tuple[float, str]]
    timeline: list[Stretch]


def worst_mistakes(results: Sequence[ClipResult]) -> list[Mistake]:
    """Those in which the wrong answer led the right one by most, a frame."""

    def lead(result: ClipResult) -> float:
        votes = result.votes
        return (votes.get(result.predicted or "", 0) - votes.get(result.clip.label, 0)) / len(
            result.trace.times
        )

    worst = sorted((result for result in results if not result.correct), key=lead, reverse=True)[:_MISTAKES]
    return [Mistake(result, _thumbnails(result), list(_timeline(result))) for result in worst]


def _timeline(result: ClipResult) -> Iterator[Stretch]:
    edges = [*result.trace.times.tolist(), result.trace.times[0] + result.trace.seconds]
    first = 0
    for label, run in itertools.groupby(prediction.label for prediction in result.predictions):
        after = first + len(list(run))
        yield Stretch(label, edges[first], edges[after])
        first = after


def _thumbnails(result: ClipResult) -> list[tuple[float, str]]:
    clip = result.clip
    wanted = set(
        ((np.arange(_THUMBNAILS) + 0.5) / _THUMBNAILS * len(result.trace.times)).astype(int).tolist()
    )
    frames = read_video(clip.path, start_s=clip.start_s, end_s=clip.end_s, colour=True)
    try:
        return [
            (timestamp, _thumbnail(frame, result.predictions[index]))
            for index, (frame, timestamp) in enumerate(frames)
            if index in wanted
        ]
    except SourceError:
        return []  # the clip has gone since it was scored; its result still stands


def _thumbnail(frame: Pixels, prediction: Prediction) -> str:
    height, width = frame.shape[:2]
    scale = _THUMBNAIL_SIDE / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    for person in prediction.people:
        cv2.rectangle(small, [round(side * scale) for side in person.box], _BOX_BGR)
    return base64.b64encode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()
