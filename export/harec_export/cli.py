"""`harec train`, `harec eval` and `harec-export`. Heavy libraries load only when a command runs."""

from __future__ import annotations

import json
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from harec_edge.cli.options import threshold_option
from harec_edge.errors import DataError
from harec_edge.files import refuse_overwriting

if TYPE_CHECKING:
    from harec_export.data.dataset import Clip
    from harec_export.workers import Workers

_Command = Callable[..., None]
_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_ONLY_FOR_TRAINING = ("folds", "method", "features", "classifier", "extend", "mirror", "augment", "seed")
_ONLY_FOR_CLIPS = ("fuse", "masks", "cropped")
_ONLY_CONTINUOUS = ("labels", "colour")
_STORE_HELP = "Store the confidence that a label's event needs. Repeatable."
_SHARED_OPTIONS = (
    click.argument("data", type=click.Path(path_type=Path), nargs=-1, required=True),
    click.option("--method", default="default", metavar="NAME", help="default, radial-svm or hybrid-mil."),
    click.option("--features", metavar="NAME", help="Replace the method's features."),
    click.option("--classifier", metavar="NAME", help="Replace the method's classifier."),
    click.option("--extend", type=click.Choice(["builtin"]), help="Add the actions to the built-in ones."),
    click.option("--mirror/--no-mirror", default=True, help="Also learn from mirrored clips.  [default: on]"),
    click.option(
        "--augment/--no-augment",
        default=True,
        help="Also learn from altered copies.  [default: on]",
    ),
    click.option("--masks", is_flag=True, help="Use the silhouettes in the mask column."),
    click.option("--cropped", is_flag=True, help="Take the whole frame as one person's box."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N", help="[default: 0]"),
    click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]"),
    click.option("--scheduler", metavar="ADDRESS", help="Extract and cross-validate on this Dask cluster."),
    click.option("--cache/--no-cache", default=True, help="Keep features between runs.  [default: on]"),
)


def _shared_options(command: _Command) -> _Command:
    for option in reversed(_SHARED_OPTIONS):
        command = option(command)
    return command


def _stop_tidily() -> None:
    """Makes SIGTERM and SIGHUP unwind the command as Ctrl-C does, which leaves no files behind."""

    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # `timeout` and some launchers deliver it twice
        sys.exit(128 + number)

    warnings.filterwarnings("ignore", ".*adjusting the input task iterator")  # joblib's, about cancelled work
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def _workers(jobs: int | None, scheduler: str | None, cache: bool) -> Workers:
    from harec_export.extraction.cache import default_folder
    from harec_export.workers import Workers

    _stop_tidily()
    return Workers(jobs, scheduler, progress=True, cache=default_folder() if cache else None)


def _check_output(output: Path, clips: Sequence[Clip], *inputs: Path) -> None:
    """Fails now on what would fail, or destroy an input, after the long work."""
    videos = {path for clip in clips for path in (clip.path, clip.mask) if path}
    refuse_overwriting(output, *inputs, *videos)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output.parent).close()
    except OSError as error:
        raise click.ClickException(f"cannot write {output}: {error.strerror}") from error


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def _say_exported(path: Path, difference: float) -> None:
    click.echo(f"Wrote {path}: onnxruntime agrees with scikit-learn within {difference:.1e}")


@click.command()
@click.option(
    "-o", "--out", required=True, type=_OUTPUT, help="A checkpoint; if it ends in .onnx, a model too."
)
@_shared_options
@threshold_option(help=_STORE_HELP)
@click.option("--estimate/--no-estimate", default=True, help="End with a held-out estimate.  [default: on]")
def train(
    data: tuple[Path, ...],
    out: Path,
    thresholds: tuple[tuple[str, float], ...],
    estimate: bool,
    jobs: int | None,
    scheduler: str | None,
    cache: bool,
    **recipe: Any,
) -> None:
    """Train on labelled clips.

    DATA is a folder with a sub-folder of videos for each label, or a CSV file with path and label columns.
    Several are joined.
    """
    from harec_export import Recipe, read_dataset
    from harec_export.evaluation import summary
    from harec_export.training import trainer

    clips, workers = read_dataset(data), _workers(jobs, scheduler, cache)
    checkpoint = out.with_suffix(".skops") if out.suffix.lower() == ".onnx" else out
    for output in (out, checkpoint):
        _check_output(output, clips, *data)
    trained = trainer.train(clips, Recipe(**recipe, thresholds=dict(thresholds)), workers=workers)
    _print(summary.training_lines(trained))
    trained.checkpoint.save(checkpoint)
    click.echo(f"Wrote {checkpoint}")
    if out != checkpoint:
        _say_exported(out, trained.checkpoint.export(out))
    if estimate:
        try:
            _print(summary.estimate_lines(trained.estimate(workers), len(clips)))
        except DataError as error:
            click.echo(f"No held-out estimate: {error}")


def _evaluate_events(
    clips: Sequence[Clip],
    model: str,
    choices: dict[str, Any],
    as_json: bool,
    report: Path | None,
    workers: Workers,
) -> None:
    from harec_export import evaluate_events
    from harec_export.evaluation.continuous.summary import evaluation_lines

    card = evaluate_events(clips, model, **choices, workers=workers)
    _print([json.dumps(card.to_dict())] if as_json else evaluation_lines(card))
    if report:
        from harec_export.evaluation.report.events import write_event_report

        write_event_report(card, report, workers)
        click.echo(f"Wrote {report}", err=True)


def _check_eval_options(model: str | None, by: str | None, continuous: bool) -> None:
    context = click.get_current_context()

    def refuse(names: Sequence[str], reason: str) -> None:
        for option in context.command.params:
            if option.name in names and context.get_parameter_source(option.name) != ParameterSource.DEFAULT:
                raise click.UsageError(f"{option.opts[0]} {reason}")

    if continuous:
        if model is None:
            raise click.UsageError(
                "--continuous needs a trained model: give --model MODEL, or --model builtin"
            )
        refuse(
            _ONLY_FOR_TRAINING, "does not go with --continuous, which scores a model that is already trained"
        )
        refuse(_ONLY_FOR_CLIPS, "does not go with --continuous, which plays each video as harec run would")
        return
    refuse(_ONLY_CONTINUOUS, "goes with --continuous")
    if (model is None) == (by is None):
        raise click.UsageError("expected either --model MODEL or --by COLUMNS, such as --by subject")
    if model is not None:
        refuse(_ONLY_FOR_TRAINING, "goes with --by: the model given with --model is already trained")


@click.command("eval")
@click.option("-m", "--model", help="Score this ONNX model, or builtin.")
@click.option(
    "--by",
    metavar="COLUMNS",
    help="Cross-validate, holding out: subject; camera,subject; clip. With --continuous: break down by.",
)
@click.option("--folds", type=click.IntRange(min=2), metavar="N", help="[default: one for each value]")
@click.option("--fuse", metavar="COLUMN", help="Also fuse the clips that share a value, such as event.")
@click.option("--continuous", is_flag=True, help="Play whole videos, and score the model's events.")
@click.option(
    "--labels", metavar="LABELS", help="With --continuous: the actions to score.  [default: the list's]"
)
@threshold_option(help="As for harec run. Repeatable.")
@click.option("--colour", is_flag=True, help="With --continuous: feed BGR frames, not the luma plane.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every result.")
@click.option("--report", type=_OUTPUT, metavar="HTML", help="Write a self-contained page.")
@_shared_options
def evaluate(
    data: tuple[Path, ...],
    model: str | None,
    by: str | None,
    folds: int | None,
    fuse: str | None,
    continuous: bool,
    labels: str | None,
    thresholds: tuple[tuple[str, float], ...],
    colour: bool,
    as_json: bool,
    report: Path | None,
    jobs: int | None,
    scheduler: str | None,
    cache: bool,
    **recipe: Any,
) -> None:
    """Score a model, or cross-validate a method.

    DATA is as for `harec train`. Give either --model or --by. With --model and --continuous, its rows mark
    where the actions are in whole videos.
    """
    _check_eval_options(model, by, continuous)
    from harec_export import Recipe, cross_validate, evaluate_model, read_dataset
    from harec_export.evaluation import summary

    clips, workers = read_dataset(data, continuous=continuous), _workers(jobs, scheduler, cache)
    if report:
        _check_output(report, clips, *data, Path(model or data[0]))
    if continuous:
        choices = {"labels": labels, "by": by, "thresholds": dict(thresholds), "colour": colour}
        _evaluate_events(clips, model or "", choices, as_json, report, workers)
        return
    if by is not None:
        card = cross_validate(
            clips, by, Recipe(**recipe, thresholds=dict(thresholds)), folds=folds, fuse=fuse, workers=workers
        )
    else:
        masks, cropped = recipe["masks"], recipe["cropped"]
        card = evaluate_model(
            clips,
            model or "",
            masks=masks,
            cropped=cropped,
            fuse=fuse,
            thresholds=dict(thresholds),
            workers=workers,
        )
    _print([json.dumps(card.to_dict())] if as_json else summary.evaluation_lines(card))
    if report:
        from harec_export.evaluation.report import write_report

        write_report(card, report)
        click.echo(f"Wrote {report}", err=True)


@click.command()
@click.argument("checkpoint", type=click.Path())
@click.option("-o", "--out", required=True, type=_OUTPUT, metavar="MODEL.onnx", help="The model to write.")
@threshold_option(help=_STORE_HELP)
def export(checkpoint: str, out: Path, thresholds: tuple[tuple[str, float], ...]) -> None:
    """Convert a checkpoint to an ONNX model.

    Nothing is written unless onnxruntime agrees with scikit-learn. With --threshold, CHECKPOINT may also be
    an ONNX model, or builtin, which is copied.
    """
    from harec_export import Checkpoint, store_thresholds

    refuse_overwriting(out, Path(checkpoint))
    if thresholds and (checkpoint == "builtin" or checkpoint.lower().endswith(".onnx")):
        store_thresholds(checkpoint, out, dict(thresholds))
        click.echo(f"Wrote {out}")
    else:
        _say_exported(out, Checkpoint.load(checkpoint).export(out, dict(thresholds)))
