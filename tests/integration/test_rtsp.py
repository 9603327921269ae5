"""Against a real server. With `pytest -s`, these tests print what they measure."""

import itertools
import logging
import signal
import statistics
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from harec_edge.errors import SourceError
from harec_edge.sources import open_source
from support.fakes.rtsp_camera import made_at
from support.fakes.rtsp_server import PASSWORD, RtspServer
from support.processes import FAKES, HAREC, PATIENCE_S, read_until, running, wait_for


@pytest.fixture
def server(tmp_path, request):
    transport = getattr(request, "param", "tcp")
    with ExitStack() as stack:
        server = RtspServer(tmp_path, stack, transport)
        stack.enter_context(running(sys.executable, FAKES / "rtsp_camera.py", server.url, transport))
        server.start()
        yield server


@pytest.fixture
def source(server):
    with open_source(server.url, colour=False) as source:
        watchdog = threading.Timer(PATIENCE_S, source.stop)
        watchdog.start()
        yield source
        watchdog.cancel()


def test_a_slow_consumer_gets_fresh_frames_with_the_cameras_times(source):
    assert source.live
    next(source)
    ages, offsets = [], []
    for _ in range(7):
        time.sleep(0.4)
        frame, timestamp = next(source)
        ages.append(time.monotonic() - made_at(frame))
        offsets.append(made_at(frame) - timestamp)
    print(f"\nA slow consumer's oldest frame: {max(ages):.3f} s")
    assert statistics.median(ages) < 0.5
    assert statistics.median(abs(offset - statistics.median(offsets)) for offset in offsets) < 0.1


@pytest.mark.parametrize("outage", ["stalled", "killed"])
def test_frames_return_with_the_server(server, source, caplog, outage):
    caplog.set_level(logging.DEBUG)
    frame, before = next(source)
    made_before = made_at(frame)
    if outage == "stalled":
        server.process.send_signal(signal.SIGSTOP)
        wait_for(lambda: "timed out; reconnecting" in caplog.text)
        time.sleep(0.5)
        returned = time.monotonic()
        server.process.send_signal(signal.SIGCONT)
    else:
        server.kill()
        wait_for(lambda: caplog.text.count("Connection refused") >= 3)  # By now it retries at its slowest.
        server.start()
        returned = time.monotonic()
    frame, after = next((frame, timestamp) for frame, timestamp in source if made_at(frame) > returned)
    recovery_s = time.monotonic() - returned
    print(f"\nFresh frames {recovery_s:.2f} s after the {outage} server's return")
    assert recovery_s < 5
    assert after - before == pytest.approx(made_at(frame) - made_before, abs=2)
    assert f"127.0.0.1:{server.port} is back" in caplog.text
    assert PASSWORD not in caplog.text + repr(source)


@pytest.mark.parametrize("server", ["udp"], indirect=True)
def test_a_camera_that_refuses_tcp_is_read_over_udp(source):
    (first, before), *_, (last, after) = itertools.islice(source, 10)
    assert source.live
    assert after - before == pytest.approx(made_at(last) - made_at(first), abs=1)


def test_a_wrong_password_is_named_and_not_shown(server):
    with pytest.raises(SourceError, match="Unauthorized") as caught:
        open_source(server.url.replace(PASSWORD, "swordfish"), timeout_s=20)
    assert "swordfish" not in str(caught.value)


def test_the_command_stops_cleanly_while_the_server_is_away(server, tmp_path):
    out = tmp_path / "seen.mp4"
    with running(*HAREC, "run", "--out", out, env={"HAREC_SOURCE": server.url}) as command:
        wait_for(lambda: list(tmp_path.glob(".partial*")))
        time.sleep(3)  # Until after a key frame.
        server.kill()
        loss = read_until(command.stderr, "reconnecting")
        command.terminate()
        stdout, stderr = command.communicate(timeout=PATIENCE_S)
    assert command.returncode == 0
    assert PASSWORD not in loss + stdout + stderr
    assert list(open_source(out))
