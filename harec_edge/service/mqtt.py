"""MQTT: each camera's state, events and alerts, announced so that Home Assistant finds them."""

import json
import os
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from harec_edge.errors import HarecValueError
from harec_edge.service.courier import Courier, DeliveryError, Message, Presence
from harec_edge.service.discovery import Offer, announcements
from harec_edge.service.schema import MqttConfig, slug
from harec_edge.service.storage import Storage

_PATIENCE_S = 5.0
_KEEP_ALIVE_S = 20
_FRESH_S = 2.0  # an older event is dropped: an old gesture must not open a gate


class Mqtt(Courier):
    """Each connection has a new client, so that no queue but the outbox survives an outage."""

    def __init__(
        self,
        config: MqttConfig,
        ca_file: Path | None,
        offers: Mapping[str, Offer],
        storage: Storage,
        acknowledge: Callable[[str], object],
    ) -> None:
        super().__init__("mqtt", storage)
        self._config = config
        self._offers = offers
        self._acknowledge = acknowledge
        try:
            self._tls = ssl.create_default_context(cafile=ca_file) if config.tls or ca_file else None
        except OSError as error:
            raise HarecValueError(f"mqtt.ca_file: expected a PEM certificate: {error.strerror}") from None
        # One id for all connections, so that a new one replaces the last before that one's will is sent.
        self._client_id = f"harec-{os.urandom(6).hex()}"
        self._client: Client | None = None
        self._events: deque[tuple[float, Message]] = deque(maxlen=100)
        self._presences = dict.fromkeys(offers, Presence("connecting", 0, None))
        self._published: dict[str, Presence] = {}
        self._active = self._announced_alerts()

    def event(self, message: Message) -> None:
        self._events.append((time.monotonic(), message))
        self._wake.set()

    def presence(self, camera: str, presence: Presence) -> None:
        self._presences[camera] = presence
        self._wake.set()

    def _attend(self) -> None:
        if not (self._client and self._client.is_connected()):
            self._connect()
        self._publish_presences()
        while self._events:
            happened, message = self._events.popleft()
            if time.monotonic() - happened < _FRESH_S:
                # A dead link would hold the event and pass it on when it revives, so first test the link.
                self._publish(f"{self._config.topic}/ping", "", retain=False)
            if time.monotonic() - happened < _FRESH_S and self._client:
                self._client.publish(self._topic(message["camera"], "event"), json.dumps(message))
                if message["phase"] == "start":
                    self._client.publish(self._topic(message["camera"], "action"), slug(message["label"]))

    def _deliver(self, message: Message, snapshot: bytes | None) -> None:
        camera, rule = message["camera"], message["rule"]
        ids = self._active.setdefault((camera, rule), set())
        if message["phase"] == "start":
            ids.add(message["id"])
            self._publish_last_alert(message, snapshot)
        else:
            ids.discard(message["id"])
        self._publish(self._topic(camera, "alert"), json.dumps(message), retain=False)
        self._publish_rule(camera, rule)

    def _leave(self) -> None:
        with suppress(DeliveryError):
            self._publish(f"{self._config.topic}/status", "offline")
        self._drop_client()

    def _announced_alerts(self) -> dict[tuple[str, str], set[str]]:
        """Those that are open, by camera and rule. The outbox then brings each change in its order."""
        active: dict[tuple[str, str], set[str]] = {}
        sql = "SELECT id, camera, name FROM entries WHERE kind = 'alert' AND ended IS NULL"
        for row in self._storage.history.read(sql):
            active.setdefault((row["camera"], row["name"]), set()).add(row["id"])
        return active

    def _connect(self) -> None:
        self._drop_client()
        config, answered, refusals = self._config, threading.Event(), []

        def on_connect(
            _client: Client, _data: Any, _flags: Any, reason: ReasonCode, _properties: Any
        ) -> None:
            if reason.is_failure:
                refusals.append(f"the broker refuses the connection: {reason}")
            answered.set()

        client = Client(CallbackAPIVersion.VERSION2, self._client_id, reconnect_on_failure=False)
        client.username_pw_set(
            config.username, config.password.get_secret_value() if config.password else None
        )
        client.will_set(f"{config.topic}/status", "offline", qos=1, retain=True)
        client.on_connect, client.on_message = on_connect, self._on_message
        client.on_disconnect = lambda *_: self._wake.set()
        if self._tls:
            client.tls_set_context(self._tls)
        try:
            client.connect(config.host, config.port or (8883 if self._tls else 1883), _KEEP_ALIVE_S)
        except (OSError, UnicodeError) as error:
            raise DeliveryError(f"cannot reach the broker: {error}") from None
        self._client = client
        client.loop_start()
        if not answered.wait(_PATIENCE_S) or refusals:
            self._drop_client()
            raise DeliveryError(refusals[0] if refusals else "the broker does not answer")
        client.subscribe(f"{config.topic}/+/acknowledge", qos=1)
        self._announce()

    def _announce(self) -> None:
        """Everything that is retained, since the broker may have lost it."""
        self._published.clear()
        self._publish_presences()
        for camera, offer in self._offers.items():
            for topic, fields in announcements(self._config, camera, offer):
                self._publish(topic, json.dumps(fields))
            for rule in offer.rules:
                self._publish_rule(camera, rule)
            if last := self._storage.history.recall(f"mqtt/{camera}"):
                message = json.loads(last[0])
                self._publish_last_alert(message, self._snapshot(message["id"]))
        self._publish(f"{self._config.topic}/status", "online")

    def _publish_presences(self) -> None:
        for camera, presence in self._presences.items():
            if self._published.get(camera) != presence:
                self._publish(self._topic(camera, "state"), json.dumps(presence._asdict()))
                self._published[camera] = presence

    def _publish_rule(self, camera: str, rule: str) -> None:
        ids = sorted(self._active.get((camera, rule), ()))
        self._publish(self._topic(camera, f"alerts/{slug(rule)}"), json.dumps({"ids": ids}))

    def _publish_last_alert(self, message: Message, snapshot: bytes | None) -> None:
        """With no snapshot, the broker forgets the one before."""
        self._publish(self._topic(message["camera"], "snapshot"), snapshot or b"")
        self._publish(self._topic(message["camera"], "last_alert"), json.dumps(message))
        self._storage.history.remember(f"mqtt/{message['camera']}", json.dumps(message).encode())

    def _publish(self, topic: str, payload: str | bytes, retain: bool = True) -> None:
        """Waits for the broker's receipt."""
        if self._client:
            receipt = self._client.publish(topic, payload, qos=1, retain=retain)
            with suppress(RuntimeError, ValueError):
                receipt.wait_for_publish(_PATIENCE_S)
                if receipt.is_published():
                    return
        self._drop_client()
        raise DeliveryError("lost the broker")

    def _drop_client(self) -> None:
        client, self._client = self._client, None
        if client:
            client.on_disconnect = None
            client.disconnect()
            client.loop_stop()

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        for camera in self._offers:
            # A retained press would acknowledge every later alert.
            if message.topic == self._topic(camera, "acknowledge") and not message.retain:
                self._acknowledge(camera)

    def _topic(self, camera: str, leaf: str) -> str:
        return f"{self._config.topic}/{slug(camera)}/{leaf}"
