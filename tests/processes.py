"""Starting commands and servers from tests, and making sure that they end."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import harec_edge

PROJECT = Path(__file__).parents[1]
FAKES = PROJECT / "tests" / "fakes"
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
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return pipes | {"env": environment, "text": True} | options


def run(*command, env=None, **options):
    """Runs a command to its end, and returns what it printed if it succeeded."""
    result = subprocess.run(list(map(str, command)), timeout=2 * PATIENCE_S, **_options(env, options))
    assert result.returncode == 0, result.stderr + result.stdout
    return result


@contextmanager
def running(*command, env=None, **options):
    """A process that is killed when the block ends."""
    with subprocess.Popen(list(map(str, command)), **_options(env, options)) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(pipe, text):
    """The first line that holds `text`. Fails if the pipe closes first."""
    earlier = []
    for line in pipe:
        if text in line:
            return line
        earlier.append(line)
    raise AssertionError(f"expected {text!r}, got {earlier}")
