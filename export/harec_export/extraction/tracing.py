"""Passes a clip through the feature stream that `predict` runs.

It is decoded once, and its people are found once. Its altered copies only describe them again.
"""

import functools
import itertools
import logging
import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

import numpy as np

from harec_edge.errors import DataError, HarecError, HarecValueError
from harec_edge.features.settings import FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.models.body import BodyNetwork
from harec_edge.sources import video
from harec_edge.sources.picture import Pixels
from harec_export.data.dataset import Clip
from harec_export.extraction.storage import TraceWriter
from harec_export.extraction.variations import AS_FILMED, Variation

_LONGEST_INTERVAL_S = 1.0  # that the core accepts
_ROUNDING_S = 0.001  # Matroska keeps times to the millisecond


class _Copy:
    """Describes one variation of a clip, with the people whom another stream finds."""

    def __init__(
        self,
        settings: FeatureSettings,
        body: BodyNetwork,
        variation: Variation,
        start_s: float,
        file: IO[bytes],
    ) -> None:
        self.writer = TraceWriter(file, settings.size)
        interval_s = min(settings.answer_interval_s * variation.sparseness, _LONGEST_INTERVAL_S)
        self._stream = FeatureStream(replace(settings, answer_interval_s=interval_s), body)
        self._variation = variation
        self._movement = functools.cache(variation.movement)
        self._start_s = start_s - _ROUNDING_S
        self._shown_at = -math.inf

    def offer(self, original: FeatureStream, frame: Pixels, timestamp: float, mask: Pixels | None) -> None:
        variation = self._variation
        if variation.wants(timestamp - self._start_s, timestamp - self._shown_at):
            self._shown_at = timestamp
            mask = None if mask is None else variation.show(mask, is_mask=True)
            shown, moved = variation.show(frame), self._movement(*frame.shape)
            seen = self._stream.follow(original, shown, timestamp / variation.speed, moved, mask)
            self.writer.add(seen)


def trace_clip(
    clip: Clip, settings: FeatureSettings, body: BodyNetwork, files: Mapping[Variation, IO[bytes]]
) -> None:
    """Writes each variation's trace to its file. An OSError is about one of those."""
    stream = FeatureStream(settings, body)
    writer = TraceWriter(files[AS_FILMED], settings.size) if AS_FILMED in files else None
    copies = [
        _Copy(settings, body, each, clip.start_s or 0.0, files[each]) for each in files if each != AS_FILMED
    ]
    with decoder_warnings() as warnings:
        for frame, timestamp, mask in _frames(clip, settings.masks):
            try:
                question = stream.show(frame, timestamp, mask=mask)
                for copy in copies:  # before the network's answer moves the boxes, as the stream itself looks
                    copy.offer(stream, frame, timestamp, mask)
                seen = stream.ask(question)
            except HarecValueError as error:
                raise DataError(f"{clip.name}: {error}") from error
            if writer:
                writer.add(seen)
    for each in filter(None, (writer, *(copy.writer for copy in copies))):
        each.finish(warnings)


def why_unreadable(clip: Clip, masks: bool) -> str | None:
    """Decodes the clip's first frame, and says what went wrong, if anything."""
    try:
        with decoder_warnings():
            next(_frames(clip, masks))
    except HarecError as error:
        return str(error)
    return None


def _frames(clip: Clip, masks: bool) -> Iterator[tuple[Pixels, float, Pixels | None]]:
    try:
        yield from _decoded(clip, masks)
    except OSError as error:
        raise DataError(str(error)) from error


def _decoded(clip: Clip, masks: bool) -> Iterator[tuple[Pixels, float, Pixels | None]]:
    pictures = video.read_video(clip.path, start_s=clip.start_s, end_s=clip.end_s)
    first = next(pictures, None)
    if first is None:
        raise DataError(f"{clip.name} has no frame in that stretch: start_s and end_s are in seconds")
    silhouettes = _silhouettes(clip, first[1]) if masks else itertools.repeat(None)
    for frame, timestamp in itertools.chain([first], pictures):
        mask = next(silhouettes, None)
        if masks and (mask is None or mask.shape != frame.shape):
            got = "none" if mask is None else f"one of shape {mask.shape}"
            raise DataError(
                f"{clip.name}: expected a mask of shape {frame.shape} at {timestamp:.2f} s, got {got}"
            )
        yield frame, timestamp, mask


def _silhouettes(clip: Clip, start_s: float) -> Iterator[Pixels]:
    if clip.mask is None:
        raise DataError(f"{clip.name} has no mask: --masks needs a CSV file with a mask column")
    for mask, _ in video.read_video(clip.mask, start_s=start_s - _ROUNDING_S):
        yield (mask > 127).view(np.uint8)  # black is 16 in most video, and compression adds noise


@contextmanager
def decoder_warnings() -> Iterator[list[str]]:
    """Holds back this thread's warnings about damage: a worker's log may be on another machine."""
    messages: list[str] = []
    thread = threading.get_ident()

    def hold_back(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append(record.getMessage())
        return record.thread != thread

    log = logging.getLogger(video.__name__)
    log.addFilter(hold_back)
    try:
        yield messages
    finally:
        log.removeFilter(hold_back)
