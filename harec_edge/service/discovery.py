"""The messages from which Home Assistant makes a device for each camera."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any, NamedTuple

from harec_edge.service.schema import MqttConfig, slug


class Offer(NamedTuple):
    """What one camera can report."""

    rules: Sequence[str]
    actions: Sequence[str]
    pictures: bool


def announcements(config: MqttConfig, camera: str, offer: Offer) -> Iterator[tuple[str, dict[str, Any]]]:
    node = f"{slug(config.topic)}_{slug(camera)}"
    device = {
        "identifiers": [node],
        "name": camera,
        "model": "harec-edge",
        "sw_version": version("harec-edge"),
    }
    for component, name, fields in _components(config.topic, f"{config.topic}/{slug(camera)}", offer):
        identity = {} if component == "device_automation" else {"unique_id": f"{node}_{name}"}
        topic = f"{config.discovery_topic}/{component}/{node}/{name}/config"
        yield topic, fields | identity | {"device": device}


def _components(root: str, base: str, offer: Offer) -> Iterator[tuple[str, str, dict[str, Any]]]:
    running = {"topic": f"{root}/status"}
    seeing = {
        "topic": f"{base}/state",
        "value_template": "{{ 'online' if value_json.status in ('ok', 'calibrating') else 'offline' }}",
    }
    state = {"state_topic": f"{base}/state", "availability": [running, seeing], "availability_mode": "all"}
    yield "binary_sensor", "presence", state | {
        "name": "Presence",
        "device_class": "occupancy",
        "value_template": "{{ 'ON' if value_json.people else 'OFF' }}",
    }  # fmt: skip
    yield "sensor", "posture", state | {
        "name": "Posture",
        "device_class": "enum",
        "options": ["away", "standing", "sitting", "lying"],
        "value_template": "{{ value_json.posture if value_json.people else 'away' }}",
    }  # fmt: skip
    yield "sensor", "health", {
        "name": "Camera status",
        "entity_category": "diagnostic",
        "state_topic": f"{base}/state",
        "availability": [running],
        "value_template": "{{ value_json.status }}",
    }  # fmt: skip

    # These have no availability: an alert must stay in sight when the service dies.
    for rule in offer.rules:
        topic = f"{base}/alerts/{slug(rule)}"
        yield "binary_sensor", f"alert_{slug(rule)}", {
            "name": f"{rule} alert",
            "device_class": "problem",
            "state_topic": topic,
            "json_attributes_topic": topic,
            "value_template": "{{ 'ON' if value_json.ids else 'OFF' }}",
        }  # fmt: skip
    yield "sensor", "last_alert", {
        "name": "Last alert",
        "device_class": "timestamp",
        "state_topic": f"{base}/last_alert",
        "json_attributes_topic": f"{base}/last_alert",
        "value_template": "{{ value_json.time }}",
    }  # fmt: skip
    yield "button", "acknowledge", {"name": "Acknowledge", "command_topic": f"{base}/acknowledge", "qos": 1}
    if offer.pictures:
        yield "image", "snapshot", {"name": "Snapshot", "image_topic": f"{base}/snapshot"}

    # Triggers have no state. An event entity would show its last event again on returning from unavailable.
    for action in offer.actions:
        yield "device_automation", f"action_{slug(action)}", {
            "automation_type": "trigger",
            "type": "action",
            "subtype": action,
            "topic": f"{base}/action",
            "payload": slug(action),
        }  # fmt: skip
