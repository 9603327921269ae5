"""What the service makes of one camera's updates: alerts, evidence, the diary and the presence."""

import logging
import math
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from harec_edge import Alert, Event, HarecError, Person, Prediction, Rule, Rules, Update
from harec_edge.service.courier import Presence
from harec_edge.service.diary import Diary
from harec_edge.service.dispatch import Dispatcher
from harec_edge.service.recorder import DRAFT_S, Recorder
from harec_edge.service.reel import Reel
from harec_edge.service.secrecy import Secrets
from harec_edge.service.storage import Storage
from harec_edge.sources.geometry import Geometry
from harec_edge.sources.picture import Pixels
from harec_edge.sources.source import LONGEST_HOLD_S, Source
from harec_edge.view.live import View, jpeg
from harec_edge.view.overlay import annotate

_log = logging.getLogger(__name__)

_STEP_S = 0.19  # between steps, unless a frame brings news
_SETTLED_STEP_S = 2.9  # the same while the picture is only repeated,
_SETTLED_S = 6.0  # once the presence is this old, so that any condition that it ends has ended
_EMPTY_STILL_S = 1.0  # between the stills of an empty room
_STEADY_S = 1.0  # for which a presence must last to be passed on
_QUIET_S = 0.5  # without a frame, after which our clock takes over from the camera's
_STUCK_TIMEOUTS = 20  # of silence with no failure reported, which is longer than any source waits
_ATTENTIVE_S = 2.0  # without skipping, after the page has asked for a picture or while an alert is near
_WAITING = Prediction(None, 0.0, (), (), "calibrating")


def _painted(update: Update | None) -> Pixels | None:
    if update and update.picture and update.prediction:
        return annotate(update.picture.pixels(colour=True), update.prediction)
    return None


class Camera:
    """Its clock follows the source's timestamps, and runs on through outages and reconnections.

    `step` is for the camera's own thread, and the rest for any.
    """

    def __init__(
        self,
        name: str,
        rules: Mapping[str, Rule],
        filmed_actions: Collection[str],
        storage: Storage,
        dispatcher: Dispatcher,
        writer: Executor,
        secrets: Secrets,
        *,
        retimed: bool,
        timeout_s: float,
    ) -> None:
        self.name = name
        self.rule_by_name = rules
        self.source: Source | None = None
        self.live = True
        self.stuck = False
        self.status = "connecting"
        self.cause: str | None = None
        self.latest: Update | None = None  # with a picture
        self.due = -math.inf  # the source's timestamp from which `step` wants the next update
        self.repeat_due = -math.inf  # the same, if its picture is only a repeat
        self.reel = Reel(retimed)
        self.recorder = Recorder(self, storage, writer)
        self.lock = threading.RLock()
        self._rules = Rules({"down": None, **rules})
        self._filmed_actions = filmed_actions
        self._storage = storage
        self._dispatcher = dispatcher
        self._secrets = secrets
        self._stuck_after_s = max(_STUCK_TIMEOUTS * timeout_s, 60)
        self._diary = Diary(storage.history, name)
        self._now = self.offset = 0.0
        self._epoch = time.time()
        self._stepped_at = self._heard_at = time.monotonic()
        self._still_due = 0.0
        self._alert_is_near = False
        self._last_clear: Update | None = None
        self._seen = self._told = Presence(self.status, 0, None)
        self._seen_since = 0.0
        self._saved_falls: set[tuple[str, bool]] = set()
        if saved := storage.history.recall(f"rules/{name}"):
            try:
                self._rules.load_state(*saved)
            except HarecError as error:
                _log.warning("%s: its saved alerts are set aside: %s", name, error)

    @property
    def active(self) -> tuple[Alert, ...]:
        with self.lock:
            return self._rules.active

    @property
    def timing_a_fall(self) -> bool:
        return bool(self._saved_falls)

    @property
    def geometry(self) -> Geometry:
        return self.latest.picture.geometry if self.latest and self.latest.picture else Geometry()

    @property
    def _runs_on(self) -> bool:
        """Whether time passes without frames. A recording's does not, unless its pipe has stalled."""
        return self.status == "lost" or (self.live and self.status != "ended")

    def step(self, update: Update) -> None:
        with self.lock:
            self._heard_at, self.stuck = time.monotonic(), False
            change = update.change
            if self._runs_on and change and change.status in ("connecting", "ok") and not update.picture:
                self.offset = self._extrapolated() - update.timestamp
            self.due, self.reel.shown_to = update.timestamp + _STEP_S, update.timestamp
            if change:
                self._set_status(change.status, change.cause)
            elif update.prediction and self.status != "ok" and update.prediction.status != "no-signal":
                self._set_status("ok", None)
            if update.prediction and update.prediction.status != "no-signal":
                self._last_clear = update
            events = [self._on_our_clock(event) for event in update.events]
            # Events with no frame are the last ones of a source that has ended or failed.
            seen = update.prediction or (self._last_prediction() if events else self._standing_answer())
            late_s = update.picture.late_s if update.picture else 0.0
            self._advance(update.timestamp + self.offset, seen, events, late_s)
            settled = not self._alert_is_near and self._now - self._seen_since > _SETTLED_S
            self.repeat_due = update.timestamp + _SETTLED_STEP_S if settled else self.due
            stills = self._storage.pictures and not self.reel.format
            if stills and update.picture and (self._now >= self._still_due or (seen and seen.people)):
                self._still_due = self._now + _EMPTY_STILL_S
                self.reel.add_still(update.picture)

    def tick(self) -> None:
        """Moves the time on while it gives no frames. The caller holds the lock."""
        # Pictures that are held back will cover this time, and rules must see any action in it at its length.
        quiet_s = _QUIET_S + (LONGEST_HOLD_S if self.source and self.source.holding else 0)
        if self._runs_on and time.monotonic() - self._heard_at > quiet_s:
            if time.monotonic() - self._heard_at > self._stuck_after_s and self.status != "lost":
                self.stuck = True
                self._set_status("lost", "it gives no frames")
            self._advance(self._extrapolated(), self._standing_answer(), [])

    def fail(self, cause: str) -> None:
        """The source cannot be opened or read. A file will not get better, so its alert does not wait."""
        with self.lock:
            self._set_status("lost", cause)
            self._advance(self._extrapolated() if self.live else self._now, None, [])
            if not self.live and (rule := self.rule_by_name.get("camera")):
                self._advance(self._now + rule.for_s + _STEP_S, None, [])

    def finish(self, for_good: bool) -> None:
        """No more frames will come. Alerts stay open for the next start, unless the source has run out."""
        with self.lock:
            if for_good:
                self._announce(self._rules.finish())
            self.live = False
            self.recorder.finish(self._now)
            self._diary.flush()
            self._storage.history.remember(f"rules/{self.name}", self._rules.save_state())

    def acknowledge(self, alert_id: str | None = None) -> None:
        """One alert, or all of the camera's."""
        with self.lock:
            for alert in self._rules.active:
                if alert_id in (None, alert.id):
                    self._announce(self._rules.acknowledge(alert.id))

    def day(self, start: float, end: float) -> list[dict[str, Any]]:
        with self.lock:
            return self._diary.between(start, end)

    def view(self) -> View:
        """The latest frame with its people marked, drawn on the caller's thread."""
        self._see_every_frame()
        latest = self.latest
        if latest and latest.prediction and self.status in ("ok", "no-signal"):
            return View(_painted(latest), latest.prediction.status, latest.prediction.people, ())
        return View(_painted(latest), self.status, (), ())

    def photograph(self) -> bytes | None:
        """Of a covered camera, it shows the last that could be seen."""
        frame = _painted(self._last_clear or self.latest)
        return None if frame is None else jpeg(frame)

    def wall(self, moment: float) -> float:
        """The Unix time of a moment on the camera's clock."""
        return self._epoch + moment

    def _is_near(self, pending: Alert) -> bool:
        """One that has no age is not being timed, and may stay so all night."""
        return self._now - pending.start > max(self.rule_by_name[pending.rule].for_s - LONGEST_HOLD_S, 0)

    def _see_every_frame(self) -> None:
        if self.live and self.source:
            self.source.pause_skipping(_ATTENTIVE_S)

    def _extrapolated(self) -> float:
        return self._now + time.monotonic() - self._stepped_at

    def _on_our_clock(self, event: Event) -> Event:
        end = None if event.end is None else event.end + self.offset
        return event._replace(start=event.start + self.offset, end=end)

    def _last_prediction(self) -> Prediction:
        return (self.latest and self.latest.prediction) or _WAITING

    def _standing_answer(self) -> Prediction | None:
        """What holds between frames."""
        if self.status == "lost":
            return None
        return _WAITING if self.status == "connecting" else self._last_prediction()

    def _set_status(self, status: str, cause: str | None) -> None:
        self.cause = cause and self._secrets.hide(cause)
        if status != self.status:
            self.status = status
            self._dispatcher.status(self.name, status, self.cause, self.wall(self._now))

    def _advance(
        self, now: float, seen: Prediction | None, events: Sequence[Event], late_s: float = 0.0
    ) -> None:
        """`late_s` is how long ago a live camera filmed this moment."""
        present, now = now + late_s, max(now, self._now)
        late_s = max(present - now, 0.0)
        elapsed, self._now, self._stepped_at = now - self._now, now, time.monotonic() - late_s
        if self.live:  # Taken afresh: over weeks the camera's clock drifts, and ours gets set.
            self._epoch = time.time() - now - late_s
        for event in events:
            filmed = event.phase == "start" and event.label in self._filmed_actions
            clip = self.recorder.film_event(event.start) if filmed else None
            self._dispatcher.event(self.name, event, self.wall, clip)
        if seen:
            self._diary.note(seen, self._epoch + now, elapsed)
            if events or seen.events:
                seen = seen._replace(events=tuple(events))
        if alerts := self._rules.update(seen, now):
            self._announce(alerts)
        pending = self._rules.pending
        if self._storage.pictures and (pending or self.recorder.takes):
            self.recorder.advance(now, pending, self.rule_by_name)
        if pending or self._saved_falls:
            self._save_falls(pending)
        self._alert_is_near = bool(pending) and any(map(self._is_near, pending))
        if self._alert_is_near:
            self._see_every_frame()  # or the alert would wait for a key frame
        self._pass_on_presence(seen.people if seen else ())

    def _announce(self, alerts: Sequence[Alert]) -> None:
        for alert in alerts:
            snapshot = None
            if alert.phase == "start" and self._storage.pictures:
                self.recorder.film_alert(alert, self.rule_by_name[alert.rule], self._now)
                snapshot = self.photograph()
            self._dispatcher.alert(self.name, alert, self.wall, self._now, snapshot, self._rules.save_state())

    def _save_falls(self, pending: Sequence[Alert]) -> None:
        """Stores a fall at once, and again when they have come to rest, so that a restart still raises it."""
        falls = {
            (alert.id, self._now - alert.start > DRAFT_S)
            for alert in pending
            if self.rule_by_name[alert.rule].awaits_rising
        }
        if falls != self._saved_falls:
            self._saved_falls = falls
            with self._storage.history.transaction():
                self._storage.history.remember(f"rules/{self.name}", self._rules.save_state())

    def _pass_on_presence(self, people: Sequence[Person]) -> None:
        seen = Presence(self.status, len(people), people[0].posture if people else None)
        if seen != self._seen:
            self._seen, self._seen_since = seen, self._now
        if seen != self._told and (
            self._now - self._seen_since >= _STEADY_S or seen.status != self._told.status
        ):
            self._told = seen
            self._dispatcher.presence(self.name, self._told)
