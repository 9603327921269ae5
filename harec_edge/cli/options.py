"""Options that several commands share, and the forms of their values."""

import functools
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click


def _fields(pattern: str, text: str, form: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise click.BadParameter(f"expected {form}, got {text!r}")
    return match.groups()


def positive(text: str | float) -> float:
    """Unlike click's FloatRange, it refuses NaN and infinity."""
    number = float(text)
    if not 0 < number < math.inf:
        raise click.BadParameter(f"expected a positive number, got {text}")
    return number


def frame_size(text: str) -> tuple[int, ...]:
    return tuple(map(int, _fields(r"([1-9]\d{1,3})[xX]([1-9]\d{1,3})", text, "a size such as 640x480")))


def rectangle(text: str) -> tuple[int, ...]:
    return tuple(map(int, _fields(r"(\d+), *(\d+), *(\d+), *(\d+)", text, "X,Y,WIDTH,HEIGHT")))


def ratio(text: str) -> float:
    wide, tall = _fields(r"(\d*\.?\d+)(?:[:/](\d*\.?\d+))?", text, "a ratio such as 2, 0.5 or 16:11")
    return float(wide) / positive(tall or 1)


def threshold(text: str) -> tuple[str, float]:
    label, confidence = _fields(r"(.+)=(\d*\.?\d+)", text, "a label and a confidence, such as fall=0.8")
    return label, float(confidence)


threshold_option = functools.partial(
    click.option, "--threshold", "thresholds", type=threshold, metavar="LABEL=CONFIDENCE", multiple=True
)
model_option = click.option(
    "-m", "--model", default="builtin", metavar="MODEL", show_default=True, help="An ONNX model."
)
_SOURCE_OPTIONS = (
    click.option(
        "--fps",
        type=positive,
        metavar="RATE",
        help="Frames a second of an image folder or a camera; replaces a file's own timestamps.",
    ),
    click.option(
        "--size", type=frame_size, metavar="WxH", help="Picture size to ask of a camera.  [default: 640x480]"
    ),
    click.option(
        "--rotate",
        type=int,
        default=0,
        metavar="DEGREES",
        help="Turn the picture clockwise: 180 for a camera that is upside down, or 90 or 270.",
    ),
    click.option(
        "--pixel-ratio",
        type=ratio,
        metavar="W:H",
        help="A pixel's shape, if the video does not declare it: 1:2 where people look half their height.",
    ),
    click.option(
        "--certificate",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="PEM",
        help="Trust this certificate for https and rtsps: the camera's own, or its issuer's.",
    ),
)


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds options that are named as `open_source`'s arguments."""
    for option in reversed(_SOURCE_OPTIONS):
        command = option(command)
    return command
