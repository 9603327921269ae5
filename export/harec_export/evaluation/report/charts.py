"""Lays a threshold curve out for the template, in shares of the plot's width and height."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from harec_export.evaluation.continuous.judging import CurvePoint

_MOST_STEPS = 5


class Axis(NamedTuple):
    """It runs from 0 to `top`. Each tick is a share of its length, with a text."""

    title: str
    top: float
    ticks: list[tuple[float, str]]


class Dot(NamedTuple):
    """`note` is empty but for the model's own threshold and the one in use."""

    x: float
    y: float
    point: CurvePoint
    note: str


class Chart(NamedTuple):
    x: Axis
    y: Axis
    dots: list[Dot]


def chart(curve: Sequence[CurvePoint], own: float | None, in_use: float) -> Chart:
    """Recall against false events an hour; or, for a label with no rows, those against the threshold."""
    rates = [point.false_per_hour for point in curve]
    false = _axis("False events an hour", max(rates) or 1.0)
    if curve[0].found.total:
        x, xs = false, rates
        y, ys = _axis("Recall", 1.0, ".0%"), [point.found.share or 0.0 for point in curve]
    else:
        x, xs = _axis("Threshold", 1.0), [point.threshold for point in curve]
        y, ys = false, rates
    notes = {in_use: "in use", own: "the model's"}
    dots = [
        Dot(across / x.top, up / y.top, point, notes.get(point.threshold, ""))
        for across, up, point in zip(xs, ys, curve, strict=True)
    ]
    return Chart(x, y, dots)


def _axis(title: str, largest: float, style: str = "g") -> Axis:
    unit = 10.0 ** math.floor(math.log10(largest / _MOST_STEPS))
    step = next(unit * factor for factor in (1, 2, 5, 10, 20) if unit * factor * _MOST_STEPS >= largest)
    steps = math.ceil(largest / step)
    return Axis(title, steps * step, [(n / steps, format(n * step, style)) for n in range(steps + 1)])
