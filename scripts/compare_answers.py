"""Checks that two machines give the built-in model's answers alike, frame by frame.

Usage: compare_answers.py record FILE CLIP...   on one machine, then
       compare_answers.py compare FILE CLIP...  on the other.
"""

import json
import platform
import sys
from pathlib import Path
from typing import Any

from harec_edge import Recognizer, open_source

TOLERANCE = 1e-3


def answers(clips: list[str]) -> list[dict[str, Any]]:
    """Each frame's people, from grey frames and from three channels, which take different kernels."""
    frames = []
    for clip in clips:
        for channels in (1, 3):
            recognizer = Recognizer()
            # Decoders are exact on every CPU, but FFmpeg's conversion to BGR is not.
            for grey, timestamp in open_source(clip, colour=False):
                frame = grey if channels == 1 else grey[..., None] // (1, 2, 3)
                people = recognizer.predict(frame.astype("uint8"), timestamp).people
                frames.append(
                    {
                        "where": f"{Path(clip).name} at {timestamp:.2f} s, {channels} channels",
                        "labels": [[person.id, person.label] for person in people],
                        "scores": [score for person in people for score in person.scores.values()],
                    }
                )
    return frames


def compare(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> None:
    differences = []
    for mine, other in zip(ours, theirs, strict=True):
        if mine["labels"] != other["labels"]:
            sys.exit(f"{mine['where']}: {mine['labels']} here, {other['labels']} there")
        differences += [abs(a - b) for a, b in zip(mine["scores"], other["scores"], strict=True)]
    if not differences:
        sys.exit("nobody was classified, so nothing was compared")
    print(
        f"{len(ours)} frames: the same labels; {len(differences)} probabilities within {max(differences):.1e}"
    )
    if max(differences) > TOLERANCE:
        sys.exit(f"expected probabilities within {TOLERANCE}")


def main(action: str, file: str, *clips: str) -> None:
    ours = answers(list(clips))
    if action == "record":
        Path(file).write_text(json.dumps(ours))
        print(f"Recorded {len(ours)} frames on {platform.machine()}")
    else:
        compare(ours, json.loads(Path(file).read_text()))


if __name__ == "__main__":
    main(*sys.argv[1:])
