"""Renders lessons into one file, which is far larger than memory needs to be, and reads them in batches."""

import functools
import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from harec_edge.errors import DataError
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork
from harec_export.builtin.casting import training_clip
from harec_export.builtin.lessons import LESSON, clip_lessons
from harec_export.render import MocapLibrary
from harec_export.workers import Workers

_CLIPS_A_JOB = 50
_LONGEST_RUN = 100  # glimpses; a longer track is cut short

_library = functools.cache(MocapLibrary)


def _render(mocap: Path, body: BodyNetwork | None, seed: int, numbers: range) -> bytes:
    cv2.setNumThreads(1)
    generators = (np.random.default_rng([seed, number]) for number in numbers)
    logging.disable(logging.WARNING)  # some clips have too few frames a second on purpose
    try:
        return b"".join(
            clip_lessons(training_clip(_library(mocap), rng), body, rng).tobytes() for rng in generators
        )
    finally:
        logging.disable(logging.NOTSET)


def render_course(
    mocap: Path, body: BodyNetwork | None, clips: range, seed: int, path: Path, workers: Workers
) -> NDArray[Any]:
    """The lessons of the clips with these numbers, mapped from `path`. A stopped run goes on where it was.

    `body` steers the glimpses. Each clip has its own seed, so any number of workers gives the same file.
    """
    _library(mocap)  # a wrong folder fails here, and not in a worker
    ledger = path.with_suffix(".json")
    done = json.loads(ledger.read_text()) if ledger.exists() else {"clips": 0, "bytes": 0}
    batches = [
        clips[first : first + _CLIPS_A_JOB] for first in range(done["clips"], len(clips), _CLIPS_A_JOB)
    ]
    with path.open("ab") as file:
        if file.tell() < done["bytes"]:
            raise DataError(f"{path} has been cut short: delete its folder and start again")
        file.truncate(done["bytes"])
        rendered = workers.map(_render, [(mocap, body, seed, batch) for batch in batches], "rendering")
        for lessons, batch in zip(rendered, batches, strict=True):
            done = {"clips": done["clips"] + len(batch), "bytes": done["bytes"] + file.write(lessons)}
            file.flush()
            with atomic_path(ledger) as partial:
                partial.write_text(json.dumps(done))
    return np.memmap(path, LESSON, mode="c")


class Batch(NamedTuple):
    """Whole tracks, but for the last. Each lesson's row in the course, its track, and its place in that."""

    rows: NDArray[np.intp]
    tracks: NDArray[np.intp]
    steps: NDArray[np.intp]


def batches(starts: NDArray[np.intp], total: int, size: int, rng: np.random.Generator) -> Iterator[Batch]:
    """One pass, in random order, over the tracks that begin at `starts` among `total` lessons."""
    order = rng.permutation(len(starts))
    lengths = np.minimum(np.diff(starts, append=total), _LONGEST_RUN)[order]
    ends, first = np.cumsum(lengths), 0
    while (last := int(np.searchsorted(ends, ends[first] - lengths[first] + size))) < len(ends):
        own = lengths[first : last + 1]
        tracks = np.repeat(np.arange(len(own)), own)[:size]
        steps = np.arange(size) - (np.cumsum(own) - own)[tracks]
        yield Batch(starts[order[first + tracks]] + steps, tracks, steps)
        if (first := last + 1) == len(ends):
            return
