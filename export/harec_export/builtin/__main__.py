"""Rebuilds the built-in model: `python -m harec_export.builtin --mocap DIR`."""

from importlib.util import find_spec
from pathlib import Path

import click

from harec_edge.errors import HarecError
from harec_edge.models.loading import BUILTIN_PATH
from harec_export.builtin import EXAMPLES_PATH, recipe
from harec_export.counter_examples import SHIPPED_PATH
from harec_export.workers import Workers

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.option("--mocap", required=True, type=_FOLDER, help="Folder of motion-capture trials.")
@click.option("--out", type=_FOLDER, help="Write to this folder instead of replacing the package's files.")
@click.option(
    "--work",
    default="build/builtin",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keeps lessons and checkpoints.",
)
@click.option("--clips", default=recipe.CLIPS, type=click.IntRange(min=50), help="Clips to train on.")
@click.option("--epochs", default=recipe.EPOCHS, type=click.IntRange(min=1), help="Passes over them.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
@click.option("--jobs", type=click.IntRange(min=1), help="Processes that render.  [default: every core]")
@click.option("--device", default="cpu", type=click.Choice(["cpu", "cuda"]), help="Where to train.")
def main(
    mocap: Path,
    out: Path | None,
    work: Path,
    clips: int,
    epochs: int,
    seed: int,
    jobs: int | None,
    device: str,
) -> None:
    """Render clips, train the built-in model on them, and write builtin.onnx and the two files of examples.

    If it is stopped, the same command goes on from where it was.
    """
    if not all(map(find_spec, ("torch", "onnxscript"))):
        raise click.ClickException(
            'this needs PyTorch: run pip install ".[rebuild]" in the harec-edge checkout'
        )
    from harec_export.builtin.building import Build

    shipped = BUILTIN_PATH, EXAMPLES_PATH, SHIPPED_PATH
    model, examples, counter_examples = (out / path.name if out else path for path in shipped)
    try:
        scores = Build(mocap, work, clips, epochs, seed, device).run(
            model, examples, counter_examples, Workers(jobs, progress=True)
        )
    except (HarecError, OSError) as error:
        raise click.ClickException(str(error)) from error
    click.echo(f"Wrote {model}, {examples} and {counter_examples}.")
    click.echo(f"{work} can now be deleted. On held-out rendered clips:")
    for name, score in scores.items():
        click.echo(f"  {name}: {score:.1%}")


if __name__ == "__main__":
    main()
