import configparser
import json
import queue
import re
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from support.processes import (
    DEMO_CLIP,
    FAKES,
    HAREC,
    PATIENCE_S,
    PROJECT,
    free_port,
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


def test_the_systemd_unit_is_valid_and_its_command_works(tmp_path):
    text = (EXAMPLES / "harec.service").read_text().replace("/opt/harec/bin/harec", " ".join(HAREC))
    (tmp_path / "harec.service").write_text(text)
    assert "harec.service" not in run(program("systemd-analyze"), "verify", tmp_path / "harec.service").stderr
    unit = configparser.ConfigParser()
    unit.read_string(text)
    environment = CAMERA | dict([unit["Service"]["Environment"].split("=")])
    with running(*unit["Service"]["ExecStart"].split(), env=environment) as service:
        assert json.loads(service.stdout.readline())["phase"] == "start"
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


@pytest.fixture
def broker(tmp_path):
    """The port of a new broker, and a function that returns the next message on a topic."""
    port = free_port()
    (tmp_path / "mosquitto.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\n")
    inbox = queue.Queue()
    listener = Client(CallbackAPIVersion.VERSION2)
    listener.on_message = lambda _client, _data, message: inbox.put(message)
    listener.on_subscribe = lambda *_: inbox.put("subscribed")

    def receive(topic):
        while (message := inbox.get(timeout=PATIENCE_S)).topic != topic:
            pass
        return message.payload.decode()

    with ExitStack() as stack:
        command = running(program("mosquitto"), "-c", tmp_path / "mosquitto.conf", stderr=subprocess.STDOUT)
        read_until(stack.enter_context(command).stdout, " running")
        listener.connect("127.0.0.1", port)
        listener.subscribe("#")
        listener.loop_start()
        stack.callback(listener.loop_stop)
        stack.callback(listener.disconnect)
        assert inbox.get(timeout=PATIENCE_S) == "subscribed"
        yield port, receive


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_home_assistant_gets_the_entity_its_events_and_its_availability(broker, ending):
    port, receive = broker
    arguments = ["picamera", "--host", "127.0.0.1", "--port", port, "--name", "hall"]
    with running(sys.executable, EXAMPLES / "home_assistant.py", *arguments, env=CAMERA) as example:
        entity = json.loads(receive("homeassistant/event/harec_hall/config"))
        assert receive(entity["availability_topic"]) == "online"
        assert json.loads(receive(entity["state_topic"]))["event_type"] in entity["event_types"]
        example.send_signal(ending)
        assert receive(entity["availability_topic"]) == "offline"
        assert example.wait(PATIENCE_S) == (0 if ending == signal.SIGTERM else -signal.SIGKILL)


def test_the_workflows_pass_actionlint():
    workflows = list((PROJECT / ".github" / "workflows").iterdir())
    assert workflows
    run(program("actionlint"), *workflows)
