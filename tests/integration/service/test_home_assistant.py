"""Against Home Assistant itself. scripts/check-home-assistant installs it and runs this."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.processes import FAKES, running, wait_for
from support.serving import Broker, RtspCamera, Service, first, gather, only


@pytest.mark.skipif("HOME_ASSISTANT_PYTHON" not in os.environ, reason="run scripts/check-home-assistant")
def test_it_finds_the_entities_sees_the_alert_and_replays_no_action(stack, tmp_path, fall):
    broker, camera = Broker(stack, tmp_path), RtspCamera(stack, tmp_path, fall)
    tables = {"cameras": {"lounge": {"source": camera.url}}, "rules": {"down": {"for_s": 5}}}
    service = Service(stack, tmp_path, mqtt=broker.config, **tables)
    command = os.environ["HOME_ASSISTANT_PYTHON"], FAKES.with_name("home_assistant.py"), tmp_path, broker.port
    home = stack.enter_context(running(*command, stdin=subprocess.PIPE, stderr=None))
    seen = []
    gather(home.stdout, seen, json.loads)

    def becomes(entity, state):
        return wait_for(lambda: [last for last in only(seen, entity=entity)[-1:] if last["state"] == state])[
            0
        ]

    assert {"fall", "wave"} <= set(first(seen, ready=True)["triggers"])
    becomes("sensor.lounge_camera_status", "ok")
    becomes("sensor.lounge_posture", "away")
    becomes("binary_sensor.lounge_down_alert", "off")
    camera.play()
    alert = first(service.lines, type="alert")
    assert becomes("binary_sensor.lounge_down_alert", "on")["ids"] == [alert["id"]]
    becomes("binary_sensor.lounge_presence", "on")
    becomes("sensor.lounge_posture", "lying")
    first(seen, entity="sensor.lounge_last_alert", id=alert["id"], rule="down")
    first(seen, entity="image.lounge_snapshot", bytes=Path(alert["snapshot"]).stat().st_size)

    service.kill()
    becomes("binary_sensor.lounge_presence", "unavailable")
    becomes("binary_sensor.lounge_down_alert", "on")
    broker.kill()
    becomes("binary_sensor.lounge_down_alert", "unavailable")
    broker.start()
    service.start()
    becomes("sensor.lounge_camera_status", "ok")
    assert becomes("binary_sensor.lounge_down_alert", "on")["ids"] == [alert["id"]]

    print("button.lounge_acknowledge", file=home.stdin, flush=True)
    becomes("binary_sensor.lounge_down_alert", "off")
    camera.kill()
    becomes("binary_sensor.lounge_camera_alert", "on")
    becomes("binary_sensor.lounge_presence", "unavailable")
    assert len(only(seen, action="fall")) == 1
