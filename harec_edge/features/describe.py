"""Descriptors as named arrays, for research and for training a classifier of one's own."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harec_edge import _core
from harec_edge.errors import HarecTypeError, HarecValueError
from harec_edge.features.clock import ASSUMED_FPS
from harec_edge.features.inputs import Frame, checked_mask
from harec_edge.features.settings import DEFAULT_SETTINGS, Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from harec_edge.models.loading import builtin_body
from harec_edge.sources import open_source

Video = str | os.PathLike[str] | Iterable[Frame] | Iterable[tuple[Frame, float]]

_SHAPE_DESCRIPTORS = ("radial", "contour")


def describe(
    clip: Video,
    *,
    settings: FeatureSettings = DEFAULT_SETTINGS,
    masks: Video | None = None,
    fps: float | None = None,
) -> dict[str, NDArray[Any]]:
    """Describes everyone in a clip, several times a second, exactly as `Recognizer` would.

    Args:
        clip: A video file, a folder of images, frames, or `(frame, timestamp)` pairs.
        settings: What makes up `features`.
        masks: The silhouettes, one for each frame, in any of the same forms.
        fps: The rate of frames without timestamps; 30 if not given.

    Returns:
        Arrays with a row for each person at each answer: `time`, `person_id` and `box`; `features`, the
        classifier's input; each block of it under its name; and each descriptor's latest value under its own.
    """
    # Two streams, because together the blocks could be past the limit for one.
    latest = replace(
        settings, blocks=tuple(Block(name, "latest") for name in _core.DESCRIPTOR_SIZES), embedding=0
    )
    layouts = (settings, latest)
    streams = [
        FeatureStream(each, builtin_body(), fps=ASSUMED_FPS if fps is None else fps) for each in layouts
    ]
    silhouettes = None if masks is None else _silhouettes(masks)
    ids: list[int] = []
    times, boxes = [], []
    rows = [[np.empty((0, each.size), np.float32)] for each in layouts]
    for frame, timestamp in _frames(clip, fps):
        mask = next(silhouettes) if silhouettes else None
        for stream, own in zip(streams, rows, strict=True):
            seen = stream.push(frame, timestamp, mask=mask)
            if seen.features is not None:
                own.append(seen.features)
        times += [seen.time] * len(seen.described)
        ids += seen.described
        boxes += [box for person_id, box in seen.people if person_id in seen.described]
    tables = [np.concatenate(own) for own in rows]
    return {
        "time": np.array(times, float),
        "person_id": np.array(ids, np.int64),
        "box": np.array(boxes, np.int64).reshape(-1, 4),
        "features": tables[0],
        **{
            name: table[:, place]
            for layout, table in zip(layouts, tables, strict=True)
            for name, place in layout.slices().items()
        },
    }


def describe_mask(mask: NDArray[Any]) -> dict[str, NDArray[np.float32]]:
    """The shape descriptors, `radial` and `contour`, of one silhouette."""
    silhouette = checked_mask(mask, "mask")
    box = (0, 0, silhouette.shape[1], silhouette.shape[0])
    return {
        name: _core.Descriptor(name).describe(silhouette, box, silhouette, 0) for name in _SHAPE_DESCRIPTORS
    }


def _frames(clip: Video, fps: float | None) -> Iterator[tuple[Frame, float | None]]:
    if isinstance(clip, str | os.PathLike):
        with open_source(clip, colour=False, fps=fps) as source:
            if source.live:
                raise HarecValueError("expected a clip with an end, got a live source")
            yield from source
    elif isinstance(clip, np.ndarray) and clip.ndim == 2:
        raise HarecValueError("expected a clip, got one picture: for a silhouette, call describe_mask")
    elif isinstance(clip, Iterable):
        yield from (item if isinstance(item, tuple) else (item, None) for item in clip)
    else:
        raise HarecTypeError(f"expected a path or frames as clip, got {type(clip).__name__}")


def _silhouettes(masks: Video) -> Iterator[NDArray[Any]]:
    decoded = isinstance(masks, str | os.PathLike)
    for mask, _ in _frames(masks, ASSUMED_FPS):
        yield mask > 127 if decoded else mask  # a video's black is seldom exactly zero
    raise HarecValueError("expected a mask for each frame, got fewer masks than frames")
