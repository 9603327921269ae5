"""Rebuilds the built-in model: `python -m harec_export.builtin --mocap DIR`."""

from pathlib import Path

import click

from harec_edge.errors import HarecError
from harec_edge.models.loading import BUILTIN_PATH
from harec_export.builtin import recipe
from harec_export.builtin.building import build
from harec_export.builtin.packing import EXAMPLES_PATH
from harec_export.workers import Workers

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--mocap", required=True, type=_FOLDER, help="Folder of motion-capture trials.")
@click.option("--out", type=_FOLDER, help="Write to this folder instead of replacing the package's files.")
@click.option("--clips", default=recipe.CLIPS, type=click.IntRange(min=50), help="Clips to train on.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
@click.option("--jobs", type=click.IntRange(min=1), help="Processes that render.  [default: every core]")
def main(mocap: Path, out: Path | None, clips: int, seed: int, jobs: int | None) -> None:
    """Render clips, train the built-in model on them, and write builtin.onnx and examples.npz."""
    model, examples = (out / path.name if out else path for path in (BUILTIN_PATH, EXAMPLES_PATH))
    try:
        accuracy = build(mocap, model, examples, clips=clips, seed=seed, workers=Workers(jobs, progress=True))
    except (HarecError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote {model} and {examples}. Right on {accuracy:.1%} of held-out rendered windows.")


if __name__ == "__main__":
    main()
