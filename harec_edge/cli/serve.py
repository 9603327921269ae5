"""`harec serve`."""

import json
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from harec_edge.cli.printing import printable
from harec_edge.cli.stopping import on_stop_signal
from harec_edge.errors import HarecError
from harec_edge.service.memory import share_one_heap

_STARTER = Path(__file__).parents[1] / "service" / "starter.toml"


@click.command()
@click.argument("config", type=click.Path(dir_okay=False, path_type=Path), default="harec.toml")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each event, alert and status.")
@click.option("--init", is_flag=True, help="Write a commented starter to CONFIG, and exit.")
def serve(config: Path, as_json: bool, init: bool) -> None:
    """Watch cameras, and send alerts with a snapshot and a clip.

    CONFIG is a TOML file, harec.toml by default. Start with --init.
    """
    if init:
        return _write_starter(config)
    if not config.exists():
        raise HarecError(f"{config} does not exist: harec serve --init writes a starter")
    on_stop_signal()
    share_one_heap()
    from harec_edge.service.config import ConfigFile
    from harec_edge.service.secrecy import SecretiveFormatter
    from harec_edge.service.service import Service

    file = ConfigFile(config)
    for handler in logging.getLogger().handlers:
        handler.setFormatter(SecretiveFormatter(file.secrets))

    def report(message: dict[str, Any]) -> None:
        line = json.dumps(message) if as_json else _in_words(message)
        with suppress(OSError):  # Alerts go on without a reader, or a disk for the log.
            os.write(sys.stdout.fileno(), f"{line}\n".encode())

    try:
        service = Service(file, report)
    except HarecError as error:
        raise HarecError(f"{config}: {file.secrets.hide(str(error))}") from None
    on_stop_signal(service.stop)
    if service.url:
        click.echo(f"Page at {service.url}", err=True)
    if not service.run():
        raise click.exceptions.Exit(1)  # Each camera has already said why.


def _write_starter(config: Path) -> None:
    if config.exists():
        raise HarecError(f"{config} exists already: name another file")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.touch(0o600)  # It may come to hold passwords.
    config.write_bytes(_STARTER.read_bytes())
    click.echo(f"Wrote {config}. Set the camera's source in it, and run: harec serve {config}", err=True)


def _in_words(message: dict[str, Any]) -> str:
    if message["type"] == "status":
        news = message["status"] + (f": {message['cause']}" if message["cause"] else "")
    else:
        subject = f"ALERT {message['rule']}" if message["type"] == "alert" else message["label"]
        news = f"{subject} {message['phase']}s" + (f" ({message['reason']})" if message["reason"] else "")
    return printable(f"{message['time'][:19].replace('T', ' ')}  {message['camera']}  {news}")
