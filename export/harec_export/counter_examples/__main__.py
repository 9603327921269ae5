"""Renders the shipped counter-examples again: `python -m harec_export.counter_examples`."""

import click

from harec_edge.models.loading import builtin_body
from harec_export.counter_examples import SHIPPED_PATH
from harec_export.counter_examples.supply import write_default
from harec_export.workers import Workers


@click.command()
@click.option("--jobs", type=click.IntRange(min=1), help="Processes that render.  [default: every core]")
def main(jobs: int | None) -> None:
    """Render the default method's counter-examples for the built-in body network as it is."""
    write_default(builtin_body(), SHIPPED_PATH, Workers(jobs, progress=True))
    click.echo(f"Wrote {SHIPPED_PATH}")


if __name__ == "__main__":
    main()
