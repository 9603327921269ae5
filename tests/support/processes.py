"""Starting commands and servers from tests, and making sure that they end."""

import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import harec_edge

PROJECT = Path(__file__).parents[2]
FAKES = Path(__file__).with_name("fakes")
DEMO_CLIP = Path(harec_edge.__file__).parent / "data" / "demo.mp4"
HAREC = [sys.executable, "-m", "harec_edge.cli"]
# Only a broken run waits this long.
PATIENCE_S = 90


def program(name):
    """The program's path. Skips the test if it is not installed."""
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    return path or pytest.skip(f"needs {name}: .ci/system-packages installs it")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return value


def _options(env, options):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    environment = inherited | {name: str(value) for name, value in (env or {}).items()}
    environment["PYTHONSAFEPATH"] = "1"  # Or the checkout would hide the installed package.
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return pipes | {"env": environment, "text": True} | options


def run(*command, env=None, code=0, **options):
    """Runs a command to its end, checks its exit code, and returns what it printed."""
    result = subprocess.run(list(map(str, command)), timeout=2 * PATIENCE_S, **_options(env, options))
    assert result.returncode == code, result.stderr + result.stdout
    return result


@contextmanager
def running(*command, env=None, **options):
    """A process that is killed when the block ends."""
    # A shell makes its background jobs ignore Ctrl-C, and their children inherit that.
    command = ["env", "--default-signal=INT", *command]
    with subprocess.Popen(list(map(str, command)), **_options(env, options)) as process:
        watchdog = threading.Timer(2 * PATIENCE_S, process.kill)  # Frees a test that waits on its output.
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def read_until(pipe, text):
    """The first line that holds `text`. Fails if the pipe closes first."""
    earlier = []
    for line in pipe:
        if text in line:
            return line
        earlier.append(line)
    raise AssertionError(f"expected {text!r}, got {earlier}")
