"""Keeps traces on disk, so that a second run or a stopped one does not start over."""

import functools
import hashlib
import json
import logging
import os
import zipfile
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np

from harec_edge import _core, features, models, results, sources
from harec_edge.features.settings import FeatureSettings
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork
from harec_edge.models.metadata import FORMAT_VERSION
from harec_export import extraction
from harec_export.data.dataset import Clip
from harec_export.extraction.trace import Trace
from harec_export.extraction.variations import Variation

_log = logging.getLogger(__name__)

MAX_BYTES = 4 << 30
_SUFFIX = ".harec-trace"  # nothing else in the folder is ever deleted


def default_folder() -> Path:
    """`$HAREC_CACHE`, else `harec-edge` in the user's cache folder."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HAREC_CACHE") or caches / "harec-edge")


def trace_key(clip: Clip, settings: FeatureSettings, body: BodyNetwork, variation: Variation) -> str:
    """A digest of everything that shapes a trace. The label is no part of it."""
    mask = _identity(clip.mask) if settings.masks and clip.mask else None
    source = [_identity(clip.path), clip.start_s, clip.end_s, mask]
    parts = [_code_version(), source, settings.to_dict(), body.digest, variation]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _identity(path: Path) -> tuple[object, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None  # never cached: the check of unreadable clips names it
    # Copying tools restore the modification time, but cannot restore the change time.
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _shaping_files() -> list[Path]:
    """The code between a video and its trace. Whole packages, so that a new module cannot be forgotten."""
    packages = (Path(package.__file__ or "").parent for package in (sources, features, models, extraction))
    modules = [Path(module.__file__ or "") for module in (_core, results)]
    return modules + [path for folder in packages for path in sorted(folder.rglob("*.py"))]


@functools.cache
def _code_version() -> tuple[object, ...]:
    """The libraries that decode and distort, and a digest that tells apart two builds of one release."""
    digest = hashlib.sha256()
    for path in _shaping_files():
        digest.update(path.read_bytes())
    libraries = av.__version__, av.library_versions, cv2.__version__, np.__version__
    return FORMAT_VERSION, libraries, digest.hexdigest()


class TraceCache:
    """One run's view of the cache folder. With no folder, it keeps nothing."""

    def __init__(self, folder: Path | None, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._writable = True
        self._used: set[str] = set()

    def get(self, key: str) -> Trace | None:
        """None if the entry is missing or damaged."""
        if self._folder is None:
            return None
        path = self._folder / (key + _SUFFIX)
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                found = Trace(*(arrays[name] for name in Trace._fields))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None
        with suppress(OSError):
            os.utime(path)
        self._used.add(path.name)
        return found

    def put(self, key: str, traced: Trace) -> None:
        """A full or read-only disk costs a warning, not the run."""
        if self._folder is None or not self._writable:
            return
        try:
            with atomic_path(self._folder / (key + _SUFFIX)) as partial, partial.open("wb") as file:
                np.savez(file, **traced._asdict())
        except OSError as error:
            self._writable = False
            _log.warning("cannot write the feature cache in %s: %s", self._folder, error.strerror)
        self._used.add(key + _SUFFIX)

    def prune(self) -> None:
        """Deletes the least recently used entries until the rest fit, but never one of this run."""
        if self._folder is None:
            return
        entries = []
        for path in self._folder.glob(f"*{_SUFFIX}"):
            with suppress(OSError):  # another run may be pruning too
                status = path.stat()
                if not path.name.startswith("."):
                    entries.append((status.st_mtime, status.st_size, path))
        excess = sum(size for _, size, _ in entries) - self._max_bytes
        for _, size, path in sorted(entries):
            if excess > 0 and path.name not in self._used:
                with suppress(OSError):
                    path.unlink()
                excess -= size
