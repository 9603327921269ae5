"""One answer from clips that several cameras filmed at once."""

import heapq
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from harec_edge.errors import DataError
from harec_edge.events.fusion import Fusion
from harec_edge.features.stream import Sighting
from harec_edge.results import Prediction
from harec_export.data.dataset import Clip
from harec_export.data.splits import column_values
from harec_export.evaluation.scoring import ClipResult, count_votes


def check_fusable(clips: Sequence[Clip], column: str) -> None:
    """Raises unless the clips that share a value of `column` also share a label."""
    first: dict[str, Clip] = {}
    for value, clip in zip(column_values(clips, column), clips, strict=True):
        other = first.setdefault(value, clip)
        if other.label != clip.label:
            raise DataError(
                f"cannot fuse by {column}: {other.name} and {clip.name} share {value!r}, "
                f"but are labelled {other.label!r} and {clip.label!r}"
            )


def fused_label(views: Sequence[ClipResult]) -> str | None:
    """The verdict on a `MultiCamera`'s answers to clips that start together."""
    return views[0].verdict(count_votes(fused_predictions(views)))


def fused_predictions(views: Sequence[ClipResult]) -> Iterator[Prediction]:
    """What a `MultiCamera` returns when it is handed, at each moment, the frames taken then."""
    labels = sorted({label for view in views for label in view.info.labels})  # folds may differ in them
    fusion, previous = Fusion(replace(views[0].info, labels=tuple(labels))), 0.0
    merged = heapq.merge(
        *(_timed(camera, view, labels) for camera, view in enumerate(views)), key=itemgetter(0)
    )
    for time, together in itertools.groupby(merged, itemgetter(0)):
        yield fusion.update({camera: sighting for _, camera, sighting in together}, time, time - previous)
        previous = time


def _timed(camera: int, view: ClipResult, labels: list[str]) -> Iterator[tuple[float, int, Sighting]]:
    probabilities = np.zeros((len(view.probabilities), len(labels)), np.float32)
    probabilities[:, [labels.index(label) for label in view.info.labels]] = view.probabilities
    for seen, rows in view.trace.replay(probabilities):
        yield round(seen.time - view.trace.times[0], 6), camera, (seen, rows)
