"""`down` alerts on real video: `python benchmarks/alerts.py DATA_FOLDER`.

The videos end soon after their falls, so each last frame is held for 25 s under sensor noise.
"""

import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from harec_edge import Prediction, Recognizer, Rules, open_source

HELD_S, HELD_FPS = 25, 10


def predictions(path: Path) -> Iterator[tuple[Prediction, float]]:
    recognizer = Recognizer()
    for frame, timestamp in open_source(path, colour=False):
        yield recognizer.predict(frame, timestamp), timestamp
    noises = np.random.default_rng(0).normal(0, 1.5, (7, *frame.shape))
    takes = np.clip(frame + noises, 0, 255).astype(np.uint8)
    for index in range(1, HELD_S * HELD_FPS):
        later = timestamp + index / HELD_FPS
        yield recognizer.predict(takes[index % len(takes)], later), later


def outcome(seen: Iterator[tuple[Prediction, float]]) -> tuple[bool, int]:
    """Whether a fall was raised, and how many alerts started."""
    rules, fell, alerts = Rules(), False, 0
    for prediction, timestamp in seen:
        fell |= any(event.label == "fall" for event in prediction.events)
        alerts += sum(alert.phase == "start" for alert in rules.update(prediction, timestamp))
    return fell, alerts


def videos(data: Path) -> dict[Path, str]:
    """Each video, with its set and whether it has a fall."""
    found = {}
    for listing in (data / "homes/events.csv", data / "urfd/clips.csv"):
        with listing.open() as file:
            for row in csv.DictReader(file):
                kind = "falls" if row["label"] == "fall" else "no fall"
                found[listing.parent / row["path"]] = f"{row.get('set', 'urfd')}, {kind}"
    return found


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    groups: dict[str, Counter[str]] = {}
    for path, group in videos(data).items():
        fell, alerts = outcome(predictions(path))
        counts = {
            "videos": 1,
            "with a fall event": fell,
            "with an alert": alerts > 0,
            "with several": alerts > 1,
        }
        groups.setdefault(group, Counter()).update({name: int(count) for name, count in counts.items()})
    for group, totals in sorted(groups.items()):
        print(f"{group:20}", ", ".join(f"{count} {name}" for name, count in totals.items()))


if __name__ == "__main__":
    main()
