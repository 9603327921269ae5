"""`harec run` on a camera that never ends."""

import json
import signal
import time
from datetime import datetime

import pytest

from support.processes import FAKES, HAREC, PATIENCE_S, running

pytestmark = pytest.mark.slow_under_emulation


@pytest.fixture
def command():
    arguments = ["run", "picamera", "--fps", 25, "--size", "320x240", "--json"]
    with running(*HAREC, *arguments, env={"PYTHONPATH": FAKES}) as process:
        yield process


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_events_come_at_once_and_a_signal_ends_the_open_one(command, number):
    first = json.loads(command.stdout.readline())
    command.send_signal(number)
    events = [first, *map(json.loads, command.stdout)]
    assert (command.wait(PATIENCE_S), command.stderr.read()) == (0, "")
    assert datetime.fromisoformat(first["time"]).timestamp() == pytest.approx(time.time(), abs=PATIENCE_S)
    starts, ends = (
        {event["id"] for event in events if event["phase"] == phase} for phase in ("start", "end")
    )
    assert starts == ends


def test_a_closed_pipe_is_a_clean_stop(command):
    command.stdout.close()
    assert (command.wait(PATIENCE_S), command.stderr.read()) == (0, "")
