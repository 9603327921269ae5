"""Scores the built-in model on real video that it was not trained on: `python benchmarks/builtin.py DATA`.

DATA holds `homes`, `weizmann`, `ixmas`, `urfd`, `foreground`, `pets09` and `odd`; docs/accuracy.md describes
them. Every video is played with default settings.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from builtin_player import Player
from builtin_sets import SETS, FalseFalls
from harec_export import Workers


def set_names(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in names:
        if name not in SETS:
            raise click.BadParameter(f"expected sets among {', '.join(SETS)}, got {name!r}")
    return names


def report_false_falls(videos: Sequence[FalseFalls]) -> None:
    names = dict.fromkeys(video.view for video in videos)
    views = {name: [video for video in videos if video.view == name] for name in names}
    print("False falls:")
    for name, own in {**views, "all": videos}.items():
        count, seconds = sum(each.falls for each in own), sum(each.seconds for each in own)
        print(f"  {name:16} {count} in {seconds / 60:.1f} min = {count * 3600 / seconds:.1f} an hour")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="Score this file instead.")
@click.option("--grey", is_flag=True, help="Feed the decoder's luma plane instead of BGR frames.")
@click.option("--only", type=set_names, default=",".join(SETS), metavar="SETS", show_default=True)
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
def main(data: Path, model: Path | None, grey: bool, only: list[str], jobs: int | None) -> None:
    """Score the built-in model on the real video in DATA."""
    player = Player(model or "builtin", not grey, Workers(jobs, progress=True))
    if without_falls := [video for name in only for video in SETS[name](player, data)]:
        report_false_falls(without_falls)


if __name__ == "__main__":
    main()
