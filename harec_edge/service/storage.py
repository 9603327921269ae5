"""The service's folder, and its disk budget."""

import errno
import fcntl
import logging
import os
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import av

from harec_edge.errors import HarecError
from harec_edge.files import atomic_path
from harec_edge.service.history import History
from harec_edge.service.schema import StorageConfig, slug

_log = logging.getLogger(__name__)

_HISTORY_SHARE = 0.1  # of the budget
_RESERVE_BYTES = 2_000_000  # pictures leave this much of the disk free, for the history


class Storage:
    """`media/` holds snapshots and clips, `scenes/` the saved scenes, and `corrections/` a data set."""

    def __init__(self, folder: Path, config: StorageConfig) -> None:
        self.folder = folder
        self.pictures = config.pictures
        self.corrections = folder / "corrections"
        self.budget = config.max_mb * 1e6
        self._keep_s = config.keep_days * 86400
        self._pictures_failing = False
        self._trimming = threading.Lock()
        self._claim = _claim(folder)
        self.history = History(folder / "history.db")
        for scene in () if self.pictures else folder.glob("scenes/*.state"):
            self.remove(scene)

    @property
    def failing(self) -> bool:
        return self._pictures_failing or self.history.failing

    def snapshot(self, name: str) -> Path:
        return self.folder / "media" / f"{name}.jpg"

    def clip(self, name: str) -> Path:
        return self.folder / "media" / f"{name}.mp4"

    def scene(self, camera: str) -> Path:
        return self.folder / "scenes" / f"{slug(camera)}.state"

    def save(self, path: Path, data: bytes) -> bool:
        def write() -> None:
            with atomic_path(path) as partial:
                partial.write_bytes(data)

        return self.attempt(write)

    def attempt(self, write: Callable[[], object]) -> bool:
        """Runs what writes a picture or a clip. A failure is logged once, and stops nothing else."""
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # There may have been no room for it.
            if shutil.disk_usage(self.folder).free < _RESERVE_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            write()
        except Exception as error:  # Even a bug in recording must not end the alerts.
            if not self._pictures_failing:
                bug = not isinstance(error, OSError | HarecError | av.FFmpegError)
                _log.warning("cannot record in %s: %s; alerts go on", self.folder, error, exc_info=bug)
            self._pictures_failing = True
            return False
        if self._pictures_failing:
            _log.warning("recording works again")
        self._pictures_failing = False
        return True

    def remove(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()

    def trim(self) -> None:
        """Deletes what is too old, then the oldest until the rest fits: events' first, open alerts' last."""
        with self._trimming:
            oldest = time.time() - self._keep_s
            room = (
                (1 - _HISTORY_SHARE) * self.budget
                - size_of(self.corrections)
                - size_of(self.folder / "scenes")
            )
            rows = self.history.read("SELECT id FROM entries WHERE kind = 'alert' AND ended IS NULL")
            needed = {row["id"] for row in rows}
            files = [
                (name.partition(".")[0] in needed, not name.startswith("event-"), changed, size, name)
                for name, changed, size in _listing(self.folder / "media")
            ]
            for is_needed, _, changed, size, name in sorted(files, reverse=True):
                room -= size
                if room < 0 or (changed < oldest and not is_needed):
                    self.remove(self.folder / "media" / name)

    def prune(self) -> None:
        self.history.prune(time.time() - self._keep_s, _HISTORY_SHARE * self.budget)
        self.trim()

    def close(self) -> None:
        self.history.close()
        if self._claim is not None:
            os.close(self._claim)


def size_of(folder: Path) -> int:
    return sum(size for parent, _, _ in os.walk(folder) for _, _, size in _listing(Path(parent)))


def _listing(folder: Path) -> list[tuple[str, float, int]]:
    """The name, time and size of each finished file. Another thread may be removing some."""
    files = []
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with suppress(OSError):
                if entry.is_file() and not entry.name.startswith("."):
                    files.append((entry.name, entry.stat().st_mtime, entry.stat().st_size))
    return files


def _claim(folder: Path) -> int | None:
    """Makes the folder, for its owner's eyes only, and locks it for as long as the descriptor is open."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return None
        raise HarecError(f"storage.folder: cannot make {folder}: {error.strerror}") from None
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise HarecError(f"storage.folder: another harec serve is using {folder}") from None
    return descriptor
