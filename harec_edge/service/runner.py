"""One camera's thread: it opens the source, feeds the recognizer, and starts again after any failure."""

import logging
import re
import threading
from concurrent.futures import Executor

from harec_edge import HarecError, Model, Recognizer, Update, open_source, watch
from harec_edge.events.interpreter import DEFAULT_THRESHOLD
from harec_edge.service.camera import Camera
from harec_edge.service.config import ConfigFile
from harec_edge.service.scenes import SceneKeeper
from harec_edge.service.schema import Areas
from harec_edge.service.storage import Storage
from harec_edge.sources import Source

_log = logging.getLogger(__name__)

_RETRY_S = 2.0
# Whatever is no file may come up later.
_NO_FILE = re.compile(r".*://.*|picamera(:\d+)?|\d+|/dev/(?!stdin).*", re.DOTALL)


class Runner(threading.Thread):
    def __init__(
        self, camera: Camera, file: ConfigFile, model: Model, storage: Storage, writer: Executor
    ) -> None:
        super().__init__(name=f"harec-camera-{camera.name}", daemon=True)
        self.camera = camera
        self.model = model
        self.failed = False
        self._config = config = file.config.cameras[camera.name]
        self.areas: Areas = config  # replace it to change them
        self._storage = storage
        camera.live = bool(_NO_FILE.fullmatch(config.source))
        self._location = config.source if camera.live or config.source == "-" else file.resolve(config.source)
        self._certificate = file.resolve(config.certificate) if config.certificate else None
        self._stopping = threading.Event()
        self._recognizer = self._new_recognizer()
        self._scene = SceneKeeper(camera.name, storage, writer)
        self._scene.restore(self._recognizer)

    def stop(self) -> None:
        self._stopping.set()
        if source := self.camera.source:
            source.stop()

    def run(self) -> None:
        camera = self.camera
        while not self._stopping.is_set():
            try:
                self._follow_source()
                break
            except Exception as error:  # Even a bug must not end the other cameras, or go unnoticed.
                expected = isinstance(error, HarecError | OSError)
                if camera.status != "lost":
                    _log.warning("%s: %s", camera.name, error, exc_info=not expected)
                self._recognizer.finish("lost")
                camera.fail(str(error) if expected else "an unexpected error")
                if not camera.live:
                    self.failed = True
                    break
                self._stopping.wait(_RETRY_S)
        self._scene.save(self._recognizer)
        camera.finish(for_good=not (self.failed or self._stopping.is_set()))

    def _follow_source(self) -> None:
        config, camera = self._config, self.camera
        with open_source(
            self._location,
            fps=config.fps,
            size=(config.size[0], config.size[1]) if config.size else None,
            timeout_s=config.timeout_s,
            on_packet=camera.reel.add_packet if self._storage.pictures else None,
            rotate=config.rotate,
            pixel_ratio=config.pixel_ratio,
            certificate=self._certificate,
            skip_still=config.skip_still,
        ) as source:
            camera.source, camera.live = source, source.live
            if self._stopping.is_set():
                return
            while not self._follow_frames(source):
                camera.step(Update(camera.due, self._recognizer.finish()))
                scene = self._recognizer.save_state()
                self._recognizer = self._new_recognizer()
                self._recognizer.load_state(scene)

    def _follow_frames(self, source: Source) -> bool:
        """True when the source has ended, and False when the areas have changed."""
        camera = self.camera
        for update in watch(source, self._recognizer):
            # Most frames take only these few tests.
            if picture := update.picture:
                camera.latest = update
            due = camera.repeat_due if picture and picture.repeated else camera.due
            if update.timestamp >= due or update.events or update.change:
                camera.step(update)
                if seen := update.prediction:
                    self._scene.consider(self._recognizer, seen, update.timestamp, camera.timing_a_fall)
                if not camera.live:
                    camera.recorder.catch_up()
                if self.areas is not self._recognized_areas and update.picture:
                    return False
        return True

    def _new_recognizer(self) -> Recognizer:
        areas = self._recognized_areas = self.areas
        # A resting state raises events only if asked, which a rule about it does.
        actions = {rule.action for rule in self.camera.rule_by_name.values()}
        resting = {label: DEFAULT_THRESHOLD for label in self.model.info.resting if label in actions}
        thresholds = resting | self._config.thresholds
        return Recognizer(
            self.model,
            zones=areas.zones,
            ignore=areas.ignore or None,
            thresholds=thresholds,
            people_only=self._config.people_only,
        )
