"""Renders videos that stand in for a camera in the tutorial: `python examples/stand_in_videos.py FOLDER`."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import click

from harec_edge.sources.picture import Pixels
from harec_edge.sources.writer import VideoWriter
from harec_export.render import render_action

FPS = 15
TAKE_FRAMES = 2 * FPS
TAKES = 4


def takes(action: str) -> Iterator[list[Pixels]]:
    """Two seconds of the action, each time by another figure in another room."""
    for seed in itertools.count():
        clip = render_action(action, seed, fps=FPS)
        span = next(span for span in clip.actors[0].spans if span.label == action)
        frames = [frame for frame, time in clip if span.start <= time < span.end]
        if (spare := len(frames) - TAKE_FRAMES) >= 0:
            yield frames[spare // 2 :][:TAKE_FRAMES]


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Write ACTION.mp4 to record from, and new-ACTION.mp4 to try the model on."""
    for action in ("jump", "walk", "bend"):
        performed = takes(action)
        for name, count in ((action, TAKES), (f"new-{action}", 1)):
            with VideoWriter(folder / f"{name}.mp4", FPS) as writer:
                for frame in itertools.chain.from_iterable(itertools.islice(performed, count)):
                    writer.write(frame)


if __name__ == "__main__":
    main()
