"""Times the commands as a user meets them, each in a new process: start-up, footprint, and 1080p video.

Usage: python benchmarks/commands.py [--video H264_FILE] [--repeats N]

training_speed.py times training, evaluation and feature extraction.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from harec_edge import open_source
from harec_edge.cli.demo import DEMO_CLIP
from harec_edge.sources.writer import VideoWriter

BIN = Path(sys.executable).parent
HAREC = BIN / "harec"
ONE_CORE = ("taskset", "--cpu-list", min(os.sched_getaffinity(0)))
COMMANDS = ("demo", "run", "record", "train", "eval", "export", "info", "bench")

LIBRARIES = "import numpy, onnxruntime"
FIRST_FRAME = """
import numpy
from harec_edge import Recognizer
Recognizer().predict(numpy.zeros((480, 640, 3), numpy.uint8), 0)
"""
PEAK_MEMORY = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
DECODE = """
import av, sys
for frame in av.open(sys.argv[1]).decode(video=0): pass
"""

Command = tuple[object, ...]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float


def python(script: str, *arguments: object) -> Command:
    return sys.executable, "-c", script, *arguments


def output(command: Command) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def measure(commands: dict[str, Command], repeats: int) -> dict[str, Cost]:
    """Median costs. The commands take turns, so that a drift in the machine's speed meets them all."""

    def clocks() -> Cost:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Cost(time.perf_counter(), usage.ru_utime + usage.ru_stime)

    runs: dict[str, list[list[float]]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            before = clocks()
            output(command)
            runs[name].append([end - start for start, end in zip(before, clocks(), strict=True)])
    return {name: Cost(*map(statistics.median, zip(*costs, strict=True))) for name, costs in runs.items()}


def print_start_up(folder: Path, repeats: int) -> None:
    with VideoWriter(folder / "one.mp4", 25) as writer:
        writer.write(next(open_source(DEMO_CLIP))[0])
    commands: dict[str, Command] = {"Python alone": python("pass"), "`harec --help`": (HAREC, "--help")}
    commands |= {f"`harec {name} --help`": (HAREC, name, "--help") for name in COMMANDS}
    commands |= {
        "`harec-export --help`": (BIN / "harec-export", "--help"),
        "`harec info`": (HAREC, "info"),
        "`harec run`, one frame": (HAREC, "run", writer.path),
        "`harec run --out`, one frame": (HAREC, "run", writer.path, "--out", folder / "out.mp4"),
        "`harec record`, one frame": (HAREC, "record", "label", "--to", folder, "--source", writer.path),
        "numpy and onnxruntime alone": python(LIBRARIES),
        "`Recognizer()` and its first frame": python(FIRST_FRAME),
    }
    print("| Start-up | Wall time, s | CPU time, s |\n|---|---|---|")
    for name, cost in measure(commands, 3 * repeats).items():
        print(f"| {name} | {cost.wall_s:.3f} | {cost.cpu_s:.3f} |")


def print_memory() -> None:
    bench = json.loads(output((HAREC, "bench", "--json")))
    print("\n| Peak resident memory | MB |\n|---|---|")
    print(f"| numpy and onnxruntime alone | {int(output(python(LIBRARIES + PEAK_MEMORY))) / 1024:.0f} |")
    print(f"| `predict` on 640x480 BGR | {bench['memory_mb']} |")
    print(f"| The same with the video decoder | {bench['memory_with_decoder_mb']} |")


def film(path: Path) -> None:
    """The demo as a security camera would send it: 1080p with sensor noise, at 6 Mbit/s, three times over."""
    noise = np.random.default_rng(0).normal(0, 3, (2 * 1080, 1920)).round().astype(np.int16)
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "g": "50", "b": "6M"}
        stream = container.add_stream("libx264", 25, options, width=1920, height=1080)
        packets = []
        for index, picture in enumerate(open_source(DEMO_CLIP).pictures()):
            planes = picture.frame.to_ndarray(width=1920, height=1080)
            planes[:1080] = (planes[:1080] + noise[index * 97 % 1080 :][:1080]).clip(0, 255)
            packets += stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p"))
        packets += stream.encode()
        for lap in range(3):
            for packet in packets:
                copy, shift = av.Packet(bytes(packet)), lap * len(packets)
                copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
                copy.pts, copy.dts = (packet.pts or 0) + shift, (packet.dts or 0) + shift
                container.mux(copy)


def print_video(video: Path, folder: Path, repeats: int) -> None:
    commands: dict[str, Command] = {
        "Decoding alone (PyAV)": python(DECODE, video),
        "`harec run`": (HAREC, "run", video),
        "`harec run --out`": (HAREC, "run", video, "--out", folder / "out.mp4"),
    }
    with av.open(video) as container:
        stream = container.streams.video[0]
        title = f"{stream.frames} frames of {stream.height}p at {container.bit_rate / 1e6:.1f} Mbit/s"
    pinned = measure({name: (*ONE_CORE, *command) for name, command in commands.items()}, repeats)
    free = measure(commands, repeats)
    print(f"\n| {title}, start-up included | One core, CPU s | Ratio | All cores, wall s | Ratio |")
    print("|---|---|---|---|---|")
    baseline = next(iter(commands))
    for name in commands:
        cpu_s, wall_s = pinned[name].cpu_s, free[name].wall_s
        cpu_ratio, wall_ratio = cpu_s / pinned[baseline].cpu_s, wall_s / free[baseline].wall_s
        print(f"| {name} | {cpu_s:.2f} | {cpu_ratio:.2f} | {wall_s:.2f} | {wall_ratio:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, help="use this video instead of making one from the demo")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For the runs that import onnxruntime themselves.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print_start_up(folder, arguments.repeats)
        print_memory()
        video = arguments.video or folder / "1080p.mp4"
        if not arguments.video:
            film(video)
        print_video(video, folder, arguments.repeats)


if __name__ == "__main__":
    main()
