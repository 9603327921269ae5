"""Could the body network find people in one still picture, by trying squares all over it?

Usage: python benchmarks/motionless.py DATA_FOLDER
"""

import argparse
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from harec_edge import Model
from harec_edge.features.inputs import Frame
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream
from scenes import print_table, read_frames

HEIGHTS = (0.35, 0.6)  # of a square, in the picture's
EMPTY_OPENINGS = (1, 2, 6, 8, 11, 13, 17, 18, 19, 21, 30, 37, 38, 39, 40)  # model-labelled; three rooms
GLIMPSES = 3
THRESHOLDS = (0.5, 0.9, 0.98)


def squares(width: int, height: int) -> Iterator[tuple[float, float, float, float]]:
    for side in (share * height for share in HEIGHTS):
        lefts, tops = (np.linspace(0, end - side, round(2 * end / side) - 1) for end in (width, height))
        yield from ((left, top, side, side) for left, top in itertools.product(lefts, tops))


def best_chance(picture: Frame, model: Model) -> float:
    """The highest probability of a person that any square ends with."""
    best, network = 0.0, model.body.stepper()
    for square in squares(*picture.shape[::-1]):
        stream = FeatureStream(FeatureSettings((Block("trajectory"),)), model.body)
        for step in range(GLIMPSES):
            question = stream.show(picture, step / 5, [square])
            assert question
            stream.observe(answer := network(*question))
        best = max(best, float(answer[-1][0, 0]))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, model = parser.parse_args().data, Model()
    falls = sorted(data.glob("homes/caucafall/Fall*"))
    pictures = {
        "Someone upright (CAUCAFall's first frames)": [next(read_frames(path))[0] for path in falls],
        "Someone lying (its last frames)": [list(read_frames(path))[-1][0] for path in falls],
        "Nobody (first frames of UR Fall's daily activities that open so)": [
            next(read_frames(data / "urfd" / "adl" / f"adl-{number:02}.mp4"))[0] for number in EMPTY_OPENINGS
        ],
    }
    rows = []
    for name, own in pictures.items():
        chances = np.array([best_chance(picture, model) for picture in own])
        rows.append([name, *(f"{(chances > least).sum()} of {len(own)}" for least in THRESHOLDS)])
    print_table(["Pictures with a square above", *map(str, THRESHOLDS)], *rows)


if __name__ == "__main__":
    main()
