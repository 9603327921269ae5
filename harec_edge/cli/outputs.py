"""What listens to the camera loop: the terminal, the annotated video and the preview."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from harec_edge.cli.camera_loop import Listener
from harec_edge.cli.printing import print_events
from harec_edge.recognizer import Recognizer
from harec_edge.results import Event, Prediction
from harec_edge.sources import Source
from harec_edge.sources.picture import Picture
from harec_edge.sources.writer import VideoWriter

if TYPE_CHECKING:  # these need the [view] extra
    from harec_edge.view.painter import Painter
    from harec_edge.view.preview import Preview


class EventPrinter(Listener):
    """Calls `stop` when the reader of the pipe has gone."""

    def __init__(self, as_json: bool, stop: Callable[[], None]) -> None:
        self._as_json = as_json
        self._stop = stop

    def on_events(self, events: Sequence[Event], epoch: float | None) -> None:
        if not print_events(events, self._as_json, epoch):
            self._stop()


class VideoOutput(Listener):
    def __init__(self, writer: VideoWriter, painter: Painter) -> None:
        self._writer = writer
        self._painter = painter

    def on_frame(self, picture: Picture, previous: Picture, prediction: Prediction) -> None:
        self._writer.write(self._painter.paint(picture, previous, prediction), picture.timestamp)


class PreviewOutput(Listener):
    def __init__(self, preview: Preview, painter: Painter) -> None:
        self._preview = preview
        self._painter = painter

    def on_events(self, events: Sequence[Event], epoch: float | None) -> None:
        self._preview.events.extend(events)

    def on_frame(self, picture: Picture, previous: Picture, prediction: Prediction) -> None:
        if self._preview.wanted:
            self._preview.show(self._painter.paint(picture, previous, prediction), prediction)


@contextmanager
def open_outputs(
    source: Source,
    recognizer: Recognizer,
    *,
    as_json: bool = False,
    out: Path | None = None,
    preview_port: int | None = None,
    debug: bool = False,
) -> Iterator[list[Listener]]:
    """The listeners that a command's options ask for. The video is complete when the block ends."""
    listeners: list[Listener] = [EventPrinter(as_json, source.stop)]
    with ExitStack() as stack:
        if out or preview_port is not None:
            from harec_edge.view.painter import Painter

            painter = Painter(recognizer, debug)
        if preview_port is not None:
            from harec_edge.view.preview import Preview

            preview = Preview(preview_port)
            click.echo(f"Preview at {preview.url}", err=True)
            listeners.append(PreviewOutput(preview, painter))
        if out:
            listeners.append(VideoOutput(stack.enter_context(VideoWriter(out, source.fps)), painter))
        yield listeners
