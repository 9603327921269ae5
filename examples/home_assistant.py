"""Sends each action's start over MQTT, as an event entity that Home Assistant discovers by itself.

Needs `pip install paho-mqtt`. The broker's login comes from MQTT_USERNAME and MQTT_PASSWORD. When the camera
is lost the entity turns unavailable and this program exits, so run it under systemd (see harec.service).
"""

import json
import os
import signal
import sys
import threading
from contextlib import suppress

import click
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from harec_edge import HarecError, Recognizer, open_source

PATIENCE_S = 10


def connect(host: str, port: int, name: str, labels: list[str]) -> Client:
    """A client that announces the entity on each connection, and reconnects by itself."""
    entity = {
        "name": "Action",
        "unique_id": f"harec_{name}",
        "event_types": labels,
        "state_topic": f"harec/{name}/event",
        "availability_topic": f"harec/{name}/status",
        "device": {"identifiers": [f"harec_{name}"], "name": f"harec {name}"},
    }
    announced = threading.Event()

    def announce(client: Client, *_: object) -> None:
        if client.is_connected():
            client.publish(f"homeassistant/event/harec_{name}/config", json.dumps(entity), qos=1, retain=True)
            client.publish(f"harec/{name}/status", "online", qos=1, retain=True)
            announced.set()

    client = Client(CallbackAPIVersion.VERSION2)
    client.username_pw_set(os.environ.get("MQTT_USERNAME"), os.environ.get("MQTT_PASSWORD"))
    # The broker sends this when the connection ends without a goodbye, however the program stopped.
    client.will_set(f"harec/{name}/status", "offline", qos=1, retain=True)
    client.on_connect = announce
    client.connect(host, port)
    client.loop_start()
    if not announced.wait(PATIENCE_S):
        raise ConnectionError(f"{host} did not accept the connection: check MQTT_USERNAME and MQTT_PASSWORD")
    return client


@click.command(help=__doc__)
@click.argument("source", envvar="HAREC_SOURCE")
@click.option("--host", required=True, help="The MQTT broker.")
@click.option("--port", default=1883, show_default=True)
@click.option("--name", default="camera", show_default=True, help="Letters, digits, _ and - only.")
@click.option("--model", default="builtin", show_default=True)
def main(source: str, host: str, port: int, name: str, model: str) -> None:
    recognizer = Recognizer(model)
    with open_source(source, colour=False, reconnect=False) as frames:
        client = connect(host, port, name, recognizer.labels)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: frames.stop())
        for frame, timestamp in frames:
            for event in recognizer.predict(frame, timestamp).events:
                if event.phase == "start":
                    message = {"event_type": event.label, "person": event.person_id}
                    # Neither retained nor queued: an old event must not open a gate later.
                    client.publish(f"harec/{name}/event", json.dumps(message))
    # Waiting for this also sends the events before it. It raises if the broker is away.
    with suppress(RuntimeError):
        client.publish(f"harec/{name}/status", "offline", qos=1, retain=True).wait_for_publish(PATIENCE_S)


if __name__ == "__main__":
    try:
        main()
    except (HarecError, OSError) as error:
        sys.exit(str(error))
