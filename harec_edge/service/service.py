"""Puts the service together from its configuration, and keeps it going."""

import errno
import logging
import os
import socket
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from harec_edge import UNKNOWN, HarecError, HarecValueError, Model
from harec_edge.service.camera import Camera
from harec_edge.service.config import ConfigFile
from harec_edge.service.courier import Courier, Message
from harec_edge.service.discovery import Offer
from harec_edge.service.dispatch import Dispatcher
from harec_edge.service.runner import Runner
from harec_edge.service.storage import Storage

_log = logging.getLogger(__name__)

_TICK_S = 0.5
_HOUSEKEEPING_S = 600.0  # between the writes of events and the diary
_FAREWELL_S = 8.0  # for the cameras to stop, and again for the last deliveries
_EVERYDAY = ("bend", "jump", "run", "sit-down", "stand-up", "walk")  # too common for a clip each


class Service:
    """Making one checks all that can be checked, and `run` starts it."""

    def __init__(self, file: ConfigFile, report: Callable[[Message], None]) -> None:
        self._file = file
        self._config = config = file.config
        models = self._load_models()
        self._check_labels(models)
        self._storage = Storage(file.resolve(config.storage.folder), config.storage)
        self._dispatcher = Dispatcher(self._storage, report)
        self._writer = ThreadPoolExecutor(1, "harec-writer")
        self._runners = {name: self._runner(name, model) for name, model in models.items()}
        active = [alert.id for runner in self._runners.values() for alert in runner.camera.active]
        self._dispatcher.close_orphans(active, time.time())
        self._couriers = self._dispatcher.couriers = self._make_couriers()
        self._stopping = False
        self.url = self._serve_page() if config.web.enabled else None

    def stop(self) -> None:
        """Safe in a signal handler."""
        self._stopping = True

    def run(self) -> bool:
        """Until it is stopped or every source has ended. False if no camera could be read."""
        runners = list(self._runners.values())
        self._storage.prune()
        for courier in self._couriers:
            courier.start()
        for runner in runners:
            runner.start()
        _tell_systemd("READY=1")
        try:
            housekept = time.monotonic()
            while not self._stopping and (alive := [runner for runner in runners if runner.is_alive()]):
                alive[0].join(_TICK_S)
                if all([self._tick(runner.camera) for runner in alive]):  # noqa: C419 - each must tick
                    _tell_systemd("WATCHDOG=1")
                if time.monotonic() > housekept + _HOUSEKEEPING_S:
                    housekept = time.monotonic()
                    self._writer.submit(self._keep_house)
        finally:
            self._shut_down()
        return not all(runner.failed for runner in runners)

    def _tick(self, camera: Camera) -> bool:
        """False for one whose thread is stuck, which only a restart can mend."""
        if not camera.lock.acquire(timeout=_TICK_S):
            return False
        try:
            camera.tick()
        finally:
            camera.lock.release()
        return not camera.stuck

    def _keep_house(self) -> None:
        self._storage.prune()
        self._storage.history.commit()

    def _shut_down(self) -> None:
        _tell_systemd("STOPPING=1")
        for workers in (list(self._runners.values()), self._couriers):
            deadline = time.monotonic() + _FAREWELL_S
            for worker in workers:
                worker.stop()
            for worker in workers:
                worker.join(max(deadline - time.monotonic(), 0))
        self._writer.shutdown()
        self._storage.prune()
        self._storage.close()

    def _load_models(self) -> dict[str, Model]:
        """By camera. Cameras that name one model share it."""
        loaded: dict[str, Model] = {}
        for name, camera in self._config.cameras.items():
            if camera.model not in loaded:
                try:
                    builtin = camera.model == "builtin"
                    loaded[camera.model] = Model(None if builtin else self._file.resolve(camera.model))
                except HarecError as error:
                    raise HarecValueError(f"cameras.{name}.model: {error}") from None
        return {name: loaded[camera.model] for name, camera in self._config.cameras.items()}

    def _check_labels(self, models: dict[str, Model]) -> None:
        def check(label: str, cameras: list[str], key: str) -> None:
            known = dict.fromkeys(each for camera in cameras for each in models[camera].info.labels)
            if label not in known:
                raise HarecValueError(f"{key}: expected one of {', '.join(known)}, got {label!r}")

        for name, rule in self._config.rules.items():
            if rule.action and rule.enabled:
                check(rule.action, rule.cameras or list(models), f"rules.{name}.action")
        for label in self._config.storage.event_clips or ():
            check(label, list(models), "storage.event_clips")
        for name, camera in self._config.cameras.items():
            for label in camera.thresholds:
                check(label, [name], f"cameras.{name}.thresholds")
            for rule_name, own in self._file.rules(name).items():
                if own.action and own.action not in models[name].info.labels:
                    _log.warning(
                        "%s: its model has no %r, so %s raises no alert", name, own.action, rule_name
                    )

    def _runner(self, name: str, model: Model) -> Runner:
        config, filmed = self._config.cameras[name], self._config.storage.event_clips
        if filmed is None:
            filmed = [label for label in _actions(model) if label not in _EVERYDAY]
        camera = Camera(
            name,
            self._file.rules(name),
            filmed if self._storage.pictures else (),
            self._storage,
            self._dispatcher,
            self._writer,
            self._file.secrets,
            retimed=config.fps is not None,
            timeout_s=config.timeout_s,
        )
        return Runner(camera, self._file, model, self._storage, self._writer)

    def _make_couriers(self) -> list[Courier]:
        """Their libraries take memory, so each is loaded only if it is used."""
        couriers: list[Courier] = []
        if mqtt := self._config.mqtt:
            from harec_edge.service.mqtt import Mqtt

            offers = {
                name: Offer(list(runner.camera.rule_by_name), _actions(runner.model), self._storage.pictures)
                for name, runner in self._runners.items()
            }
            ca_file = self._file.resolve(mqtt.ca_file) if mqtt.ca_file else None
            couriers.append(Mqtt(mqtt, ca_file, offers, self._storage, self._acknowledge))
        for index, url in enumerate(self._config.notify.urls):
            from harec_edge.service.notify import Notifier

            couriers.append(Notifier(index, url, self._storage))
        return couriers

    def _acknowledge(self, camera: str) -> None:
        self._runners[camera].camera.acknowledge()

    def _serve_page(self) -> str:
        from harec_edge.service.api import Api
        from harec_edge.view.access import Access
        from harec_edge.view.server import make_app, serve

        web, history = self._config.web, self._storage.history
        if not (saved := history.recall("web")):  # so that a login outlives a restart
            history.remember("web", (saved := (os.urandom(32), 0.0))[0])
        password = web.password.get_secret_value() if web.password else None
        app = make_app(
            {name: runner.camera.view for name, runner in self._runners.items()},
            Access(password, saved[0], web.names, web.private),
            Api(self._file, self._runners, self._couriers, self._storage).routes,
        )
        try:
            try:
                return serve(app, web.host, web.port)
            except OSError as error:
                # Some other program on the default port is no reason to watch over nobody.
                if error.errno != errno.EADDRINUSE or "port" in web.model_fields_set:
                    raise
                return serve(app, web.host, 0)
        except OSError as error:
            raise HarecError(
                f"web.host and web.port: cannot serve the page there: {error.strerror}"
            ) from None


def _actions(model: Model) -> list[str]:
    return [label for label in model.info.labels if label not in (UNKNOWN, *model.info.resting)]


def _tell_systemd(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.sendto(
                state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address
            )
