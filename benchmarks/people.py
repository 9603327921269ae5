"""How well the tracker and the built-in network box people, leave things out, and keep someone who is down.

Usage: python benchmarks/people.py DATA_FOLDER
"""

import argparse
import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from harec_edge import Person, Prediction, Recognizer
from harec_edge.features.inputs import Frame
from scenes import overlaps, print_table, read_frames

GOOD_OVERLAP = 0.5
HELD_FPS = 10
SETTLING_S, TRIAL_S, RESTART_S = 5, 15, 2

# Changes a held picture, given the fallen person and the seconds since the trial began.
Trial = Callable[[Frame, Person, float], Frame]


def darkened(frame: Frame, rng: np.random.Generator) -> Frame:
    """At a quarter of the brightness, under a sensor's noise."""
    return np.asarray(
        (frame / 4 + 10 + 3 * rng.standard_normal(frame.shape, np.float32)).clip(0, 255), np.uint8
    )


def play(path: Path, colour: bool, dark: bool = False) -> list[Prediction]:
    recognizer, rng = Recognizer(), np.random.default_rng(0)
    return [
        recognizer.predict(darkened(frame, rng) if dark else frame, time)
        for frame, time in read_frames(path, colour)
    ]


def well_boxed(data: Path, colour: bool, dark: bool = False) -> float:
    """The share of Le2i's boxed frames in which the most prominent person's box agrees."""
    truth: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)
    with (data / "homes" / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            truth[row["path"]][int(row["frame"])] = [int(row[key]) for key in ("x", "y", "width", "height")]
    good = []
    for path, boxes in truth.items():
        for frame, each in enumerate(play(data / "homes" / path, colour, dark)):
            if frame in boxes:
                found = np.array([person.box for person in each.people[:1]], float).reshape(-1, 4)
                good.append(bool((overlaps(found, np.array([boxes[frame]], float)) >= GOOD_OVERLAP).any()))
    return float(np.mean(good))


def invented(data: Path, colour: bool) -> tuple[float, int]:
    """Where there is nobody: the share of frames with someone reported, and the number of events."""
    predictions = [each for path in (data / "homes" / "nobody").glob("*.mp4") for each in play(path, colour)]
    return float(np.mean([bool(each.people) for each in predictions])), sum(
        len(p.events) for p in predictions
    )


def relit(picture: Frame, gains: tuple[float, float]) -> Frame:
    return np.asarray((picture * np.linspace(*gains, picture.shape[1])).clip(0, 255), np.uint8)


def covered(picture: Frame, person: Person, seconds: float) -> Frame:
    x, y, width, height = person.box
    blanket = cv2.rectangle(picture.copy(), (x, y), (x + width, y + height), (200,), -1)
    share = min(seconds / 2, 1)
    return np.asarray(cv2.addWeighted(picture, 1 - share, blanket, share, 0), np.uint8)


def passed(picture: Frame, person: Person, seconds: float) -> Frame:
    """A stick figure walks across in front."""
    height, floor = 0.55 * len(picture), min(person.box[1] + person.box[3] + 5, len(picture))
    x, swing, out = 0.65 * height * seconds - 30, 0.2 * np.sin(5.6 * seconds), picture.copy()
    strokes = [
        (0, 0.5, swing, 0.03, 9),
        (0, 0.5, -swing, 0.03, 9),
        (0, 0.5, 0, 0.8, 15),
        (0, 0.91, 0, 0.93, 12),
    ]
    for *ends, thickness in [*strokes, (0, 0.8, swing, 0.47, 6), (0, 0.8, -swing, 0.47, 6)]:
        start, end = ((round(x + ends[i] * height), round(floor - ends[i + 1] * height)) for i in (0, 2))
        cv2.line(out, start, end, (45,), round(thickness * height / 100))
    return out


TRIALS: dict[str, Trial] = {
    "A lamp at one side is switched every 5 s": lambda picture, _, s: relit(
        picture, (1, 1) if s % 10 > 5 else (0.4, 1.3)
    ),
    "The room is black for 10 s": lambda picture, _, s: picture // 100 if s < 10 else picture,
    "The camera is knocked": lambda picture, *_: np.roll(picture, (5, 9), (0, 1)),
    "A drawn blanket covers them": covered,
    "A drawn figure walks past in front": passed,
}


def hold(recognizer: Recognizer, picture: Callable[[float], Frame], start: float, seconds: int) -> Prediction:
    noises = np.random.default_rng(0).normal(0, 1.5, (5, *picture(0).shape))
    for step in range(1, seconds * HELD_FPS + 1):
        frame = (picture(step / HELD_FPS) + noises[step % 5]).clip(0, 255).astype(np.uint8)
        prediction = recognizer.predict(frame, start + step / HELD_FPS)
    return prediction


def outcomes(path: Path) -> Iterator[tuple[str, bool]]:
    """If the video ends with someone lying: for each trial, whether they are still lying under their id."""
    frames = [(np.array(frame), time) for frame, time in read_frames(path)]
    last, end = frames[-1]

    def fallen() -> tuple[Recognizer, tuple[Person, ...]]:
        recognizer = Recognizer()
        for frame, time in frames:
            recognizer.predict(frame, time)
        return recognizer, hold(recognizer, lambda _: last, end, SETTLING_S).people

    recognizer, people = fallen()
    if not people or people[0].posture != "lying":
        return
    person, restarted = people[0], Recognizer()

    def lies(prediction: Prediction) -> bool:
        return (person.id, "lying") in [(each.id, each.posture) for each in prediction.people]

    restarted.load_state(recognizer.save_state())
    yield (
        "2 s after a restart, in uneven light",
        lies(hold(restarted, lambda _: relit(last, (0.8, 1.1)), 0, RESTART_S)),
    )
    for name, trial in TRIALS.items():
        yield (
            name,
            lies(hold(fallen()[0], lambda s, trial=trial: trial(last, person, s), end + SETTLING_S, TRIAL_S)),
        )  # type: ignore[misc]


def kept_down(data: Path, every: int) -> tuple[Counter[str], Counter[str]]:
    """For each trial: after how many falls the person is kept, and of how many. It takes every n-th video."""
    paths = sorted(
        [*data.glob("homes/caucafall/Fall*"), *data.glob("homes/le2i/*"), *data.glob("urfd/fall/*")]
    )
    results = [outcome for path in paths[::every] for outcome in outcomes(path)]
    return Counter(name for name, kept in results if kept), Counter(name for name, _ in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    rows = []
    for name, colour in {"colour": True, "grey": False}.items():
        share, events = invented(data, colour)
        rows.append([name, f"{well_boxed(data, colour):.1%}", f"{share:.1%}", str(events)])
    print_table(["Input", "Le2i, well boxed", "Nobody there: frames with someone", "Events"], *rows)
    print(f"Le2i darkened, grey: {well_boxed(data, False, dark=True):.1%} well boxed\n")
    kept, tried = kept_down(data, every=3)
    print_table(
        ["After a fall", "Still lying, under the same id"],
        *([name, f"{kept[name]} of {count}"] for name, count in tried.items()),
    )


if __name__ == "__main__":
    main()
