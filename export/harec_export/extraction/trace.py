"""What the feature stream saw in one clip, packed into arrays that can be cached and replayed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, Self, get_args

import numpy as np
from numpy.typing import NDArray

from harec_edge.features.stream import Observation, Sighting
from harec_edge.results import Box, Posture, Status

_STATUSES: tuple[Status, ...] = get_args(Status)
_POSTURES: tuple[Posture | None, ...] = (None, *get_args(Posture))

PART_FRAMES = 2000  # Only so many at a time are Python objects, which are ten times the size of their arrays.


class Rows(Protocol):
    """An array of rows, or what reads them from disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, rows: slice | NDArray[np.intp], /) -> NDArray[np.float32]: ...


class Trace(NamedTuple):
    """Every `Observation` of a clip."""

    times: NDArray[np.float64]  # [frames]
    statuses: NDArray[np.uint8]  # [frames]
    people: NDArray[np.int32]  # [boxes, 7]: frame, id, box, posture; the most prominent of a frame first
    described: NDArray[np.int32]  # [windows, 2]: frame, id
    features: Rows  # [windows, size]
    warnings: NDArray[np.str_]  # the decoder's, kept so that a cached run repeats them

    @classmethod
    def pack(cls, observations: Sequence[Observation], size: int, warnings: Sequence[str]) -> Self:
        numbered = list(enumerate(observations))
        people = [
            (frame, person, *box, _POSTURES.index(seen.postures.get(person)))
            for frame, seen in numbered
            for person, box in seen.people
        ]
        answered = [(frame, seen) for frame, seen in numbered if seen.features is not None]
        described = [(frame, person) for frame, seen in answered for person in seen.described]
        features = [seen.features for seen in observations if seen.features is not None]
        return cls(
            np.array([seen.time for seen in observations], np.float64),
            np.array([_STATUSES.index(seen.status) for seen in observations], np.uint8),
            np.array(people, np.int32).reshape(-1, 7),
            np.array(described, np.int32).reshape(-1, 2),
            np.concatenate([np.empty((0, size), np.float32), *features]),
            np.array(warnings, np.str_),
        )

    @property
    def seconds(self) -> float:
        """The clip's length, counting the time that its last frame is shown."""
        frames = len(self.times)
        return float(np.ptp(self.times)) * frames / max(frames - 1, 1)

    def prominent_windows(self) -> NDArray[np.intp]:
        """The rows of `features` that describe their frame's most prominent person."""
        first_of_frame = np.searchsorted(self.people[:, 0], self.described[:, 0])
        return np.flatnonzero(self.people[first_of_frame, 1] == self.described[:, 1])

    def replay(self, probabilities: Rows) -> Iterator[Sighting]:
        """Each observation again, less its features, with its rows of `probabilities`."""
        edges = np.arange(len(self.times) + 1)
        boxes, windows = (np.searchsorted(each[:, 0], edges) for each in (self.people, self.described))
        for first in range(0, len(self.times), PART_FRAMES):
            part = slice(first, first + PART_FRAMES + 1)
            yield from self._replay_part(first, boxes[part].tolist(), windows[part].tolist(), probabilities)

    def _replay_part(
        self, first: int, boxes: list[int], windows: list[int], probabilities: Rows
    ) -> Iterator[Sighting]:
        """`boxes` and `windows` are the edges between the rows of frames, from frame `first` on."""
        listed = self.people[boxes[0] : boxes[-1]].tolist()
        people: list[tuple[int, Box]] = [(row[1], tuple(row[2:6])) for row in listed]
        postures = [(row[1], _POSTURES[row[6]]) for row in listed]
        frames = slice(first, first + len(boxes) - 1)
        for frame, (time, status) in enumerate(
            zip(self.times[frames].tolist(), self.statuses[frames].tolist(), strict=True)
        ):
            rows = slice(windows[frame], windows[frame + 1])
            own = slice(boxes[frame] - boxes[0], boxes[frame + 1] - boxes[0])
            known = {person: posture for person, posture in postures[own] if posture}
            described = tuple(self.described[rows, 1].tolist())
            seen = Observation(time, _STATUSES[status], tuple(people[own]), described, None, known)
            yield seen, probabilities[rows] if described else None
