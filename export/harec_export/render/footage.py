"""Rendered video, with the truth about the people in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from harec_export.render.camera import Camera
from harec_export.render.sensor import Image, Lens
from harec_export.render.skeleton import Floats, Span


@dataclass(frozen=True)
class Actor:
    spans: tuple[Span, ...]
    boxes: Floats  # [frames, 4]: x, y, width and height of what shows of them
    pixels: Floats  # [frames, 23, 2]: where their joints are in the picture, hidden or not
    joints: Floats  # [frames, 23, 3]: where they are in the room, scaled to an average adult

    @classmethod
    def seen(
        cls,
        spans: tuple[Span, ...],
        joints: Floats,
        scale: float,
        coverage: NDArray[np.int32],
        camera: Camera,
        lens: Lens,
    ) -> "Actor":
        """`coverage` is that of their solids, [frames, solids, 5]."""
        low, high = coverage[..., 1:3].min(axis=1), coverage[..., 3:].max(axis=1)
        middle = (low + high) / 2
        # The middles of the edges, because a lens bows a box.
        edges = lens.points(
            np.stack([np.where(axis, side, middle) for side in (low, high) for axis in np.eye(2)], 1)
        )
        corner = np.clip(edges.min(axis=1), 0, lens.size)
        sides = (np.clip(edges.max(axis=1), 0, lens.size) - corner) * coverage[..., 0].any(
            axis=1, keepdims=True
        )
        return cls(spans, np.hstack([corner, sides]), lens.points(camera.project(joints)), joints / scale)


@dataclass(frozen=True)
class Footage:
    frames: list[Image]
    times: Floats
    actors: tuple[Actor, ...]
    vacant: Sequence[Image] = ()  # the room just before, with nobody in it

    def emptied(self, interval_s: float) -> "Footage":
        """The same, followed by the vacant room: everyone is gone between two frames."""
        extra = len(self.vacant)

        def padded(values: Floats, mode: Literal["constant", "edge"]) -> Floats:
            return np.pad(values, [(0, extra)] + [(0, 0)] * (values.ndim - 1), mode)

        actors = tuple(
            Actor(
                each.spans,
                padded(each.boxes, "constant"),
                padded(each.pixels, "edge"),
                padded(each.joints, "edge"),
            )
            for each in self.actors
        )
        times = np.append(self.times, self.times[-1] + interval_s * np.arange(1, extra + 1))
        return replace(self, frames=[*self.frames, *self.vacant], times=times, actors=actors)

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        """Frames with their timestamps, as a source gives them."""
        return zip(self.frames, self.times.tolist(), strict=True)
