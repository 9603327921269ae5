"""The memory and cost of `harec serve`: `python benchmarks/service.py week|live|cost`.

It needs the [test] extra, mosquitto and mediamtx. Every camera is 640x360 H.264.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import av
import click
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import processes
from support.processes import HAREC
from support.serving import Broker, RtspCamera, Service, Webhook, only, write_config
from support.stories import FPS, demo, film, held, quick_fall
from support.videos import write_video

SIZE = (640, 360)
CAMERAS = "abcd"
DAY_S = 86400
# Or a week would take hours. The bits a second, and so the footage in memory, are a real camera's.
WEEK_FPS = FPS / 2
IDLE_STEP_S = 50.0  # between the frames of the empty room
BITS = {"b": "600k", "maxrate": "600k", "bufsize": "600k", "g": "25", "bf": "0", "preset": "veryfast"}


def noisy(frames: list[np.ndarray]) -> list[np.ndarray]:
    noises = np.random.default_rng(0).normal(0, 2, (7, *frames[0].shape[:2], 1))
    return [np.clip(frame + noises[i % 7], 0, 255).astype(np.uint8) for i, frame in enumerate(frames)]


def film_days(path: Path, days: float, falls: int) -> None:
    """Someone falls, lies for 22 s and gets up again, at even intervals. The packets are encoded once."""
    story = (held(demo(0, 0.1, SIZE), 4) + held(quick_fall(SIZE), 22) + quick_fall(SIZE)[::-1])[::2]
    times = np.arange(len(story)) / WEEK_FPS
    write_video(path.with_name("once.mp4"), noisy(story), times=times, **BITS | {"g": "12"})
    with (
        av.open(path.with_name("once.mp4")) as once,
        av.open(path, "w") as out,
    ):
        stream = out.add_stream_from_template(once.streams.video[0])
        packets = [(bytes(packet), packet.is_keyframe) for packet in once.demux() if packet.size]
        now = 0.0

        def add(some: list[tuple[bytes, bool]], step_s: float) -> None:
            nonlocal now
            for data, key in some:
                packet = av.Packet(data)
                packet.stream, packet.is_keyframe, packet.time_base = stream, key, Fraction(1, 1000)
                packet.pts = packet.dts = round(1000 * now)
                out.mux(packet)
                now += step_s

        for fall in range(1, falls + 1):
            add(packets, 1 / WEEK_FPS)
            while now < fall * days * DAY_S / falls:
                add(packets[:12], IDLE_STEP_S)


def memory_mb(service: Service, field: str = "VmRSS") -> float:
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


@contextmanager
def bench() -> Iterator[tuple[ExitStack, Path]]:
    processes.PATIENCE_S = DAY_S  # or it would kill what it has started
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        yield stack, Path(folder)


def start(stack: ExitStack, folder: Path, source: str, rules: int = 1) -> tuple[Service, Webhook]:
    """With every output, and a budget that a week outgrows."""
    hook = Webhook(stack)
    tables = {
        "mqtt": Broker(stack, folder).config,
        "notify": {"urls": [hook.url]},
        "storage": {"max_mb": 200},
    }
    tables["rules"] = {f"down-{index}": {"action": "fall", "for_s": 20} for index in range(1, rules)}
    return Service(stack, folder, cameras={name: {"source": source} for name in CAMERAS}, **tables), hook


def browse(service: Service) -> None:
    for path in ("view", "api/now", "api/alerts"):
        json.load(build_opener(ProxyHandler({})).open(service.url + path))


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.option("--days", default=7.0, show_default=True)
@click.option("--alerts", default=1000, show_default=True)
@click.option("--rules", default=1, show_default=True, help="Alerts for each fall. More make it quicker.")
def week(days: float, alerts: int, rules: int) -> None:
    """Four files, on their own clock."""
    with bench() as (stack, folder):
        film_days(folder / "week.mkv", days, alerts // rules // len(CAMERAS))
        service, hook = start(stack, folder, "week.mkv", rules)
        tenth = 1
        while not only(service.lines, status="ended"):
            browse(service)
            peak, started = memory_mb(service, "VmHWM"), len(only(service.lines, type="alert", phase="start"))
            if started >= tenth * alerts / 10:
                print(f"{started:5} alerts: {memory_mb(service):.1f} MB, peak {peak:.1f} MB", flush=True)
                tenth += 1
            time.sleep(2)
        service.process.wait()
        started, delivered = only(service.lines, type="alert", phase="start"), only(hook.posts, phase="start")
        stored = sum(path.stat().st_size for path in (folder / "harec-data").rglob("*")) / 1e6
        print(
            f"peak {peak:.1f} MB; {len(started)} alerts, {len(delivered)} delivered; {stored:.0f} MB stored"
        )
        print(*service.log, sep="", end="")


@main.command()
def live() -> None:
    """Four RTSP cameras, through one alert each."""
    with bench() as (stack, folder):
        camera = RtspCamera(
            stack, folder, film(folder / "fall.mp4", noisy(held(quick_fall(SIZE), 30)), crf="15")
        )
        service, hook = start(stack, folder, camera.url)
        time.sleep(20)
        camera.play()
        for _ in range(45):
            browse(service)
            time.sleep(1)
        print(f"{memory_mb(service):.1f} MB, peak {memory_mb(service, 'VmHWM'):.1f} MB;", end=" ")
        print(f"{len(only(hook.posts, phase='start'))} alerts delivered")


@main.command()
def cost() -> None:
    """CPU time a frame beside `harec run`, less the start. Use a quiet machine."""

    def cpu_s(*arguments: object) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*HAREC, *map(str, arguments)], check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])

    with bench() as (_, folder):
        sitting = demo(0, 15, SIZE)
        # An empty room is skipped, so it takes many more laps to outweigh the start.
        scenes = ("empty", held(sitting[:1], 15), 100), ("one person", sitting + sitting[::-1], 20)
        for scene, frames, more in scenes:
            lap = noisy(frames)
            taken = {}
            for laps in (1, 1 + more):
                video = write_video(folder / f"{laps}.mp4", lap * laps, **BITS)
                config = write_config(
                    folder, cameras={"a": {"source": str(video)}}, storage={"event_clips": []}
                )
                for command in (("run", video), ("serve", config)):
                    taken[command[0], laps] = min(cpu_s(*command) for _ in range(5))
            run, serve = (
                (taken[name, 1 + more] - taken[name, 1]) / more / len(lap) for name in ("run", "serve")
            )
            print(f"{scene}: run {run * 1e6:.0f} µs, serve {serve * 1e6:.0f} µs ({serve / run - 1:+.1%})")


if __name__ == "__main__":
    main()
