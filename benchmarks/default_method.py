"""Accuracy of the `default` method: `python benchmarks/default_method.py DATA_FOLDER [PART ...]`."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np

from harec_edge import UNKNOWN, Recognizer, open_source
from harec_edge.features.inputs import Frame
from harec_export import (
    Recipe,
    Split,
    Workers,
    cross_validate,
    evaluate_splits,
    make_splits,
    read_dataset,
    train,
)
from harec_export.data.dataset import Clip
from harec_export.evaluation.scoring import count_votes, winner

Frames = list[tuple[Frame, float]]

CROPPED = Recipe(cropped=True)
OVERHEAD = "cam4"


def each_frame(change: Callable[[Frame], Frame]) -> Callable[[Frames], Frames]:
    return lambda frames: [(change(frame), time) for frame, time in frames]


def at_rate(fps: float) -> Callable[[Frames], Frames]:
    def resample(frames: Frames) -> Frames:
        ticks = np.floor([time * fps + 1e-6 for _, time in frames])
        return [frames[index] for index in np.unique(ticks, return_index=True)[1]]

    return resample


def drop_a_fifth(frames: Frames) -> Frames:
    kept = np.random.default_rng(len(frames)).permutation(len(frames))[len(frames) // 5 :]
    return [frames[index] for index in sorted(kept)]


ARRIVALS: dict[str, Callable[[Frames], Frames]] = {
    "BGR": list,
    "RGB": each_frame(lambda frame: frame[:, :, ::-1]),
    "grey": each_frame(lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)),
    "four channels": each_frame(lambda frame: cv2.cvtColor(frame, cv2.COLOR_BGR2BGRA)),
    "900x720": each_frame(lambda frame: cv2.resize(frame, (900, 720))),
    "a fifth dropped": drop_a_fifth,
    "12.5 fps": at_rate(12.5),
    "8 fps": at_rate(8),
    "5 fps": at_rate(5),
}


def read_frames(clip: Clip) -> Frames:
    with open_source(clip.path) as source:
        return [(frame, time) for frame, time in source if time < (clip.end_s or np.inf)]


def weizmann(data: Path, workers: Workers) -> None:
    """Exported models, a fresh Recognizer for each clip, raw frames through `predict`."""
    clips = read_dataset(data / "weizmann/clips.csv")
    mistakes: dict[str, Counter[str]] = {name: Counter() for name in ARRIVALS}
    delays = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.onnx")
        for split in make_splits(clips, ["subject"]):
            train([clips[index] for index in split.train], workers=workers).checkpoint.export(model)
            for clip in (clips[index] for index in split.test):
                frames = read_frames(clip)
                for name, arrive in ARRIVALS.items():
                    recognizer = Recognizer(model)
                    answers = [recognizer.predict(frame, time)[:2] for frame, time in arrive(frames)]
                    if (label := winner(count_votes(answers), [UNKNOWN])) != clip.label:
                        mistakes[name][f"{clip.label} as {label}"] += 1
                    if name == "BGR":
                        labelled = (
                            time for (_, time), (seen, _) in zip(frames, answers, strict=True) if seen
                        )
                        delays.append(next(labelled, np.inf))
    print("Weizmann, leave one actor out")
    for name, wrong in mistakes.items():
        print(f"  {name:16} {len(clips) - wrong.total()} of {len(clips)}  {dict(wrong)}")
    print(
        f"  first label after the clip's start: median {np.median(delays):.2f} s, latest {max(delays):.2f} s"
    )


def ixmas(data: Path, workers: Workers) -> None:
    card = cross_validate(data / "ixmas/clips.csv", "subject", CROPPED, fuse="event", workers=workers)
    print(f"IXMAS, leave one actor out: {card.correct}; five cameras fused: {card.fused}")
    print(
        f"  with unknown voting: {card.correct_with_unknown}; calibration error {card.calibration_error:.3f}"
    )
    for camera, tally in card.by("camera").items():
        print(f"  {camera}: {tally}")


def unseen_camera(data: Path, workers: Workers) -> None:
    card = cross_validate(data / "ixmas/clips.csv", "camera,subject", CROPPED, workers=workers)
    cameras = card.by("camera")
    side = np.mean([tally.share for camera, tally in cameras.items() if camera != OVERHEAD])
    print(f"IXMAS, camera and actor unseen: {side:.1%} over the side cameras")
    for camera, tally in cameras.items():
        print(f"  {camera}: {tally}")


def unknown(data: Path, workers: Workers) -> None:
    clips = read_dataset(data / "ixmas/clips.csv")
    print("IXMAS, one action untaught: its clips unknown / others right / with unknown voting")
    shares = []
    for action in sorted({clip.label for clip in clips}):
        splits = [
            Split(split.name, [index for index in split.train if clips[index].label != action], split.test)
            for split in make_splits(clips, ["subject"], 3)
        ]
        card = evaluate_splits(clips, splits, CROPPED, workers=workers)
        known = np.mean([result.correct for result in card.results if result.clip.label != action])
        shares.append((card.rejected.share, known, card.correct_with_unknown.share))
        print(f"  {action:13}", " / ".join(f"{share:.1%}" for share in shares[-1]), flush=True)
    print(f"  {'mean':13}", " / ".join(f"{share:.1%}" for share in np.mean(shares, axis=0)))


PARTS = {"weizmann": weizmann, "ixmas": ixmas, "unseen-camera": unseen_camera, "unknown": unknown}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--jobs", default=1, type=click.IntRange(min=1), help="Processes to use.")
def main(data: Path, parts: tuple[str, ...], jobs: int) -> None:
    for part in parts or PARTS:
        PARTS[part](data, Workers(jobs=jobs))


if __name__ == "__main__":
    main()
