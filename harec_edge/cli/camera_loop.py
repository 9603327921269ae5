"""The loop behind `harec run` and `harec demo`."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import click

from harec_edge.cli.printing import print_events
from harec_edge.cli.stopping import on_stop_signal
from harec_edge.recognizer import Recognizer
from harec_edge.sources import Source
from harec_edge.sources.writer import VideoWriter


class Totals(NamedTuple):
    frames: int
    events: int
    last_timestamp: float
    predict_s: float


def watch(
    source: Source,
    recognizer: Recognizer,
    *,
    as_json: bool = False,
    out: Path | None = None,
    preview_port: int | None = None,
    debug: bool = False,
) -> Totals:
    """Prints the source's events until it ends, a signal comes or the reader goes."""
    on_stop_signal(source.stop)
    preview = None
    if out or preview_port is not None:
        from harec_edge.view.painter import paint
    if preview_port is not None:
        from harec_edge.view.preview import Preview

        preview = Preview(preview_port)
        click.echo(f"Preview at {preview.url}", err=True)

    frames = events = 0
    predict_s = timestamp = 0.0
    epoch = previous = None
    began = time.monotonic()
    with ExitStack() as stack:
        writer = stack.enter_context(VideoWriter(out, source.fps)) if out else None
        try:
            for picture in source.pictures():
                timestamp = picture.timestamp
                if source.live:
                    # Taken afresh each frame: over weeks the camera's clock drifts, and ours gets set.
                    epoch = time.time() - timestamp
                elif preview:
                    time.sleep(min(max(began + timestamp - time.monotonic(), 0), 1))
                grey = picture.pixels(colour=False)
                before = time.perf_counter()
                prediction = recognizer.predict(grey, timestamp)
                predict_s += time.perf_counter() - before
                frames += 1
                if prediction.events:
                    events += len(prediction.events)
                    if preview:
                        preview.events.extend(prediction.events)
                    if not print_events(prediction.events, as_json, epoch):
                        source.stop()
                if writer or (preview and preview.wanted):
                    painted = paint(picture, previous or picture, prediction, recognizer, debug)
                    if writer:
                        writer.write(painted, timestamp)
                    if preview:
                        preview.show(painted, prediction)
                previous = picture
        finally:
            # Whatever ends the run, each start that was printed gets its end.
            last_events = recognizer.finish()
            print_events(last_events, as_json, epoch)
    return Totals(frames, events + len(last_events), timestamp, predict_s)
