"""What skipping saves, and what it changes: `python benchmarks/skipping.py DATA`. Use a quiet machine."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import av
import click
import numpy as np
from numpy.typing import NDArray

from harec_edge import Model, Recognizer, open_source, watch
from harec_edge.results import FALL
from skipping_footage import KEY_INTERVAL_S, Size, film, read_clip

SMALL, LARGE = (640, 360), (1920, 1080)
ROOMS = [
    ("empty", "constant", SMALL),
    ("empty", "variable", SMALL),
    ("lying", "constant", SMALL),
    ("lying", "variable", SMALL),
    ("empty", "constant", LARGE),
    ("empty", "variable", LARGE),
    ("empty", "h265", SMALL),
    ("empty", "mjpeg", SMALL),
]
ROOM_CLIP = "homes/le2i/coffee-02.mp4"  # Someone walks in and falls.
DAY_SETS = ("homes/caucafall", "homes/le2i", "urfd")
SETTLED_S = 26  # A still room is timed from here on.
SAME_START_S = 1.0
ROUNDING_S = 0.01

Span = tuple[float, float]


class Start(NamedTuple):
    label: str
    start: float
    known: float  # when a live camera would have sent enough for it


class Played(NamedTuple):
    cpu_s: float
    starts: list[Start]


def timed_span(path: Path, since_s: float) -> Span:
    """Up to the last key frame. What follows that is always decoded, but a camera's stream has no end."""
    with av.open(path) as container:
        keys = [(each.pts or 0) * each.time_base for each in container.demux() if each.is_keyframe]
    return since_s - ROUNDING_S, float(keys[-1] - keys[0]) - ROUNDING_S


def decode(path: Path, span: Span) -> tuple[int, float]:
    """The number of frames, and the CPU time of decoding them and nothing else, on one thread."""
    with av.open(path) as container:
        container.streams.video[0].thread_count = 1
        times = [
            time.process_time() for frame in container.decode(video=0) if span[0] <= frame.time < span[1]
        ]
    return len(times), times[-1] - times[0]


def play(path: Path, model: Model, span: Span, skip: bool, first_frame: int = 0) -> Played:
    """The loop of `harec run`."""
    starts, marks = [], list[float]()
    with open_source(path, skip_still=skip) as source:
        for _ in range(first_frame):
            next(source)
        for update in watch(source, Recognizer(model)):
            if len(marks) < 2 and update.timestamp >= span[len(marks)]:
                marks.append(time.process_time())
            for event in update.events:
                if event.phase == "start":
                    late_s = update.picture.late_s if update.picture else 0.0
                    starts.append(Start(event.label, event.start, update.timestamp + late_s))
    return Played(marks[1] - marks[0], starts)


class Agreement:
    """Pairs each event of seeing every frame with one of the same label that began at about the same time."""

    def __init__(self) -> None:
        self.wanted = {True: 0, False: 0}  # by whether it is a fall
        self.found = {True: 0, False: 0}
        self.extra = 0
        self.delays: list[float] = []

    def add(self, wanted: list[Start], seen: list[Start]) -> None:
        left = list(seen)
        for event in wanted:
            self.wanted[event.label == FALL] += 1
            for other in left:
                if other.label == event.label and abs(other.start - event.start) <= SAME_START_S:
                    self.found[event.label == FALL] += 1
                    self.delays.append(other.known - event.known)
                    left.remove(other)
                    break
        self.extra += len(left)

    def __str__(self) -> str:
        return (
            f"{self.found[True]} of {self.wanted[True]} falls, {self.found[False]} of {self.wanted[False]} "
            f"other events, {self.extra} new; at most {max(self.delays, default=0):.2f} s later"
        )


def room(data: Path, cache: Path, scene: str, kind: str, size: Size) -> Path:
    path = cache / f"{scene}-{kind}-{size[1]}.mp4"
    if not path.exists():
        clip, fps = read_clip(data / ROOM_CLIP, size)
        empty = [np.median(clip[::20], axis=0).astype(np.uint8)]
        film(path, empty if scene == "empty" else clip, fps, kind, 0, 120 if size == SMALL else 60)
    return path


def days(data: Path, cache: Path, count: int) -> Iterator[Path]:
    """Evenly from the sets, at a constant and a variable rate by turns. A clip is a tenth of its stream."""
    clips = [path for name in DAY_SETS for path in sorted((data / name).rglob("*.mp4"))]
    for turn, index in enumerate(np.linspace(0, len(clips) - 1, count, dtype=int)):
        kind = ("constant", "variable")[turn % 2]
        path = cache / f"day-{clips[index].stem}-{kind}.mp4"
        if not path.exists():
            clip, fps = read_clip(clips[index], SMALL)
            film(path, clip, fps, kind, *[4.5 * len(clip) / fps] * 2)
        yield path


def print_costs(name: str, frames: int, decoding_s: float, every_s: float, skipping_s: float) -> None:
    each = "".join(f"{seconds / frames * 1e6:10.0f}" for seconds in (decoding_s, every_s, skipping_s))
    ratios = "".join(f"{f'1/{seconds / skipping_s:.1f}':>13}" for seconds in (decoding_s, every_s))
    print(f"{name:24}{each}{ratios}", flush=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--clips", default=20, show_default=True, help="How many real clips the day is made of.")
@click.option("--cache", type=click.Path(path_type=Path), help="Keep the streams here, for the next run.")
@click.option(
    "--jitter", is_flag=True, help="Also show how events change if only the first frame is left out."
)
def main(data: Path, clips: int, cache: Path | None, jitter: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        cache = cache or Path(folder)
        cache.mkdir(parents=True, exist_ok=True)
        model, skipping, shifted = Model(), Agreement(), Agreement()
        print(f"CPU µs a frame, with a key frame every {KEY_INTERVAL_S} s")
        print(
            f"{'':24}{'decoding':>10}{'--no-skip':>10}{'skipping':>10}{'of decoding':>13}{'of --no-skip':>13}"
        )

        def compare(path: Path, since_s: float) -> NDArray[np.float64]:
            span = timed_span(path, since_s)
            every, some = (play(path, model, span, skip) for skip in (False, True))
            skipping.add(every.starts, some.starts)
            if jitter:
                shifted.add(every.starts, play(path, model, span, False, first_frame=1).starts)
            return np.array([*decode(path, span), every.cpu_s, some.cpu_s])

        for scene, kind, size in ROOMS:
            print_costs(
                f"{scene}, {kind}, {size[1]}p", *compare(room(data, cache, scene, kind, size), SETTLED_S)
            )
        totals = {"constant": np.zeros(4), "variable": np.zeros(4)}
        for path in days(data, cache, clips):
            totals[path.stem.rpartition("-")[2]] += compare(path, KEY_INTERVAL_S)
        for kind, total in totals.items():
            print_costs(f"a day, {kind}, {SMALL[1]}p", *total)
        print(f"Skipping finds {skipping}.")
        if jitter:
            print(f"Every frame but the first finds {shifted}.")


if __name__ == "__main__":
    main()
