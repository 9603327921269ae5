"""Corrects the built-in model's false alarms: `python benchmarks/corrections.py DATA`."""

import tempfile
from dataclasses import replace
from pathlib import Path

import click

from harec_edge.service.clips import encode_pictures
from harec_edge.service.corrections import AFTER_S, BEFORE_S
from harec_edge.sources import open_source
from harec_export import Clip, Recipe, Workers, evaluate_events, read_dataset, train

Alarm = tuple[Path, str, float]


def play(title: str, marks: list[Clip], model: str | Path, workers: Workers) -> list[Alarm]:
    """Prints the falls found, and returns the false alarms."""
    card = evaluate_events(marks, model, labels=["fall", "wave"], workers=workers)
    false = [
        (Path(video["path"]), event["label"], event["start"])
        for video in card.to_dict()["results"]
        for event in video["events"]
        if event["outcome"] == "false"
    ]
    print(f"{title}: falls {card.figures('fall').found}, false alarms {len(false)}", flush=True)
    return false


def save(alarm: Alarm, path: Path) -> None:
    """As the service does."""
    video, _, moment = alarm
    path.parent.mkdir(parents=True, exist_ok=True)
    with open_source(video) as source:
        stretch = (each for each in source.pictures() if -BEFORE_S <= each.timestamp - moment <= AFTER_S)
        encode_pictures(path, stretch, source.fps)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--jobs", type=click.IntRange(min=1), help="Cores to use.  [default: all]")
def main(data: Path, jobs: int | None) -> None:
    """Play `homes` and UR Fall before and after."""
    workers = Workers(jobs, progress=True)
    marks = read_dataset(data / "homes" / "events.csv", continuous=True)
    marks += [
        replace(clip, label="fall" if clip.label == "fall" else "unknown")
        for clip in read_dataset(data / "urfd" / "clips.csv")
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder, model = Path(scratch, "corrections"), Path(scratch, "corrected.onnx")
        for number, alarm in enumerate(play("Built in", marks, "builtin", workers)):
            save(alarm, folder / "unknown" / f"{number}.mp4")
        train(folder, Recipe(extend="builtin"), workers=workers).checkpoint.export(model)
        play("With each false alarm marked wrong", marks, model, workers)


if __name__ == "__main__":
    main()
