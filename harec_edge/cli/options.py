"""Options that several commands share, and the forms of their values."""

import functools
import math
import re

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


def threshold(text: str) -> tuple[str, float]:
    label, confidence = _fields(r"(.+)=(\d*\.?\d+)", text, "a label and a confidence, such as fall=0.8")
    return label, float(confidence)


threshold_option = functools.partial(
    click.option, "--threshold", "thresholds", type=threshold, metavar="LABEL=CONFIDENCE", multiple=True
)
model_option = click.option(
    "-m", "--model", default="builtin", metavar="MODEL", show_default=True, help="An ONNX model."
)
fps_option = click.option(
    "--fps",
    type=positive,
    metavar="RATE",
    help="Frames a second of an image folder or a camera; replaces a file's own timestamps.",
)
camera_size_option = click.option(
    "--size", type=frame_size, metavar="WxH", help="Picture size to ask of a camera.  [default: 640x480]"
)
