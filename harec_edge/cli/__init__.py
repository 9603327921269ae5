"""The `harec` and `harec-export` commands.

A command's module is imported only when it is asked for, and imports its heavy libraries only when it runs.
"""

import importlib
import logging
import os
import sys
from typing import NoReturn

import click

from harec_edge.cli.messages import explain_failure

_COMMANDS = {
    "demo": "harec_edge.cli.demo:demo",
    "run": "harec_edge.cli.run:run",
    "serve": "harec_edge.cli.serve:serve",
    "record": "harec_edge.cli.record:record",
    "train": "harec_export.cli:train",
    "eval": "harec_export.cli:evaluate",
    "export": "harec_export.cli:export",
    "info": "harec_edge.cli.info:info",
    "bench": "harec_edge.cli.bench:bench",
}
_HELP_OPTIONS = ["-h", "--help"]
_INTERRUPTED = 130


def _load(name: str) -> click.Command:
    module, _, attribute = _COMMANDS[name].partition(":")
    command: click.Command = getattr(importlib.import_module(module), attribute)
    return command


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None


@click.group(cls=_LazyGroup)
@click.version_option(package_name="harec-edge")
@click.pass_context
def harec(context: click.Context) -> None:
    """Tell what people in front of a fixed camera are doing. Start with `harec demo`."""
    if _COMMANDS[str(context.invoked_subcommand)].startswith("harec_edge"):
        # These commands multiply no matrices, and numpy's threads would spin on every core as they start.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _execute(command: click.Command, name: str) -> NoReturn:
    """Runs a command, and turns each failure that is not a bug into one line."""
    logging.basicConfig(format=f"{name}: %(message)s")
    # A label in any script must print even where the locale is ASCII, as under cron.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        sys.exit(command.main(prog_name=name, standalone_mode=False, help_option_names=_HELP_OPTIONS))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        click.echo(f"{name}: interrupted", err=True)
        sys.exit(_INTERRUPTED)
    except Exception as error:
        message = explain_failure(error)
        if message is None:
            raise
        click.echo(f"{name}: {message}", err=True)
        sys.exit(error.exit_code if isinstance(error, click.ClickException) else 1)


def main() -> NoReturn:
    """Entry point of `harec`."""
    _execute(harec, "harec")


def export_main() -> NoReturn:
    """Entry point of `harec-export`."""
    _execute(_load("export"), "harec-export")
