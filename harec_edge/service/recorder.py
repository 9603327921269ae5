"""Decides which stretches of a camera's reel become clips, and writes them on a thread of its own."""

import math
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from typing import Protocol

from harec_edge.events.rule import Rule
from harec_edge.results import Alert
from harec_edge.service.clips import write_clip
from harec_edge.service.memory import return_free_memory
from harec_edge.service.reel import LEAD_S, Reel, Shot
from harec_edge.service.storage import Storage
from harec_edge.sources.geometry import Geometry

_SHORTEST_S, _LONGEST_S = 5.0, 60.0  # of a clip, after its condition began
DRAFT_S = 3.0  # after a fall, which a restart must not take with it


@dataclass
class _Take:
    since: float
    end: float
    draft_at: float = math.inf  # when what there is goes to the disk, though no alert has started
    wanted: bool = False
    stored: bool = False
    shots: list[Shot] | None = None  # once it is complete


class Filmed(Protocol):
    """What a recorder needs of its camera."""

    reel: Reel
    offset: float  # from the source's clock to the camera's

    @property
    def geometry(self) -> Geometry: ...

    def wall(self, moment: float) -> float: ...

    def photograph(self) -> bytes | None: ...


class Recorder:
    """For one camera, on whose clock all times are."""

    def __init__(self, camera: Filmed, storage: Storage, writer: Executor) -> None:
        self._camera = camera
        self._reel = camera.reel
        self._storage = storage
        self._writer = writer
        self.takes: dict[str, _Take] = {}
        self._job: Future[None] | None = None

    def film_event(self, start: float) -> str:
        """The name of the clip that will show it. Events in quick succession share one."""
        for name, take in self.takes.items():
            if name.startswith("event-") and start + DRAFT_S < take.since + _LONGEST_S:
                take.end = max(take.end, start + _SHORTEST_S)
                return name
        name = f"event-{os.urandom(8).hex()}"
        self.takes[name] = _Take(start, start + _SHORTEST_S, wanted=True)
        return name

    def film_alert(self, alert: Alert, rule: Rule, now: float) -> None:
        take = self._take_for(alert, rule, now)
        take.wanted, take.draft_at = True, now

    def advance(self, now: float, pending: Sequence[Alert], rules: Mapping[str, Rule]) -> None:
        """Follows the conditions that are being timed, and writes what is due."""
        # One that has no age is not being timed after all, as when someone has fallen onto the sofa.
        timed = {alert.id: alert for alert in pending if alert.start < now}
        for alert in timed.values():
            self._take_for(alert, rules[alert.rule], now)
        for name, take in list(self.takes.items()):
            if not (take.wanted or name in timed):
                del self.takes[name]
                if take.stored:
                    self._job = self._writer.submit(self._discard, name)
                continue
            if take.shots is None and now >= (
                take.since + _SHORTEST_S if self._reel.filling_up else take.end
            ):
                take.shots = self._cut(take, now)
            complete = take.wanted and take.shots is not None
            if complete or now >= take.draft_at:
                take.draft_at = math.inf
                self._write(name, take, now)
            if complete:
                del self.takes[name]
        filming = (take.since - LEAD_S for take in self.takes.values() if take.shots is None)
        self._reel.keep_from = min(filming, default=math.inf) - self._camera.offset

    def finish(self, now: float) -> None:
        """No more frames will come. A fall that may yet raise an alert is kept too."""
        for name, take in self.takes.items():
            if take.wanted or take.stored or take.draft_at < math.inf:
                self._write(name, take, now)
        self.takes.clear()

    def catch_up(self) -> None:
        """Waits for the writing, for a file that plays faster than its clips can be written."""
        if self._job:
            job, self._job = self._job, None
            job.result()

    def _take_for(self, alert: Alert, rule: Rule, now: float) -> _Take:
        if alert.id not in self.takes:
            # A condition from before a restart can show only the present.
            since = max(alert.start, now - DRAFT_S)
            take = _Take(since, since + min(max(rule.for_s, _SHORTEST_S), _LONGEST_S))
            if self._storage.clip(alert.id).exists():
                take.stored, take.shots = True, []
            elif rule.awaits_rising:
                take.draft_at = since + DRAFT_S
            self.takes[alert.id] = take
        return self.takes[alert.id]

    def _cut(self, take: _Take, now: float) -> list[Shot]:
        return self._reel.cut(take.since - self._camera.offset, now - self._camera.offset)

    def _write(self, name: str, take: _Take, now: float) -> None:
        shots = self._cut(take, now) if take.shots is None else take.shots
        if shots:
            take.stored = True
            began = self._camera.wall(shots[0].time + self._camera.offset)
            self._storage.history.write("INSERT OR REPLACE INTO clips VALUES (?, ?)", name, began)
            # After a restart, the alert may start before the camera is back.
            if not take.wanted and (snapshot := self._camera.photograph()):
                self._storage.save(self._storage.snapshot(name), snapshot)
            self._job = self._writer.submit(self._store, name, shots)

    def _discard(self, name: str) -> None:
        self._storage.remove(self._storage.clip(name))
        self._storage.remove(self._storage.snapshot(name))

    def _store(self, name: str, shots: list[Shot]) -> None:
        self._storage.attempt(lambda: write_clip(self._storage.clip(name), shots, self._camera.geometry))
        self._storage.trim()
        return_free_memory()
