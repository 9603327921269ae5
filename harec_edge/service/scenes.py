"""Saves a camera's scene now and then, so that someone who lies still is seen again after a restart."""

import math
from concurrent.futures import Executor
from contextlib import suppress

from harec_edge import Prediction, Recognizer
from harec_edge.service.storage import Storage

_LOOK_S = 2.0
_AFTER_A_CHANGE_S = 300.0  # between saves, since someone asleep may seem to sit up all night
_UNCHANGED_S = 3600.0  # follows the light and the furniture


class SceneKeeper:
    """For one camera's thread. The state pictures the room, so it is kept only where pictures are."""

    def __init__(self, camera: str, storage: Storage, writer: Executor) -> None:
        self._looked_at = -math.inf
        self._path = storage.scene(camera)
        self._storage = storage
        self._writer = writer
        self._saved_at = -math.inf
        self._lying: set[int] | None = None  # when it was last saved

    def restore(self, recognizer: Recognizer) -> None:
        with suppress(OSError):
            recognizer.load_state(self._path.read_bytes())

    def consider(self, recognizer: Recognizer, seen: Prediction, timestamp: float, urgent: bool) -> None:
        """Saves it if who is lying has changed. `urgent` is for the seconds after a fall."""
        if abs(timestamp - self._looked_at) < _LOOK_S or not self._storage.pictures:
            return
        self._looked_at = timestamp
        lying = {person.id for person in seen.people if person.posture == "lying"}
        wait_s = _UNCHANGED_S if lying == self._lying else 0 if urgent else _AFTER_A_CHANGE_S
        if seen.status == "ok" and abs(timestamp - self._saved_at) >= wait_s:
            # The first save, at the start, must not hold up the one that someone lying down needs.
            self._saved_at = timestamp - (_AFTER_A_CHANGE_S if self._lying is None else 0)
            self._lying = lying
            self.save(recognizer)

    def save(self, recognizer: Recognizer) -> None:
        if self._lying is not None:  # Otherwise this run has seen nothing to replace the saved scene with.
            self._writer.submit(self._storage.save, self._path, recognizer.save_state())
