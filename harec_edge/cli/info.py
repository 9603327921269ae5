"""`harec info`."""

import json

import click

from harec_edge.cli.printing import print_table


@click.command()
@click.argument("model", default="builtin")
@click.option("--json", "as_json", is_flag=True, help="Print the model's whole metadata as JSON.")
def info(model: str, as_json: bool) -> None:
    """Show what a model holds.

    MODEL is an ONNX file, or `builtin` (the default).
    """
    from harec_edge.models.loading import Model

    loaded = Model(model)
    facts = loaded.info
    if as_json:
        click.echo(json.dumps(json.loads(facts.to_json()), indent=2))
        return
    settings = facts.settings
    descriptors = ", ".join(dict.fromkeys(block.descriptor for block in settings.blocks))
    windows = ", ".join(f"{window:g} s" for window in sorted({block.window_s for block in settings.blocks}))
    rows = {
        "model": model,
        "format version": facts.format_version,
        "labels": ", ".join(facts.labels),
        "resting labels": ", ".join(facts.resting),
        "event thresholds": ", ".join(f"{label} {value:g}" for label, value in facts.thresholds.items()),
        "method": facts.method,
        "features": f"{settings.size}, from {descriptors}"
        + (" and the body network" if settings.embedding else ""),
        "body network": loaded.body.digest[:12]
        + (", the built-in model's" if facts.format_version == 1 else ""),
        "windows": windows,
        "answers": f"every {settings.answer_interval_s:g} s",
        "background": settings.background,
        "follows": "people only" if settings.people_only else "whatever moves",
        "cropped": "yes: the whole frame is one person" if settings.cropped else "no",
        "masks": "yes: trained on supplied silhouettes" if settings.masks else "no",
    }
    rows |= {f"training {name}": value for name, value in facts.training.items()}
    print_table(rows)
