"""`harec run`."""

from pathlib import Path
from typing import Any

import click

from harec_edge.cli.options import (
    model_option,
    positive,
    rectangle,
    source_options,
    threshold_option,
)
from harec_edge.cli.stopping import on_stop_signal


@click.command()
@click.argument("source", envvar="HAREC_SOURCE")
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each event.")
@click.option(
    "-o",
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="VIDEO",
    help="Write a video with boxes, ids and labels.",
)
@click.option("--preview", is_flag=True, help="Show the same live in a browser, on this machine only.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="PORT",
    show_default=True,
    help="The preview's port; 0 picks a free one.",
)
@click.option(
    "--debug", is_flag=True, help="Add the foreground, radial bins and flow to --out and --preview."
)
@threshold_option(help="The confidence that a label's events need. Repeatable.")
@click.option(
    "--ignore",
    type=rectangle,
    metavar="X,Y,WIDTH,HEIGHT",
    multiple=True,
    help="An area to ignore, in pixels. Repeatable.",
)
@click.option(
    "--people-only/--no-people-only",
    default=None,
    help="Follow people alone, or whatever moves, such as animals.  [default: as the model says]",
)
@click.option(
    "--skip/--no-skip",
    default=True,
    help="Decode few frames while nothing moves, or every frame, as --out and --preview do.  [default: skip]",
)
@source_options
@click.option(
    "--timeout",
    type=positive,
    default=3.0,
    metavar="SECONDS",
    show_default=True,
    help="Silence after which a live source or a pipe is lost.",
)
def run(
    source: str,
    model: str,
    as_json: bool,
    out: Path | None,
    preview: bool,
    port: int,
    debug: bool,
    thresholds: tuple[tuple[str, float], ...],
    ignore: tuple[tuple[int, int, int, int], ...],
    people_only: bool | None,
    skip: bool,
    timeout: float,
    **of_source: Any,
) -> None:
    """Print the actions in a video or camera as they happen.

    SOURCE is a video file, a folder of images, a USB camera's number, `picamera`, a stream's URL, or `-`
    for a pipe. The variable HAREC_SOURCE can give it instead, to keep a password out of the process list.
    """
    on_stop_signal()
    from harec_edge.cli.camera_loop import watch
    from harec_edge.cli.outputs import open_outputs
    from harec_edge.files import refuse_overwriting
    from harec_edge.recognizer import Recognizer
    from harec_edge.sources import open_source

    if debug and not (out or preview):
        raise click.UsageError("--debug changes the picture, so it needs --out or --preview")
    if out:
        refuse_overwriting(out, Path("/dev/stdin" if source == "-" else source), Path(model))
    recognizer = Recognizer(
        model, ignore=list(ignore) or None, thresholds=dict(thresholds), people_only=people_only
    )
    skip_still = skip and not (out or preview)
    with open_source(source, timeout_s=timeout, skip_still=skip_still, **of_source) as frames:
        on_stop_signal(frames.stop)
        with open_outputs(
            frames, recognizer, as_json=as_json, out=out, preview_port=port if preview else None, debug=debug
        ) as outputs:
            totals = watch(frames, recognizer, outputs, real_time=preview)
    if frames.cut_short:
        raise click.exceptions.Exit(1)  # The source has already said where it stopped.
    if not totals.events and not as_json:
        click.echo(f"No events in {totals.frames} frames.", err=True)
