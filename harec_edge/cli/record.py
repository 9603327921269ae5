"""`harec record`."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harec_edge.cli.options import positive, source_options
from harec_edge.cli.stopping import on_stop_signal
from harec_edge.errors import SourceError

if TYPE_CHECKING:
    from harec_edge.sources.picture import Picture

# Sharp enough that a model learns the person and not the compression.
_QUALITY_CRF = 18


def _check_label(_context: click.Context, _parameter: click.Parameter, label: str) -> str:
    label = label.strip()
    if not label or label.startswith(".") or not label.isprintable() or "/" in label or "\\" in label:
        raise click.BadParameter(f"expected a folder name, with no slash and no leading dot, got {label!r}")
    return label


@click.command()
@click.argument("label", callback=_check_label)
@click.option(
    "--to",
    "data",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DATA",
    help="The data set's folder; clips go in DATA/LABEL.",
)
@click.option(
    "--source", default="0", envvar="HAREC_SOURCE", show_default=True, help="Anything that `harec run` reads."
)
@click.option(
    "--takes",
    type=click.IntRange(min=1),
    default=3,
    metavar="N",
    show_default=True,
    help="How many clips to record.",
)
@click.option(
    "--seconds", type=positive, default=4.0, metavar="SECONDS", show_default=True, help="The length of each."
)
@click.option(
    "--countdown",
    type=click.IntRange(min=0),
    default=3,
    metavar="SECONDS",
    show_default=True,
    help="Time to get in place before each take from a live source.",
)
@source_options
def record(
    label: str,
    data: Path,
    source: str,
    takes: int,
    seconds: float,
    countdown: int,
    **of_source: Any,
) -> None:
    """Record clips of one action into a data set.

    Earlier clips are never replaced. Ctrl-C keeps the take so far.
    """
    on_stop_signal()
    from harec_edge.sources import open_source

    # The random part keeps names apart whatever the clock says, and a Pi has no battery for its clock.
    session = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(4).hex()}"
    with open_source(source, reconnect=False, **of_source) as frames:
        on_stop_signal(frames.stop)
        data.mkdir(parents=True, exist_ok=True)  # A wrong path fails before anyone starts acting.
        pictures = frames.pictures()
        for take in range(1, takes + 1):
            first = _count_down(pictures, countdown if frames.live else 0)
            if first is None:
                click.echo(f"Stopped after {take - 1} of {takes} takes.", err=True)
                break
            click.echo(f"Recording {label}, take {take} of {takes}", err=True)
            _record_take(first, pictures, data / label / f"{session}-{take}.mp4", seconds, frames.fps)
    if frames.cut_short:
        raise click.exceptions.Exit(1)


def _count_down(pictures: Iterator[Picture], seconds: int) -> Picture | None:
    """The first picture after the countdown, or None if the source ends or is stopped."""
    go = time.monotonic() + seconds
    announced = None
    for picture in pictures:
        remaining = math.ceil(go - time.monotonic())
        if remaining <= 0:
            return picture
        if remaining != announced:
            click.echo(f"{remaining}...", err=True)
            announced = remaining
    return None


def _record_take(first: Picture, pictures: Iterator[Picture], path: Path, seconds: float, fps: float) -> None:
    from harec_edge.sources.writer import VideoWriter

    # The last frame is shown for one period; half of another allows for jitter.
    last_timestamp = first.timestamp + seconds - 1.5 / fps
    picture: Picture | None = first
    loss = None
    with VideoWriter(path, fps, crf=_QUALITY_CRF) as writer:
        try:
            while picture:
                writer.write(picture.pixels(colour=True), picture.timestamp)
                picture = next(pictures, None) if picture.timestamp < last_timestamp else None
        except SourceError as error:
            loss = error  # The take so far is worth keeping.
    click.echo(f"Saved {path} ({writer.frame_count} frames)")
    if loss:
        raise loss
