"""Takes what the cameras report to the history, the outputs and standard output."""

import json
import os
import threading
from collections.abc import Callable, Collection
from datetime import datetime

from harec_edge.results import Alert, Event
from harec_edge.service.courier import Courier, Message, Presence
from harec_edge.service.storage import Storage

_INSERT = "INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?, ?, NULL, NULL, ?, ?, NULL)"
_END = "UPDATE entries SET ended = ?, reason = ? WHERE id = ?"

Wall = Callable[[float], float]  # from a camera's clock to Unix time


def _iso(moment: float) -> str:
    return datetime.fromtimestamp(moment).astimezone().isoformat(timespec="milliseconds")


class Dispatcher:
    """`report` gets each line of `harec serve --json`, one call at a time."""

    def __init__(self, storage: Storage, report: Callable[[Message], None]) -> None:
        self.couriers: list[Courier] = []
        self._storage = storage
        self._report = report
        self._reporting = threading.Lock()
        self._open_events: dict[tuple[str, int], str] = {}

    def status(self, camera: str, status: str, cause: str | None, moment: float) -> None:
        self._tell(
            {"type": "status", "camera": camera, "status": status, "cause": cause, "time": _iso(moment)}
        )

    def presence(self, camera: str, presence: Presence) -> None:
        for courier in self.couriers:
            courier.presence(camera, presence)

    def event(self, camera: str, event: Event, wall: Wall, clip: str | None) -> None:
        moment = wall(event.start if event.end is None else event.end)
        message = {"type": "event", "camera": camera, **event._asdict(), "time": _iso(moment)}
        for courier in self.couriers:
            courier.event(message)
        if event.phase == "start":
            entry = self._open_events[camera, event.id] = os.urandom(8).hex()
            zones = json.dumps(event.zones)
            self._storage.history.write(
                _INSERT, entry, "event", camera, event.label, moment, moment, zones, clip
            )
        elif entry := self._open_events.pop((camera, event.id), ""):
            self._storage.history.write(_END, moment, event.reason, entry)
        self._tell(message)

    def alert(
        self, camera: str, alert: Alert, wall: Wall, now: float, snapshot: bytes | None, rules_state: bytes
    ) -> None:
        """The alert, its place in each outbox and the rules' state are stored together or not at all."""
        storage, history, since, moment = self._storage, self._storage.history, wall(alert.start), wall(now)
        if snapshot and storage.save(storage.snapshot(alert.id), snapshot):
            snapshot = None
        message = {
            "type": "alert",
            "camera": camera,
            **alert._asdict(),
            "since": _iso(since),
            "time": _iso(moment),
        }
        with history.transaction():
            if alert.phase == "start":
                row = alert.id, "alert", camera, alert.rule, since, moment, json.dumps(alert.zones), alert.id
                history.write(_INSERT, *row, vital=True)
            else:
                history.write(_END, moment, alert.reason, alert.id, vital=True)
            history.remember(f"rules/{camera}", rules_state)
            for courier in self.couriers:
                courier.alert(message, snapshot)
        # A camera that has never given a picture has neither, and nor has a full disk.
        stored = storage.snapshot(alert.id).exists()
        paths = {"snapshot": storage.snapshot(alert.id), "clip": storage.clip(alert.id)}
        self._tell(message | {key: str(path) if stored else None for key, path in paths.items()})

    def close_orphans(self, active: Collection[str], moment: float) -> None:
        """Ends the stored alerts whose camera or rule is no longer configured."""
        history = self._storage.history
        for row in history.read("SELECT id FROM entries WHERE kind = 'alert' AND ended IS NULL"):
            if row["id"] not in active:
                history.write(_END, moment, "over", row["id"])

    def _tell(self, message: Message) -> None:
        with self._reporting:
            self._report(message)
