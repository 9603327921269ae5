"""How well people are found: foreground masks, pedestrian boxes, and one steady box for one person.

Usage: python benchmarks/scenes.py DATA_FOLDER
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from harec_edge import open_source
from harec_edge.features.inputs import Frame
from harec_edge.features.settings import Block, FeatureSettings
from harec_edge.features.stream import FeatureStream, Observation
from harec_edge.models.loading import builtin_body
from video_sets import clip_rows, pedestrian_truth

MATCHING_OVERLAP = 0.4
TRUE_FOREGROUND, LAST_BACKGROUND = 255, 50  # levels between these are not scored


class Tracking(NamedTuple):
    recall: float
    precision: float
    switches: int
    lasting_switches: int


class Following(NamedTuple):
    clips: int
    first_box_s: float  # median
    one_box: float  # share of the frames from then on
    one_id: float  # share of the clips in which the most prominent person's id never changes


def read_frames(path: Path, colour: bool = False) -> Iterator[tuple[Frame, float]]:
    with open_source(path, colour=colour) as source:
        yield from source


def new_stream(network: bool = True) -> FeatureStream:
    """Boxes do not depend on the features, so this has the cheapest."""
    return FeatureStream(FeatureSettings((Block("trajectory"),)), builtin_body() if network else None)


def observe(path: Path, colour: bool = False, network: bool = True) -> list[Observation]:
    stream = new_stream(network)
    return [stream.push(frame, time) for frame, time in read_frames(path, colour)]


def overlaps(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Intersection over union of every pair of boxes."""
    a, b = first[:, None], second[None]
    sides = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(0).prod(axis=-1)
    return np.asarray(shared / (a[..., 2:].prod(axis=-1) + b[..., 2:].prod(axis=-1) - shared))


def foreground_scores(data: Path, colour: bool, network: bool = True) -> dict[str, float]:
    """Each scene's F-measure, over all its scored pixels."""
    folder, scores = data / "foreground", {}
    for row in clip_rows(folder):
        stream, hits, total = new_stream(network), 0, 0
        pairs = zip(
            read_frames(folder / row["path"], colour), read_frames(folder / row["truth"]), strict=True
        )
        for number, ((frame, time), (truth, _)) in enumerate(pairs):
            stream.push(frame, time)
            if number >= int(row["first_scored_frame"]):
                found, people = stream.foreground() > 0, truth == TRUE_FOREGROUND
                hits += int(np.count_nonzero(found & people))
                total += int(np.count_nonzero(people))
                total += int(np.count_nonzero(found & (people | (truth <= LAST_BACKGROUND))))
        scores[Path(row["path"]).stem] = 2 * hits / total
    return scores


def pedestrian_counts(
    truth: NDArray[np.float64], observations: list[Observation], lasting: bool
) -> Counter[str]:
    """Boxes are matched one to one in each frame. A match with a box flagged `ignore` counts for nothing.

    With `lasting`, a pedestrian keeps their last match while it overlaps enough, as in CLEAR MOT.
    """
    counts: Counter[str] = Counter()
    last_ids: dict[float, int] = {}
    for number, seen in enumerate(observations, start=1):
        rows = truth[truth[:, 0] == number]
        fit = overlaps(rows[:, 2:6], np.array([box for _, box in seen.people], float).reshape(-1, 4))
        fit[fit < MATCHING_OVERLAP] = 0
        if lasting:
            before = np.array([last_ids.get(person, 0) for person in rows[:, 1]])
            fit += len(rows) * (fit > 0) * (before[:, None] == [given for given, _ in seen.people])
        matches = [pair for pair in zip(*linear_sum_assignment(-fit), strict=True) if fit[pair] > 0]
        counts["false"] += len(seen.people) - len(matches)
        for row, found in matches:
            if rows[row, 6]:
                person, given = rows[row, 1], seen.people[found][0]
                counts["hits"] += 1
                counts["switches"] += last_ids.get(person, given) != given
                last_ids[person] = given
    return counts


def pedestrian_scores(data: Path, colour: bool, network: bool = True) -> Tracking:
    truth, observations = (
        pedestrian_truth(data / "pets09"),
        observe(data / "pets09" / "s2l1.mp4", colour, network),
    )
    counts, lasting = (pedestrian_counts(truth, observations, each) for each in (False, True))
    hits = counts["hits"]
    recall, precision = hits / np.count_nonzero(truth[:, 6]), hits / (hits + counts["false"])
    return Tracking(recall, precision, counts["switches"], lasting["switches"])


def following_scores(folder: Path, every: int = 1) -> Following:
    """For sets with one person in each clip, from a fresh start on each."""
    firsts, single, steady = [], [], []
    for row in clip_rows(folder)[::every]:
        clip = [seen for seen in observe(folder / row["path"]) if seen.time < float(row.get("end_s", "inf"))]
        first = next((seen.time for seen in clip if seen.people), np.inf)
        firsts.append(first)
        single += [len(seen.people) == 1 for seen in clip if seen.time >= first]
        steady.append(len({seen.people[0][0] for seen in clip if seen.people}) == 1)
    return Following(len(firsts), float(np.median(firsts)), float(np.mean(single)), float(np.mean(steady)))


def print_table(*rows: list[str]) -> None:
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("| " + " | ".join(row) + " |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    inputs = {
        "colour": (True, True),
        "grey": (False, True),
        "colour, no network": (True, False),
        "grey, no network": (False, False),
    }

    masks = {name: foreground_scores(data, *how) for name, how in inputs.items()}
    print_table(
        ["F-measure", *masks["grey"], "mean"],
        *(
            [name, *(f"{f:.3f}" for f in [*of.values(), np.mean([*of.values()])])]
            for name, of in masks.items()
        ),
    )
    boxes = {name: pedestrian_scores(data, *how) for name, how in inputs.items()}
    print_table(
        ["PETS 2009", "Recall", "Precision", "Identity switches", "By CLEAR MOT"],
        *([name, f"{of.recall:.3f}", f"{of.precision:.3f}", *map(str, of[2:])] for name, of in boxes.items()),
    )
    sets = {name: following_scores(data / name) for name in ("weizmann", "ixmas", "urfd")}
    print_table(
        ["Set", "Clips", "First box, median", "Frames with one box", "Clips with one id"],
        *(
            [name, str(of.clips), f"{of.first_box_s:.2f} s", f"{of.one_box:.1%}", f"{of.one_id:.1%}"]
            for name, of in sets.items()
        ),
    )
    tree = observe(data / "odd" / "waving_trees_empty.mp4", colour=True)
    print(f"Waving tree: a box in {sum(bool(seen.people) for seen in tree)} of {len(tree)} frames")


if __name__ == "__main__":
    main()
