"""One answer from clips that several cameras filmed at once."""

from collections.abc import Sequence

import numpy as np

from harec_edge.errors import DataError
from harec_edge.multicamera import fuse_scores
from harec_export.dataset import Clip
from harec_export.scoring import ClipResult, count_votes
from harec_export.splits import column_values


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
    """Fuses the views frame by frame, as `MultiCamera` does, and then votes. They start together."""
    elapsed = [view.times - view.times[0] for view in views]
    longest = max(elapsed, key=lambda times: times[-1])
    # Each view's nearest frame, or -1 once it has ended.
    frames = [np.interp(longest, own, np.arange(len(own)), right=-1).round().astype(int) for own in elapsed]
    answers = []
    for moment in np.transpose(frames).tolist():
        current = [view.predictions[frame] for view, frame in zip(views, moment, strict=True) if frame >= 0]
        if scores := [prediction.people[0].scores for prediction in current if prediction.label is not None]:
            answers.append(max(fuse_scores(scores).items(), key=lambda item: item[1]))
    return views[0].verdict(count_votes(answers))
