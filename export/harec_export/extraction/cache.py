"""Keeps traces on disk, so that a second run or a stopped one does not start over."""

import fcntl
import functools
import hashlib
import json
import os
import shutil
import tempfile
import time
import weakref
import zipfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, ClassVar

import av
import cv2
import numpy as np

from harec_edge import _core, features, models, results, sources
from harec_edge.errors import HarecError
from harec_edge.features.settings import FeatureSettings
from harec_edge.files import atomic_path
from harec_edge.models.body import BodyNetwork
from harec_edge.models.metadata import FORMAT_VERSION
from harec_export import extraction
from harec_export.data.dataset import Clip
from harec_export.extraction.storage import read_trace
from harec_export.extraction.trace import Trace
from harec_export.extraction.variations import Variation

MAX_BYTES = 4 << 30
_SUFFIX = ".harec-trace"  # nothing else in the folder is ever deleted
_SCRATCH_PREFIX = "harec-features-"
_SETTLED_S = 60  # a newer scratch folder may be about to be locked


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


def write_entries(
    folders: Sequence[Path],
    keys: Mapping[Variation, str],
    write: Callable[[Mapping[Variation, IO[bytes]]], None],
) -> list[str]:
    """Has `write` fill the entries, in the first folder that takes them. Returns what the others said."""
    refusals: list[str] = []
    for folder in folders:
        try:
            with ExitStack() as stack:
                paths = {
                    each: stack.enter_context(atomic_path(folder / (keys[each] + _SUFFIX))) for each in keys
                }
                write({each: stack.enter_context(path.open("wb")) for each, path in paths.items()})
            return refusals
        except OSError as error:
            refusals.append(f"{folder}: {error.strerror}")
    raise HarecError(f"cannot write features in {', or in '.join(refusals)}: set TMPDIR to a disk with room")


class _Lease:
    """A shared lock on a folder, which tells other runs that its files are in use. A kill ends it too."""

    def __init__(self, folder: Path) -> None:
        self._descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        weakref.finalize(self, os.close, self._descriptor)
        self._share()

    def is_alone(self) -> bool:
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError)  # without locks, nobody else can be known of
        finally:
            self._share()
        return True

    def _share(self) -> None:
        with suppress(OSError):
            fcntl.flock(self._descriptor, fcntl.LOCK_SH)


def _remove_abandoned_scratch() -> None:
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _SETTLED_S and _Lease(folder).is_alone():
                shutil.rmtree(folder)


class TraceCache:
    """The traces that this process uses. They stay on disk for as long as any of them is referred to.

    What has no place in the cache folder is kept in a temporary one until then.
    """

    _open: ClassVar[weakref.WeakValueDictionary[Path, "TraceCache"]] = weakref.WeakValueDictionary()

    def __init__(self, folder: Path | None, max_bytes: int = MAX_BYTES) -> None:
        self._folder = folder
        self._max_bytes = max_bytes
        self._leases: dict[Path, _Lease] = {}
        self._scratch: Path | None = None
        self._used: set[str] = set()

    @classmethod
    def at(cls, folder: Path | None) -> "TraceCache":
        """One for each folder, so that a process's earlier traces are neither pruned nor in pruning's way."""
        if folder is None:
            return cls(None)
        return cls._open.setdefault(Path(folder).absolute(), cls(Path(folder).absolute()))

    def folders(self) -> list[Path]:
        """Where to write new entries, the best place first."""
        if self._scratch is None:
            _remove_abandoned_scratch()
            self._scratch = Path(tempfile.mkdtemp(prefix=_SCRATCH_PREFIX))
            self._lease(self._scratch)
            weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        return [folder for folder in (self._folder, self._scratch) if folder]

    def get(self, key: str) -> Trace | None:
        """None if the entry is missing or damaged."""
        for folder in filter(None, (self._folder, self._scratch)):
            path = folder / (key + _SUFFIX)
            with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
                self._lease(folder)
                found = read_trace(path, self)
                self._used.add(path.name)
                with suppress(OSError):
                    os.utime(path)
                return found
        return None

    def _lease(self, folder: Path) -> None:
        if folder not in self._leases:
            self._leases[folder] = _Lease(folder)

    def prune(self) -> None:
        """Deletes the least recently used entries until the rest fit, but never one that may be in use."""
        if self._folder not in self._leases or not self._leases[self._folder].is_alone():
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
