"""Everything that shapes a model's features. A model file carries these, so training and inference agree."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from harec_edge import _core
from harec_edge.errors import HarecValueError

Statistic = Literal["mean", "deviation", "latest"]

MAX_EMBEDDING = 4096

_STATISTICS = {
    "mean": _core.Statistic.MEAN,
    "deviation": _core.Statistic.DEVIATION,
    "latest": _core.Statistic.LATEST,
}
_BACKGROUNDS = ("adaptive", "gaussian")


def _check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise HarecValueError(f"expected one of {', '.join(map(str, choices))} as {name}, got {value!r:.60}")


@dataclass(frozen=True)
class Block:
    """A stretch of the feature row: one statistic of one descriptor over one stretch of time.

    The stretch is the `part`-th, oldest first, of `parts` equal parts of the last `window_s` seconds, or
    of all the time that the person has been seen if that is less. `normalise` takes signed square roots
    and scales them to unit length, or less where they are mere noise. `weight` multiplies the result.
    """

    descriptor: str
    statistic: Statistic = "mean"
    window_s: float = 1.0
    part: int = 0
    parts: int = 1
    normalise: bool = False
    weight: float = 1.0

    def __post_init__(self) -> None:
        _check_choice("descriptor", self.descriptor, tuple(_core.DESCRIPTOR_SIZES))
        _check_choice("statistic", self.statistic, tuple(_STATISTICS))

    @property
    def size(self) -> int:
        return _core.DESCRIPTOR_SIZES[self.descriptor]

    @property
    def name(self) -> str:
        """Such as `radial`, `flow/deviation/1s` or `flow/mean/2s/3of3`."""
        if self.statistic == "latest":
            return self.descriptor
        part = f"/{self.part + 1}of{self.parts}" if self.parts > 1 else ""
        return f"{self.descriptor}/{self.statistic}/{self.window_s:g}s{part}"


@dataclass(frozen=True)
class FeatureSettings:
    """The blocks of a feature row, how often people are looked at and described, and how they are found.

    `embedding` is the size of the body network's embedding if that follows the blocks in a row, else 0.
    With `people_only`, what moves is followed only if the body network takes it for a person.
    """

    blocks: tuple[Block, ...]
    look_interval_s: float = 0.06
    answer_interval_s: float = 0.2
    background: Literal["adaptive", "gaussian"] = "adaptive"
    cropped: bool = False
    masks: bool = False
    embedding: int = 0
    people_only: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", tuple(self.blocks))
        _check_choice("background", self.background, _BACKGROUNDS)
        for name in ("cropped", "masks", "people_only"):
            _check_choice(name, getattr(self, name), (False, True))
        if type(self.embedding) is not int or not 0 <= self.embedding <= MAX_EMBEDDING:
            raise HarecValueError(
                f"expected 0 to {MAX_EMBEDDING} values as embedding, got {self.embedding!r:.60}"
            )
        self.native()

    @property
    def size(self) -> int:
        return sum(block.size for block in self.blocks) + self.embedding

    def slices(self) -> dict[str, slice]:
        """Where each block lies in a feature row, by its name."""
        places, start = {}, 0
        for block in self.blocks:
            places[block.name] = slice(start, start + block.size)
            start += block.size
        return places

    def native(self) -> _core.Settings:
        """The same for the core, which holds the limits."""
        gaussian = self.background == "gaussian"
        try:
            blocks = [
                (
                    b.descriptor,
                    _STATISTICS[b.statistic],
                    b.window_s,
                    b.part,
                    b.parts,
                    b.normalise,
                    b.weight,
                )
                for b in self.blocks
            ]
            return _core.Settings(
                blocks, self.look_interval_s, self.answer_interval_s, gaussian, self.cropped, self.people_only
            )
        except ValueError as error:
            raise HarecValueError(f"wrong feature settings: {error}") from None
        except (TypeError, AttributeError, KeyError):
            raise HarecValueError("wrong feature settings: a value has the wrong type") from None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"blocks": [asdict(block) for block in self.blocks]}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls(**{**values, "blocks": tuple(Block(**block) for block in values["blocks"])})
        except (KeyError, TypeError) as error:
            raise HarecValueError(f"wrong feature settings: {error!r:.200}") from None


# The order of movements and what varied, over two seconds. Over longer, an action in a live stream would be
# mixed with whatever came before it, which training clips seldom show.
DEFAULT_SETTINGS = FeatureSettings(
    (
        *(Block("flow", window_s=2, part=part, parts=3, normalise=True) for part in range(3)),
        Block("flow", "deviation", window_s=2, normalise=True),
        Block("change", "deviation", window_s=2, normalise=True),
        Block("edges", window_s=1, normalise=True),
        Block("edges", "deviation", window_s=2, normalise=True, weight=1.3),
        Block("trajectory", window_s=1, weight=0.5),
    ),
    look_interval_s=0.03,
)
