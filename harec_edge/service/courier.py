"""What every output has in common: a thread, and an outbox that outlives outages and restarts."""

import json
import logging
import threading
from abc import ABC, abstractmethod
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from harec_edge.service.storage import Storage

_log = logging.getLogger(__name__)

_FIRST_RETRY_S, _SLOWEST_RETRY_S = 0.5, 15.0
_MOST_WAITING = 10_000
_MOST_PICTURES_IN_MEMORY = 20

Message = dict[str, Any]


class Presence(NamedTuple):
    """What a camera shows at present."""

    status: str
    people: int
    posture: str | None


class DeliveryError(Exception):
    """Its text is logged, so it holds no secret."""


class _Parcel(NamedTuple):
    message: Message
    snapshot: bytes | None  # only if the disk would not take it


class Courier(ABC):
    """Delivers alerts to one destination, in order and at least once. Other threads hand them over."""

    def __init__(self, destination: str, storage: Storage) -> None:
        self.destination = destination
        self.trouble: str | None = None
        self._storage = storage
        rows = storage.history.read(
            "SELECT message FROM outbox WHERE destination = ? ORDER BY rowid", destination
        )
        self._parcels = deque(_Parcel(json.loads(row["message"]), None) for row in rows)
        self._wake = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"harec-{destination}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Asks for one more try. What is still waiting then is delivered after the next start."""
        self._stopping.set()
        self._wake.set()

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    def alert(self, message: Message, unsaved_snapshot: bytes | None) -> None:
        """The caller commits the history."""
        if len(self._parcels) >= _MOST_WAITING:
            _log.warning("%s has %d alerts waiting, and takes no more", self.destination, _MOST_WAITING)
            return
        row = self.destination, message["id"], message["phase"], json.dumps(message)
        self._storage.history.write("INSERT INTO outbox VALUES (?, ?, ?, ?)", *row, vital=True)
        few = len(self._parcels) < _MOST_PICTURES_IN_MEMORY
        self._parcels.append(_Parcel(message, unsaved_snapshot if few else None))
        self._wake.set()

    def event(self, message: Message) -> None:  # noqa: B027 - not every output carries events
        """An action has just started or ended. It is delivered now or never."""

    def presence(self, camera: str, presence: Presence) -> None:  # noqa: B027
        """Only the latest matters."""

    @abstractmethod
    def _deliver(self, message: Message, snapshot: bytes | None) -> None:
        """Returns once the destination has it, or raises `DeliveryError`."""

    def _attend(self) -> None:  # noqa: B027
        """Does the destination's other work, before any alert. It may raise `DeliveryError`."""

    def _leave(self) -> None:  # noqa: B027
        """Called last."""

    def _snapshot(self, alert_id: str) -> bytes | None:
        with suppress(OSError):
            return self._storage.snapshot(alert_id).read_bytes() if self._storage.pictures else None
        return None

    def _run(self) -> None:
        retry_s = _FIRST_RETRY_S
        while True:
            self._wake.clear()
            last_try = self._stopping.is_set()
            succeeded = self._try_everything()
            if last_try:
                return self._leave()
            if succeeded:
                retry_s = _FIRST_RETRY_S
                self._wake.wait()
            else:
                self._stopping.wait(retry_s)
                retry_s = min(2 * retry_s, _SLOWEST_RETRY_S)

    def _try_everything(self) -> bool:
        try:
            self._attend()
            while self._parcels:
                message, snapshot = self._parcels[0]
                starts = message["phase"] == "start"
                self._deliver(message, (snapshot or self._snapshot(message["id"])) if starts else None)
                sql = "DELETE FROM outbox WHERE destination = ? AND id = ? AND phase = ?"
                self._storage.history.write(
                    sql, self.destination, message["id"], message["phase"], vital=True
                )
                self._storage.history.commit()
                self._parcels.popleft()
        except Exception as error:  # Even a bug must not end the deliveries.
            expected = isinstance(error, DeliveryError)
            if not self.trouble:
                _log.warning("%s: %s; alerts wait for it", self.destination, error, exc_info=not expected)
            self.trouble = str(error) if expected else "an unexpected error"
            return False
        if self.trouble:
            _log.warning("%s is back", self.destination)
        self.trouble = None
        return True
