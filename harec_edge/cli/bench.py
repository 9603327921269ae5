"""`harec bench`."""

import json
import platform
import re
import time
from pathlib import Path

import click

from harec_edge.cli.demo import DEMO_CLIP
from harec_edge.cli.options import frame_size, model_option
from harec_edge.cli.printing import print_table

_WARM_UP_FRAMES = 10


@click.command()
@model_option
@click.option(
    "--size", type=frame_size, metavar="WxH", default="640x480", show_default=True, help="The frames' size."
)
@click.option("--grey", is_flag=True, help="Use grey frames, as `harec run` does, instead of BGR.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def bench(model: str, size: tuple[int, int], grey: bool, as_json: bool) -> None:
    """Measure speed and memory on this device.

    Times each `predict` call on the demo clip, scaled to the given size. Decoding is not counted.
    """
    import numpy as np

    from harec_edge import _core
    from harec_edge.recognizer import Recognizer

    recognizer = Recognizer(model)
    # Memory is read before the video decoder loads, because a program with its own frames never loads it.
    width, height = size
    frame = np.full((height, width) if grey else (height, width, 3), 100, np.uint8)
    for index in range(_WARM_UP_FRAMES * 3):
        frame[:] = 100
        frame[height // 4 : -height // 4, index * width // 60 :][:, : width // 8] = 200
        recognizer.predict(frame, index / 30)
    recognizer.reset()
    memory_mb = _peak_memory_mb()

    from av.video.reformatter import VideoReformatter

    from harec_edge.sources import open_source

    scaler, layout = VideoReformatter(), "gray" if grey else "bgr24"
    durations = []
    for picture in open_source(DEMO_CLIP).pictures():
        frame[:] = scaler.reformat(picture.frame, width, height, layout, threads=1).to_ndarray()
        before = time.perf_counter()
        recognizer.predict(frame, picture.timestamp)
        durations.append(time.perf_counter() - before)
    microseconds = np.array(durations[_WARM_UP_FRAMES:]) * 1e6
    mean, median, p99 = microseconds.mean(), *np.percentile(microseconds, [50, 99])
    figures = {
        "machine": platform.machine(),
        "vector_instructions": _core.vector_instructions(),
        "size": size,
        "frames": len(microseconds),
        "mean_us": round(mean, 1),
        "median_us": round(median, 1),
        "p99_us": round(p99, 1),
        "memory_mb": memory_mb,
        "memory_with_decoder_mb": _peak_memory_mb(),
    }
    if as_json:
        click.echo(json.dumps(figures))
        return
    print_table(
        {
            "machine": f"{figures['machine']}, Python {platform.python_version()}",
            "vector instructions": figures["vector_instructions"],
            "frames": f"{len(microseconds)} of {width}x{height} {'grey' if grey else 'BGR'}",
            "time a frame": f"mean {mean:.0f} us, median {median:.0f} us, 99th percentile {p99:.0f} us",
            "load at 30 fps": f"{mean * 30 / 1e6:.2%} of one core",
            "resident memory": f"{memory_mb} MB; {figures['memory_with_decoder_mb']} MB with the decoder",
        }
    )


def _peak_memory_mb() -> int:
    # Not getrusage, whose peak includes that of the process that started this one.
    kilobytes = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return round(int(kilobytes) / 1024)
