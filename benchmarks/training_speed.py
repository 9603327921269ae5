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
from pathlib import Path

import click
import cv2
import numpy as np

from harec_edge.sources.video import read_video
from harec_edge.sources.writer import VideoWriter
from harec_export import Clip, Recipe, Workers, read_dataset
from harec_export.extraction.corpus import load_corpus

REPEATS = 5


def time_command(title: str, *arguments: object, cache: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "harec_edge.cli", *map(str, arguments)]
        environment = os.environ | {"HAREC_CACHE": str(cache or folder)}
        began = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        raise click.ClickException(f"{title} failed")
    cpu_s, peak_mb = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(
        f"{title:44}{seconds:7.1f} s{cpu_s:7.1f} s of CPU{peak_mb:7.0f} MB in the largest process", flush=True
    )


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


CASES = {case.__name__: case for case in (weizmann, ixmas, growth, extraction)}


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
