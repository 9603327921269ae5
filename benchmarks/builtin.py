"""Scores the built-in model on real video that it was not trained on: `python benchmarks/builtin.py DATA`.

DATA holds `weizmann`, `ixmas`, `urfd`, `foreground`, `pets09` and `odd`; docs/accuracy.md describes them.
Every frame goes through `Recognizer` with default settings.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click
import cv2

from harec_edge import Event, Prediction, Recognizer
from harec_edge.sources.video import read_video
from harec_export.evaluation.scoring import count_votes, winner
from video_sets import clip_rows, pedestrian_truth

WEIZMANN = {"walk": "walk", "run": "run", "bend": "bend", "wave1": "wave", "wave2": "wave"}
WEIZMANN |= {"jump": "jump", "pjump": "jump", "jack": "jump"}
IXMAS = {"walk": "walk", "wave": "wave", "sit-down": "sit-down", "pick-up": "bend", "get-up": "stand-up"}
IXMAS_SIZE = (192, 256)
NO_ACTION = ("unknown", "still", "lying")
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
        return winner(count_votes(self.predictions), NO_ACTION)


def count_falls(events: tuple[Event, ...]) -> int:
    return sum(event.phase == "start" and event.label == "fall" for event in events)


@dataclass(frozen=True)
class Player:
    model: Path | None
    colour: bool

    def play(self, path: Path, end_s: float | None = None, size: tuple[int, int] | None = None) -> Playback:
        recognizer = Recognizer(self.model)
        predictions, falls, time = [], [], 0.0
        for frame, time in read_video(path, end_s=end_s, colour=self.colour):
            predictions.append(recognizer.predict(cv2.resize(frame, size) if size else frame, time))
            falls += [time] * count_falls(predictions[-1].events)
        falls += [time] * count_falls(recognizer.finish())
        return Playback(predictions, falls, time)


def report_actions(name: str, results: list[tuple[str, str | None]], labels: dict[str, str]) -> None:
    """Prints accuracy by class from pairs of the set's label and the model's answer."""
    right = sum(labels[label] == answer for label, answer in results)
    print(f"{name}: {right}/{len(results)} = {right / len(results):.1%}")
    for label, wanted in labels.items():
        answers = Counter(answer for other, answer in results if other == label)
        total, hits = answers.total(), answers.pop(wanted, 0)
        mistakes = ", ".join(f"{count} {answer or 'no action'}" for answer, count in answers.most_common())
        print(f"  {label:9} {hits}/{total}  {mistakes}")


def moving_labels(folder: Path, playback: Playback) -> Iterator[str]:
    """The labels of the tracked people whose box holds the centre of a true pedestrian who is moving."""
    centres: defaultdict[int, dict[int, tuple[complex, float]]] = defaultdict(dict)
    for frame, person, left, top, width, height, scored in pedestrian_truth(folder).tolist():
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


def score_actions(
    player: Player, folder: Path, labels: dict[str, str], size: tuple[int, int] | None = None
) -> dict[str, list[Playback]]:
    """Prints accuracy by class on the clips with `labels`. Returns every clip's playback, by view."""
    playbacks, answers = defaultdict(list), defaultdict(list)
    for row in clip_rows(folder):
        view = folder.name + (", overhead" if row.get("camera") == "cam4" else "")
        playback = player.play(folder / row["path"], float(row["end_s"]) if "end_s" in row else None, size)
        playbacks[view].append(playback)
        if row["label"] in labels:
            answers[view].append((row["label"], playback.action))
    for view, own in answers.items():
        report_actions(view, own, labels)
    return playbacks


def score_falls(player: Player, folder: Path) -> list[Playback]:
    """Prints the falls found and the false alarms. Returns the playbacks of the daily activities."""
    found, daily = {}, {}
    for row in clip_rows(folder):
        name, playback = Path(row["path"]).stem, player.play(folder / row["path"])
        if row["label"] == "fall":
            first, last = float(row["fall_start_s"]), float(row["fall_end_s"]) + FALL_DEADLINE_S
            found[name] = any(first <= time <= last for time in playback.falls)
        else:
            daily[name] = playback
    missed = [name for name in found if not found[name]]
    alarms = [name for name, playback in daily.items() if playback.falls]
    print(f"urfd: {sum(found.values())}/{len(found)} falls reported in time; missed: {' '.join(missed)}")
    print(f"urfd: a fall in {len(alarms)}/{len(daily)} daily activities: {' '.join(alarms)}")
    return list(daily.values())


def score_pedestrians(player: Player, folder: Path) -> Playback:
    playback = player.play(folder / "s2l1.mp4")
    labels = Counter(moving_labels(folder, playback))
    print(f"pets09: {labels['walk'] / labels.total():.1%} of moving people's labels are walk: {dict(labels)}")
    return playback


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Score this file instead.")
@click.option("--grey", is_flag=True, help="Feed the decoder's luma plane instead of BGR frames.")
def main(data: Path, model: Path | None, grey: bool) -> None:
    """Score the built-in model on the real video in DATA."""
    cv2.setNumThreads(1)
    player = Player(model, colour=not grey)
    without_falls = {
        **score_actions(player, data / "weizmann", WEIZMANN),
        **score_actions(player, data / "ixmas", IXMAS, IXMAS_SIZE),
        "urfd, daily": score_falls(player, data / "urfd"),
        "pets09": [score_pedestrians(player, data / "pets09")],
        "foreground": [
            player.play(data / "foreground" / row["path"]) for row in clip_rows(data / "foreground")
        ],
        "tree": [player.play(data / "odd" / "waving_trees_empty.mp4")],
    }
    without_falls["all"] = [playback for playbacks in without_falls.values() for playback in playbacks]
    print("False falls:")
    for name, playbacks in without_falls.items():
        count, seconds = sum(len(each.falls) for each in playbacks), sum(each.seconds for each in playbacks)
        print(f"  {name:16} {count} in {seconds / 60:.1f} min = {count * 3600 / seconds:.1f} an hour")


if __name__ == "__main__":
    main()
