"""Options that several commands share."""

import math
import re
from typing import Any

import click


class Numbers(click.ParamType):
    """Whole numbers in a stated form, such as WIDTHxHEIGHT."""

    def __init__(self, form: str, pattern: str) -> None:
        self.name = form
        self._pattern = pattern

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, ...]:
        match = re.fullmatch(self._pattern, value.replace(" ", ""))
        if not match:
            self.fail(f"expected {self.name}, got {value!r}", param, ctx)
        return tuple(int(number) for number in match.groups())


class Threshold(click.ParamType):
    """A label and a confidence."""

    name = "LABEL=CONFIDENCE"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[str, float]:
        match = re.fullmatch(r"(.+)=([0-9]*\.?[0-9]+)", value)
        if not match:
            self.fail(f"expected {self.name}, such as fall=0.8, got {value!r}", param, ctx)
        return match[1], float(match[2])


class Positive(click.ParamType):
    """Unlike click's FloatRange, it refuses NaN and infinity."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number: float = click.FLOAT.convert(value, param, ctx)
        if not 0 < number < math.inf:
            self.fail(f"expected a positive number, got {value}", param, ctx)
        return number


POSITIVE = Positive()
SIZE = Numbers("WIDTHxHEIGHT", r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})")
BOX = Numbers("X,Y,WIDTH,HEIGHT", r"(\d+),(\d+),(\d+),(\d+)")

model_option = click.option(
    "-m", "--model", default="builtin", metavar="MODEL", show_default=True, help="An ONNX model."
)
fps_option = click.option(
    "--fps",
    type=POSITIVE,
    metavar="RATE",
    help="Frames a second of an image folder or a camera; replaces a file's own timestamps.",
)
camera_size_option = click.option(
    "--size", type=SIZE, help="Picture size to ask of a camera.  [default: 640x480]"
)
