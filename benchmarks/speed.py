"""Times `predict` beside MediaPipe Pose and an OpenCV pipeline: `python benchmarks/speed.py DATA_FOLDER`.

Linux only. Run nothing else meanwhile. The first run installs MediaPipe in an environment of its own.
"""

import json
import os
import subprocess
import tempfile
import time
import venv
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
from matplotlib.figure import Figure

from harec_edge import Prediction, Recognizer
from harec_edge.features.inputs import Frame
from harec_export import Recipe, read_dataset, train
from peers.opencv_pipeline import OpenCVPipeline
from speed_footage import LAYOUTS, FrameLoop, from_pets, from_weizmann, motionless

VGA = (640, 480)
SIZES = {"160x120": (160, 120), "640x480": VGA, "1080p": (1920, 1080), "4K": (3840, 2160)}
WARM_UP = 900  # frames, in which someone who has stopped comes to rest
CALLS = 1500
REPEATS = 3
POSE_FRAMES = 300

Step = Callable[[Frame, float], Any]


class Cost(NamedTuple):
    mean_us: float  # of CPU time
    p99_us: float  # of wall time
    people: float  # found in an average frame


def measure(start: Callable[[], Step], footage: FrameLoop) -> Cost:
    """The median of several runs, each with a fresh state."""
    runs = []
    frames = footage.play(WARM_UP + CALLS)
    for _ in range(REPEATS):
        step = start()
        for frame, timestamp in frames[:WARM_UP]:
            step(frame, timestamp)
        ticks, people = [time.perf_counter()], 0
        began = time.process_time()
        for frame, timestamp in frames[WARM_UP:]:
            result = step(frame, timestamp)
            people += len(result.people) if type(result) is Prediction else 0
            ticks.append(time.perf_counter())
        cpu_s = time.process_time() - began
        runs.append((cpu_s / CALLS * 1e6, np.quantile(np.diff(ticks), 0.99) * 1e6, people / CALLS))
    return Cost(*np.median(runs, axis=0))


def harec(footage: FrameLoop, model: Path | None = None, layout: str = "BGR") -> Cost:
    return measure(
        lambda: Recognizer(model, pixel_format="yuv420" if layout == "YUV420" else None).predict, footage
    )


def mediapipe_us(footage: FrameLoop, environment: Path) -> float:
    python = environment / "bin/python"
    if not any(environment.glob("lib/*/site-packages/mediapipe")):
        venv.create(environment, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "mediapipe==0.10.21"], check=True)
    with tempfile.NamedTemporaryFile(suffix=".npy") as file:
        np.save(file.name, [frame for frame, _ in footage.play(WARM_UP + POSE_FRAMES)[WARM_UP:]])
        script = Path(__file__).with_name("peers") / "mediapipe_pose.py"
        result = json.loads(
            subprocess.run([python, script, file.name], check=True, capture_output=True).stdout
        )
    print(f"MediaPipe Pose found the person in {result['found']:.0%} of the frames.\n")
    return float(result["mean_us"])


def our_cases(data: Path) -> Iterator[tuple[str, Cost]]:
    for name, size in SIZES.items():
        for layout in LAYOUTS:
            yield f"{name} {layout}", harec(from_weizmann(data, size, layout), layout=layout)
    for people in (0, 4, 8):
        yield f"640x480 BGR, {people} people", harec(from_weizmann(data, VGA, people=people))
    yield "640x480 BGR, a motionless person", harec(motionless(data, VGA))
    yield "640x480 BGR, noise of 8 levels", harec(from_weizmann(data, VGA, noise=8))
    yield "640x480 BGR, a busy square", harec(from_pets(data, VGA))


def method_cases(data: Path) -> Iterator[tuple[str, Cost]]:
    clips = read_dataset(data / "weizmann/clips.csv")
    for method, size in (("default", VGA), ("radial-svm", (390, 291)), ("hybrid-mil", (390, 291))):
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "model.onnx")
            train(clips, Recipe(method)).checkpoint.export(model)
            yield (
                f"{size[0]}x{size[1]} BGR, `{method}` from Weizmann",
                harec(from_weizmann(data, size), model),
            )


def two_thread_gain(data: Path) -> float:
    cameras = [from_weizmann(data, VGA).play(5 * CALLS) for _ in range(2)]

    def watch(recognizer: Recognizer, frames: list[tuple[Frame, float]]) -> None:
        for frame, timestamp in frames:
            recognizer.predict(frame, timestamp)

    def seconds(threads: int) -> float:
        recognizers = [Recognizer() for _ in cameras]
        with ThreadPoolExecutor(threads) as pool:
            began = time.perf_counter()
            list(pool.map(watch, recognizers, cameras))
            return time.perf_counter() - began

    return float(np.median([seconds(1) / seconds(2) for _ in range(REPEATS)]))


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


def plot(costs: dict[str, float], ours: int, path: Path) -> None:
    """The last `ours` bars are this project's."""
    figure = Figure((8, 0.9 + 0.36 * len(costs)), layout="constrained")
    axes = figure.subplots()
    colours = ["#8a8f98"] * (len(costs) - ours) + ["#1f6fb2"] * ours
    axes.bar_label(axes.barh(list(costs), list(costs.values()), color=colours), fmt="{:,.0f}", padding=3)
    axes.set(xscale="log", xlabel="CPU time a frame, µs (log scale)", xlim=(5, 3 * max(costs.values())))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--peer-env", default="build/mediapipe", type=Path, help="Where MediaPipe is installed.")
@click.option("--plot", "picture", type=Path, help="Draw the main cases in this file.")
def main(data: Path, peer_env: Path, picture: Path | None) -> None:
    costs: dict[str, Cost] = {}
    with one_core():
        walker = from_weizmann(data, VGA)
        pose_us = mediapipe_us(walker, peer_env)
        peers = {
            "MediaPipe Pose": pose_us,
            "OpenCV pipeline": measure(lambda: OpenCVPipeline().predict, walker).mean_us,
            "`frame.max()`": measure(lambda: lambda frame, _: frame.max(), walker).mean_us,
        }
        print(
            "| Case | People found | Mean, µs | 99th percentile, µs | Of MediaPipe's mean |\n"
            + "|---" * 5
            + "|"
        )
        for name, mean_us in peers.items():
            print(f"| {name} | | {mean_us:,.0f} | | 1/{pose_us / mean_us:.0f} |")
        for cases in (our_cases(data), method_cases(data)):
            for name, cost in cases:
                costs[name] = cost
                cells = f"{cost.people:.1f} | {cost.mean_us:.0f} | {cost.p99_us:.0f}"
                print(f"| {name} | {cells} | 1/{pose_us / cost.mean_us:.0f} |", flush=True)
    print(f"\nTwo cameras on two threads: {two_thread_gain(data):.2f} times the throughput of one thread.")
    if picture:
        shown = (
            "640x480 BGR, 8 people",
            "1080p BGR",
            "640x480 BGR",
            "640x480 YUV420",
            "640x480 BGR, 0 people",
        )
        bars = {name.strip("`") + ", 640x480 BGR": mean_us for name, mean_us in peers.items()}
        plot(bars | {f"harec-edge, {name}": costs[name].mean_us for name in shown}, len(shown), picture)


if __name__ == "__main__":
    main()
