"""Scores the built-in model on real video that it was not trained on: `python benchmarks/builtin.py DATA`.

DATA holds `weizmann`, `ixmas`, `urfd`, `foreground` and `pets09`; docs/model-card.md describes them.
Every frame goes through `Recognizer` with default settings.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import cv2

from harec_edge import Event, Prediction, Recognizer
from harec_edge.sources.video import read_video

WEIZMANN = {"walk": "walk", "run": "run", "bend": "bend", "wave1": "wave", "wave2": "wave"}
WEIZMANN |= {"jump": "jump", "pjump": "jump", "jack": "jump"}
IXMAS = {"walk": "walk", "wave": "wave", "sit-down": "sit-down", "pick-up": "bend", "get-up": "stand-up"}
IXMAS_SIZE = (192, 256)
NO_ACTION = (None, "unknown", "still", "lying")
FALL_DEADLINE_S = 1.5
MOVING_HEIGHTS_PER_S = 0.2  # about 0.35 m/s


@dataclass(frozen=True)
class Playback:
    predictions: list[Prediction]
    falls: list[float]  # when each fall was reported
    seconds: float

    @property
    def action(self) -> str | None:
        """The action with the most confidence summed over the frames."""
        totals: defaultdict[str | None, float] = defaultdict(float)
        for prediction in self.predictions:
            if prediction.label not in NO_ACTION:
                totals[prediction.label] += prediction.confidence
        return max(totals, key=totals.__getitem__, default=None)


def count_falls(events: tuple[Event, ...]) -> int:
    return sum(event.phase == "start" and event.label == "fall" for event in events)


def play(
    model: Path | None, path: Path, end_s: float | None = None, size: tuple[int, int] | None = None
) -> Playback:
    recognizer = Recognizer(model)
    predictions, falls, time = [], [], 0.0
    for frame, time in read_video(path, end_s=end_s):
        predictions.append(recognizer.predict(cv2.resize(frame, size) if size else frame, time))
        falls += [time] * count_falls(predictions[-1].events)
    falls += [time] * count_falls(recognizer.finish())
    return Playback(predictions, falls, time)


def listed(folder: Path) -> list[dict[str, str]]:
    with (folder / "clips.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def report_actions(name: str, results: list[tuple[str, str, Playback]]) -> None:
    """Prints accuracy by class from (the set's label, ours, playback)."""
    right = sum(wanted == playback.action for _, wanted, playback in results)
    print(f"{name}: {right}/{len(results)} = {right / len(results):.1%}")
    for label, wanted in dict.fromkeys((label, wanted) for label, wanted, _ in results):
        answers = Counter(playback.action for other, _, playback in results if other == label)
        total, hits = answers.total(), answers.pop(wanted, 0)
        mistakes = ", ".join(f"{count} {answer or 'no action'}" for answer, count in answers.most_common())
        print(f"  {label:9} {hits}/{total}  {mistakes}")


def moving_labels(truth: Path, playback: Playback) -> Iterator[str]:
    """The labels of the tracked people whose box holds the centre of a true pedestrian who is moving."""
    centres: defaultdict[int, dict[int, tuple[complex, float]]] = defaultdict(dict)
    with truth.open(newline="", encoding="utf-8") as table:
        for row in csv.reader(table):
            frame, person, left, top, width, height, scored = map(float, row[:7])
            if scored:
                centres[int(frame) - 1][int(person)] = complex(left + width / 2, top + height / 2), height
    fps = (len(playback.predictions) - 1) / playback.seconds
    for index, prediction in enumerate(playback.predictions):
        second_ago = centres[index - round(fps)]
        moving = [
            centre
            for person, (centre, height) in centres[index].items()
            if person in second_ago and abs(centre - second_ago[person][0]) > MOVING_HEIGHTS_PER_S * height
        ]
        for tracked in prediction.people:
            x, y, width, height = tracked.box
            if tracked.label and any(0 <= c.real - x <= width and 0 <= c.imag - y <= height for c in moving):
                yield tracked.label


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Score this file instead.")
def main(data: Path, model: Path | None) -> None:
    """Score the built-in model on the real video in DATA."""
    weizmann = [
        (
            row["label"],
            WEIZMANN[row["label"]],
            play(model, data / "weizmann" / row["path"], float(row["end_s"])),
        )
        for row in listed(data / "weizmann")
        if row["label"] in WEIZMANN
    ]
    report_actions("Weizmann", weizmann)
    ixmas = [
        (row["label"], IXMAS[row["label"]], play(model, data / "ixmas" / row["path"], size=IXMAS_SIZE))
        for row in listed(data / "ixmas")
        if row["label"] in IXMAS and row["camera"] != "cam4"
    ]
    report_actions("IXMAS side cameras", ixmas)

    urfd = [(row, play(model, data / "urfd" / row["path"])) for row in listed(data / "urfd")]
    missed = [
        Path(row["path"]).stem
        for row, playback in urfd
        if row["label"] == "fall"
        and not any(
            float(row["fall_start_s"]) <= time <= float(row["fall_end_s"]) + FALL_DEADLINE_S
            for time in playback.falls
        )
    ]
    daily = {Path(row["path"]).stem: playback for row, playback in urfd if row["label"] != "fall"}
    alarms = [name for name, playback in daily.items() if playback.falls]
    falls = len(urfd) - len(daily)
    print(f"UR Fall: {falls - len(missed)}/{falls} falls reported in time; missed: {' '.join(missed)}")
    print(f"UR Fall: a fall in {len(alarms)}/{len(daily)} daily activities: {' '.join(alarms)}")

    pets = play(model, data / "pets09" / "s2l1.mp4")
    labels = Counter(moving_labels(data / "pets09" / "gt.txt", pets))
    print(f"PETS09: {labels['walk'] / labels.total():.1%} of moving people's labels are walk: {dict(labels)}")

    without_falls = {
        "Weizmann": [playback for *_, playback in weizmann],
        "IXMAS": [playback for *_, playback in ixmas],
        "UR Fall daily": list(daily.values()),
        "foreground": [play(model, data / "foreground" / row["path"]) for row in listed(data / "foreground")],
        "PETS09": [pets],
    }
    without_falls["all"] = [playback for playbacks in without_falls.values() for playback in playbacks]
    print("False falls:")
    for name, playbacks in without_falls.items():
        count, seconds = sum(len(each.falls) for each in playbacks), sum(each.seconds for each in playbacks)
        print(f"  {name:14} {count} in {seconds / 60:.1f} min = {count * 3600 / seconds:.1f} an hour")


if __name__ == "__main__":
    main()
