"""Reads the tables that come with the public video sets, whose columns differ from set to set."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


def clip_rows(folder: Path) -> list[dict[str, str]]:
    """The rows of a set's `clips.csv`."""
    with (folder / "clips.csv").open(newline="", encoding="utf-8") as table:
        return list(csv.DictReader(table))


def pedestrian_truth(folder: Path) -> NDArray[np.float64]:
    """A row for each true box: frame from 1, person, left, top, width, height, and 1 if it is scored."""
    return np.loadtxt(folder / "gt.txt", delimiter=",", usecols=range(7))
