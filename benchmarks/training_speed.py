"""Time and memory of training and evaluation: `python benchmarks/training_speed.py DATA`. Linux only.

Commands run as a user would run them, on every core and from an empty cache. Run nothing else meanwhile.
"""

import csv
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import av
import click
import cv2
import numpy as np
import psutil

from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export import Clip, Recipe, Workers, read_dataset
from harec_export.extraction.corpus import load_corpus

REPEATS = 5
SAMPLING_S = 0.05
HOURS, SMALL_FPS = 10, 10


def together_mb(process: psutil.Process) -> float:
    """The memory of a process and its descendants, with the pages that they share counted once."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / 2**20


def time_command(title: str, *arguments: object, cache: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "harec_edge.cli", *map(str, arguments)]
        environment = os.environ | {"HAREC_CACHE": str(cache or folder)}
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        watched, peak_mb = psutil.Process(process.pid), 0.0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            peak_mb = max(peak_mb, together_mb(watched))
            time.sleep(SAMPLING_S)
        seconds = time.perf_counter() - began
    _, status, usage = ended
    if status:
        raise click.ClickException(f"{title} failed")
    # Samples can miss a short peak, but the kernel knows that of the largest process.
    cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, max(peak_mb, usage.ru_maxrss / 1024)
    print(f"{title:44}{seconds:7.1f} s{cpu_s:7.1f} s of CPU{peak_mb:7.0f} MB in all processes", flush=True)


def write_table(path: Path, clips: Iterable[Clip]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as table:
        rows = [(clip.path, clip.label, clip.columns["subject"], clip.end_s) for clip in clips]
        csv.writer(table).writerows([("path", "label", "subject", "end_s"), *rows])
    return path


def weizmann(data: Path, scratch: Path) -> None:
    table = data / "weizmann" / "clips.csv"
    for title in ("train, Weizmann", "train, Weizmann, cached"):
        time_command(title, "train", table, "-o", "model.onnx", cache=scratch / "cache")
    clips = read_dataset(table)
    actors = sorted({clip.columns["subject"] for clip in clips})[:2]
    pair = write_table(scratch / "pair.csv", (clip for clip in clips if clip.columns["subject"] in actors))
    time_command("train, two actors", "train", pair, "-o", "model.onnx")


def ixmas(data: Path, scratch: Path) -> None:
    time_command(
        "eval, IXMAS, ten folds", "eval", data / "ixmas" / "clips.csv", "--cropped", "--by", "subject"
    )


def growth(data: Path, scratch: Path) -> None:
    """Copies, because links or repeated rows would be extracted only once."""
    table = data / "ixmas" / "clips.csv"
    time_command("train, IXMAS", "train", table, "--cropped", "-o", "model.onnx")
    copies = [
        Clip(shutil.copyfile(clip.path, scratch / f"{number}.mp4"), clip.label, columns=clip.columns)
        for number, clip in enumerate(read_dataset(table) * 10)
    ]
    tenfold = write_table(scratch / "tenfold.csv", copies)
    time_command("train, ten times IXMAS", "train", tenfold, "--cropped", "-o", "model.onnx")


def repeated(source: Path, path: Path, seconds: float) -> Path:
    """Writes a video over and over, without encoding it again."""
    with av.open(source) as original, av.open(path, "w") as copy:
        stream = copy.add_stream_from_template(original.streams.video[0])
        packets = [each for each in original.demux(video=0) if each.size]
        period = round(len(packets) / SMALL_FPS / packets[0].time_base)
        for number, each in zip(range(round(seconds * SMALL_FPS)), itertools.cycle(packets)):
            packet, shift = av.Packet(bytes(each)), number // len(packets) * period
            packet.pts, packet.dts, packet.time_base = each.pts + shift, each.dts + shift, each.time_base
            packet.is_keyframe, packet.stream = each.is_keyframe, stream
            copy.mux(packet)
    return path


def small_clips(data: Path, scratch: Path) -> list[Clip]:
    """Five seconds at 10 fps of each Weizmann actor's actions on the spot, played to and fro."""
    clips = []
    for source in read_dataset(data / "weizmann" / "clips.csv"):
        if source.label in ("jack", "pjump", "wave1", "wave2"):
            frames = [frame.copy() for frame, _ in read_video(source.path, end_s=source.end_s)]
            frames += frames[::-1]
            clips.append(Clip(scratch / f"small-{len(clips)}.mp4", source.label, columns=source.columns))
            with VideoWriter(clips[-1].path, SMALL_FPS) as writer:
                for number in range(5 * SMALL_FPS):
                    writer.write(frames[number * 25 // SMALL_FPS % len(frames)])
    return clips


def time_hours(title: str, clips: Iterable[Clip], scratch: Path) -> None:
    table = write_table(scratch / "hours.csv", clips)
    for option in ("--cache", "--no-cache"):
        time_command(f"train, {HOURS} h in {title}, {option}", "train", table, "-o", "model.onnx", option)


def long(data: Path, scratch: Path) -> None:
    """One video of counter-examples, in which someone moves throughout, beside short clips of actions."""
    first, *clips = small_clips(data, scratch)
    video = Clip(repeated(first.path, scratch / "long.mp4", HOURS * 3600), "unknown", columns=first.columns)
    time_hours("one video", [video, *(clip for clip in clips if clip.label != first.label)], scratch)


def many(data: Path, scratch: Path) -> None:
    numbered = zip(range(HOURS * 3600 // 5), itertools.cycle(small_clips(data, scratch)))
    copies = [replace(clip, path=shutil.copyfile(clip.path, scratch / f"{n}.mp4")) for n, clip in numbered]
    time_hours(f"{len(copies)} clips", copies, scratch)


def extraction(data: Path, scratch: Path) -> None:
    """Real footage with one person, enlarged and given a sensor's noise, in five-second clips."""
    clips = []
    for source in read_dataset(data / "urfd" / "clips.csv")[:3]:
        clips.append(Clip(scratch / f"{len(clips)}.mp4", source.label))
        noise = np.random.default_rng(0).integers(0, 5, (1200, 1920, 1), np.uint8).repeat(3, axis=2)
        with VideoWriter(clips[-1].path, 30) as writer:
            for number, (frame, _) in enumerate(read_video(source.path, end_s=5, colour=True)):
                writer.write(cv2.add(cv2.resize(frame, (1920, 1080)), noise[number * 37 % 120 :][:1080]))

    def decode() -> None:
        for clip in clips:
            for _ in read_video(clip.path):
                pass

    def extract(recipe: Recipe, clips_a_label: int = 100) -> Callable[[], object]:
        variations = recipe.variations(clips[:1] * clips_a_label)
        return lambda: load_corpus(clips, recipe.settings, variations, Workers(1, cache=None))

    tasks = {
        "decoding alone": decode,
        "--no-mirror --no-augment": extract(Recipe(mirror=False, augment=False)),
        "--no-augment": extract(Recipe(augment=False)),
        "extraction": extract(Recipe()),
        "extraction, few clips": extract(Recipe(), clips_a_label=2),
    }
    best = dict.fromkeys(tasks, float("inf"))
    for _, (title, task) in itertools.product(range(REPEATS), tasks.items()):
        began = time.process_time()
        task()
        best[title] = min(best[title], time.process_time() - began)
    megabits = sum(clip.path.stat().st_size for clip in clips) * 8e-6 / (5 * len(clips))
    for title, cpu_s in best.items():
        ratio = cpu_s / best["decoding alone"]
        print(
            f"1080p H.264, {megabits:.1f} Mbit/s, {title:26}{cpu_s:6.2f} s of CPU, {ratio:.2f} times decoding"
        )


CASES = {case.__name__: case for case in (weizmann, ixmas, growth, long, many, extraction)}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
def main(data: Path, cases: tuple[str, ...]) -> None:
    """Time the given CASES, or all of them."""
    for case in cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            CASES[case](data, Path(scratch))


if __name__ == "__main__":
    main()
