"""Accuracy of the `default` method: `python benchmarks/default_method.py DATA_FOLDER [PART ...]`."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np

from harec_edge import UNKNOWN, Model, Recognizer, open_source
from harec_edge.features.inputs import Frame
from harec_export import (
    Recipe,
    Scorecard,
    Split,
    Workers,
    cross_validate,
    evaluate_splits,
    make_splits,
    read_dataset,
    train,
)
from harec_export.data.dataset import Clip
from harec_export.evaluation.scorecard import tally
from harec_export.evaluation.scoring import count_votes, winner
from scenes import print_table

Frames = list[tuple[Frame, float]]

CROPPED = Recipe(cropped=True)
OVERHEAD = "cam4"
QUICK_FOLDS = 3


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


def weizmann(data: Path, workers: Workers, quick: bool) -> None:
    """Exported models, a fresh Recognizer for each clip, raw frames through `predict`."""
    clips = read_dataset(data / "weizmann/clips.csv")
    mistakes: dict[str, Counter[str]] = {name: Counter() for name in ARRIVALS}
    delays = []
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.onnx")
        for split in make_splits(clips, ["subject"], QUICK_FOLDS if quick else None):
            train([clips[index] for index in split.train], workers=workers).checkpoint.export(model)
            loaded = Model(model)
            for clip in (clips[index] for index in split.test):
                frames = read_frames(clip)
                for name, arrive in ARRIVALS.items():
                    recognizer = Recognizer(loaded)
                    answers = [recognizer.predict(frame, time)[:2] for frame, time in arrive(frames)]
                    if (label := winner(count_votes(answers), [UNKNOWN])) != clip.label:
                        mistakes[name][f"{clip.label} as {label}"] += 1
                    if name == "BGR":
                        labelled = (
                            time for (_, time), (seen, _) in zip(frames, answers, strict=True) if seen
                        )
                        delays.append(next(labelled, np.inf))
    print_table(
        ["Weizmann's test frames", f"Right, of {len(clips)}", "Mistakes"],
        *(
            [name, str(len(clips) - wrong.total()), ", ".join(wrong.elements())]
            for name, wrong in mistakes.items()
        ),
    )
    print(f"First label after the clip's start: median {np.median(delays):.2f} s, latest {max(delays):.2f} s")


def print_cameras(title: str, card: Scorecard) -> None:
    side = tally(each.correct for each in card.results if each.clip.columns["camera"] != OVERHEAD)
    tallies = card.by("camera") | {"The four side cameras": side, "All five": card.correct}
    print_table(["Camera", title], *([name, f"{each.share:.1%}"] for name, each in tallies.items()))


def ixmas(data: Path, workers: Workers, quick: bool) -> None:
    folds = QUICK_FOLDS if quick else None
    card = cross_validate(
        data / "ixmas/clips.csv", "subject", CROPPED, folds=folds, fuse="event", workers=workers
    )
    print_cameras("Actor unseen", card)
    print(f"All five fused: {card.fused}. With unknown voting: {card.correct_with_unknown}.")
    print(f"Never named: {tally(each.predicted is None for each in card.results)}.")
    print(f"Calibration error: {card.calibration_error:.3f}")


def unseen_camera(data: Path, workers: Workers, quick: bool) -> None:
    """Each camera in turn, with the actors in folds."""
    clips = read_dataset(data / "ixmas/clips.csv")
    cameras = [clip.columns["camera"] for clip in clips]
    splits = [
        Split(
            f"{camera}, {split.name}",
            [index for index in split.train if cameras[index] != camera],
            [index for index in split.test if cameras[index] == camera],
        )
        for camera in sorted(set(cameras))
        for split in make_splits(clips, ["subject"], QUICK_FOLDS if quick else None)
    ]
    print_cameras("Camera and actor unseen", evaluate_splits(clips, splits, CROPPED, workers=workers))


def unknown(data: Path, workers: Workers, quick: bool) -> None:
    """Each action untaught, in each of three folds of actors or, quickly, in one of them."""
    clips = read_dataset(data / "ixmas/clips.csv")
    actions, folds = sorted({clip.label for clip in clips}), make_splits(clips, ["subject"], 3)
    splits = [
        Split(action, [index for index in split.train if clips[index].label != action], split.test)
        for turn, action in enumerate(actions)
        for split in ([folds[turn % len(folds)]] if quick else folds)
    ]
    results = evaluate_splits(clips, splits, CROPPED, workers=workers).results
    shares = {}
    for action in actions:
        card = Scorecard([result for result in results if result.split == action], {})
        taught = tally(result.correct for result in card.results if result.clip.label != action)
        shares[action] = np.array([card.rejected.share, taught.share, card.correct_with_unknown.share])
    shares["Mean"] = np.mean(list(shares.values()), axis=0)
    print_table(
        ["Untaught action", "Its clips unknown", "Other clips right", "The same with unknown voting"],
        *([action, *(f"{share:.1%}" for share in own)] for action, own in shares.items()),
    )


PARTS = {"weizmann": weizmann, "ixmas": ixmas, "unseen-camera": unseen_camera, "unknown": unknown}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--jobs", default=1, type=click.IntRange(min=1), help="Processes to use.")
@click.option("--quick", is_flag=True, help="Fewer folds, which gives figures a little lower than the docs'.")
def main(data: Path, parts: tuple[str, ...], jobs: int, quick: bool) -> None:
    for part in parts or PARTS:
        PARTS[part](data, Workers(jobs=jobs), quick)


if __name__ == "__main__":
    main()
