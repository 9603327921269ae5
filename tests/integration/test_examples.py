import configparser
import re
import shlex
import signal
import socket
import sys

from support.processes import (
    DEMO_CLIP,
    FAKES,
    HAREC,
    PATIENCE_S,
    PROJECT,
    program,
    read_until,
    run,
    running,
)
from support.scenes import film, walker

EXAMPLES = PROJECT / "examples"
CAMERA = {"PYTHONPATH": FAKES}


def test_the_picamera2_loop_reports_an_action_and_stops_on_ctrl_c():
    with running(sys.executable, EXAMPLES / "picamera2_loop.py", env=CAMERA) as example:
        assert re.fullmatch(r"person \d+: \S+\n", example.stdout.readline())
        example.send_signal(signal.SIGINT)
        assert example.wait(PATIENCE_S) == 0


def test_threads_give_each_camera_the_same_events():
    lines = run(sys.executable, EXAMPLES / "threads.py", DEMO_CLIP, DEMO_CLIP).stdout
    first, second = (re.findall(rf"^camera {number}: (.*)$", lines, re.MULTILINE) for number in (1, 2))
    assert "walk starts" in first
    assert first == second


def test_the_systemd_unit_is_valid_and_its_commands_work_and_feed_the_watchdog(tmp_path):
    text = (EXAMPLES / "harec.service").read_text().replace("/opt/harec/bin/harec", " ".join(HAREC))
    text = text.replace("/var/lib/harec", str(tmp_path))
    (tmp_path / "harec.service").write_text(text)
    assert "harec.service" not in run(program("systemd-analyze"), "verify", tmp_path / "harec.service").stderr
    unit = configparser.ConfigParser()
    unit.read_string(text)
    for _ in ("the first start", "a later one"):
        run(*shlex.split(unit["Service"]["ExecStartPre"]))
    with (tmp_path / "harec.toml").open("a") as config:
        config.write("[web]\nport = 0\n")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(PATIENCE_S)
        environment = CAMERA | {"NOTIFY_SOCKET": tmp_path / "notify"}
        with running(*unit["Service"]["ExecStart"].split(), env=environment) as service:
            assert [systemd.recv(99) for _ in range(2)] == [b"READY=1", b"WATCHDOG=1"]
            read_until(service.stdout, "lounge  ok")
            service.terminate()
            assert service.wait(PATIENCE_S) == 0


def test_a_cpp_program_links_the_core_and_follows_a_walker(tmp_path):
    run(program("cmake"), "-S", EXAMPLES / "cpp", "-B", tmp_path)
    run(program("cmake"), "--build", tmp_path, "--parallel", 2)
    (tmp_path / "frames").write_bytes(
        b"".join(frame.tobytes() for frame, _ in film(walker, fps=25, empty_s=1))
    )
    with (tmp_path / "frames").open() as frames:
        lines = run(tmp_path / "people", stdin=frames).stdout
    sightings = re.findall(r"([\d.]+) s: person \d+ at x (\d+)", lines)
    assert len(sightings) >= 8
    assert all(abs(float(x) - walker(float(time) - 1)[0]) < 25 for time, x in sightings)


def test_the_workflows_pass_actionlint():
    workflows = list((PROJECT / ".github" / "workflows").iterdir())
    assert workflows
    run(program("actionlint"), *workflows)
