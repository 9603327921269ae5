"""Small pictures of a video's frames, with the boxes of the people whom the model saw."""

import base64
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import cv2

from harec_edge.errors import SourceError
from harec_edge.results import Box
from harec_edge.sources.picture import Pixels
from harec_edge.sources.video import open_video
from harec_export.extraction.tracing import decoder_warnings

_IN_A_STRIP = 6
_SIDE = 160
_BOX_BGR = (0, 220, 255)
_ROUNDING_S = 1e-6


class Shot(NamedTuple):
    """The time of a frame to show, the boxes to draw on it, and a note for its caption."""

    time: float
    boxes: tuple[Box, ...]
    note: str = ""


def spread(first: float, last: float) -> list[float]:
    """The middles of equal parts of a span, one for each picture of a strip."""
    return [first + (index + 0.5) / _IN_A_STRIP * (last - first) for index in range(_IN_A_STRIP)]


def take(path: Path, shots: Sequence[Shot]) -> Mapping[Shot, str]:
    """A JPEG in base64 for each shot, in one pass. A video that has gone since it was scored gives none."""
    pending = sorted(set(shots), reverse=True)
    jpegs = {}
    if pending:
        with suppress(SourceError), decoder_warnings(), closing(open_video(path)) as video:
            for picture in video.pictures(pending[-1].time):
                while pending and pending[-1].time <= picture.timestamp + _ROUNDING_S:
                    shot = pending.pop()
                    jpegs[shot] = _jpeg(picture.pixels(colour=True), shot.boxes)
                if not pending:
                    break
    return jpegs


def _jpeg(frame: Pixels, boxes: Sequence[Box]) -> str:
    height, width = frame.shape[:2]
    scale = _SIDE / max(height, width)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    for box in boxes:
        cv2.rectangle(small, [round(side * scale) for side in box], _BOX_BGR)
    return base64.b64encode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()).decode()
