"""Runs one Recognizer for millions of frames: `python benchmarks/soak.py`. Linux only.

In each lap the demo's figure comes in and acts, the film runs back until they have left, and the room stays
empty for a while. Half way, the clock jumps a year.
"""

import resource
from collections import Counter
from pathlib import Path

import click

from harec_edge import Recognizer, open_source
from harec_edge.cli.demo import DEMO_CLIP

FPS = 25
YEAR_S = 365 * 24 * 3600
REPORTS = 10


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


@click.command(help=__doc__)
@click.option("--frames", default=5_000_000, show_default=True)
def main(frames: int) -> None:
    with open_source(DEMO_CLIP, colour=False) as source:
        film = [frame[::4, ::4].copy() for frame, _ in source]
    lap = [*film, *film[::-1], *[film[0]] * 4 * FPS]
    laps = -(-frames // len(lap) // REPORTS)
    recognizer, count, person_id = Recognizer(), 0, 0
    print("| Frames | Clock, days | Last id | Resident MB | Frames as in the first lap | Events a lap |")
    print("|---" * 6 + "|")
    first: list[str | None] = []
    for report in range(REPORTS):
        origin = YEAR_S * (report >= REPORTS // 2)
        same, starts = 0, Counter[str]()
        for _ in range(laps):
            labels = []
            for frame in lap:
                result = recognizer.predict(frame, origin + count / FPS)
                count += 1
                labels.append(result.label)
                person_id = max([person_id, *(person.id for person in result.people)])
                starts.update(event.label for event in result.events if event.phase == "start")
            first = first or labels
            same += sum(label == expected for label, expected in zip(labels, first, strict=True))
        days, share = (origin + count / FPS) / 86400, same / laps / len(lap)
        cells = f"{resident_mb():.2f} | {share:.1%} | {starts.total() / laps:.1f}"
        print(f"| {count:,} | {days:.1f} | {person_id} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
