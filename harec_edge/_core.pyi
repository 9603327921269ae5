from collections.abc import Sequence
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harec_edge.results import Box

MIN_FRAME_SIDE: int
MAX_FRAME_SIDE: int
MAX_PEOPLE: int
PATCH_SHAPE: tuple[int, int, int]
GEOMETRY_SIZE: int
GLIMPSE_SECONDS: float
DESCRIPTOR_SIZES: dict[str, int]

class Status(IntEnum):
    OK = ...
    CALIBRATING = ...
    NO_SIGNAL = ...

class Statistic(IntEnum):
    MEAN = ...
    DEVIATION = ...
    LATEST = ...

class Settings:
    def __init__(
        self,
        blocks: Sequence[tuple[str, Statistic, float, int, int, bool, float]],
        look_interval: float,
        answer_interval: float,
        gaussian_background: bool,
        cropped: bool,
        people_only: bool,
        /,
    ) -> None: ...

Shown: TypeAlias = tuple[
    Status, tuple[tuple[int, Box], ...], tuple[int, ...], NDArray[np.float32] | None, tuple[Any, ...] | None
]

class Pipeline:
    def __init__(self, settings: Settings, /) -> None: ...
    def push(
        self,
        frame: NDArray[np.uint8],
        elapsed: float,
        boxes: Sequence[Sequence[float]] | None,
        mask: NDArray[Any] | None,
        /,
    ) -> Shown: ...
    def follow(
        self,
        original: Pipeline,
        frame: NDArray[np.uint8],
        elapsed: float,
        map: Sequence[float],
        mask: NDArray[Any] | None,
        /,
    ) -> Shown: ...
    def steer(self, answers: NDArray[np.float32], /) -> tuple[tuple[int, Box], ...]: ...
    def targets(self) -> tuple[int, ...]: ...
    def remember(self) -> tuple[Any, ...]: ...
    def recall(self, memory: tuple[Any, ...], /) -> None: ...
    def foreground(self) -> NDArray[np.uint8] | None: ...
    def ignore(self, mask: NDArray[Any], /) -> None: ...
    def reset(self) -> None: ...

class Descriptor:
    def __init__(self, name: str, /) -> None: ...
    def describe(
        self, frame: NDArray[np.uint8], box: Sequence[float], silhouette: NDArray[Any], elapsed: float
    ) -> NDArray[np.float32]: ...

def patch_flow(
    previous: NDArray[np.uint8], frame: NDArray[np.uint8], box: Sequence[float], /
) -> tuple[NDArray[np.float32], NDArray[np.float32], tuple[float, float, float, float]]: ...
def vector_instructions() -> str: ...
