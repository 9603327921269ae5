"""Finds the counter-examples for a model's features: shipped, in the cache, or rendered now."""

import hashlib
import json
import logging
import threading
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harec_edge import _core
from harec_edge.features.settings import FeatureSettings
from harec_edge.models.body import BodyNetwork
from harec_edge.models.loading import builtin_body
from harec_export import render
from harec_export.counter_examples import SHIPPED_PATH, footage, storage
from harec_export.counter_examples.storage import Packed
from harec_export.methods import default_features
from harec_export.workers import Workers

_log = logging.getLogger(__name__)

CLIPS = {False: 1200, True: 600}  # by whether the frame is cut to the person, which leaves less to vary
_CLIPS_A_JOB = 25

_found: dict[tuple[str, bool], Packed] = {}
_lock = threading.Lock()  # the folds of an estimate run in threads


def _as_rendered(settings: FeatureSettings, cropped: bool) -> FeatureSettings:
    """Supplied masks, and following things, change who is described far more than how: one set serves."""
    return replace(settings, cropped=cropped, masks=False, people_only=True)


def key_of(settings: FeatureSettings, body: BodyNetwork) -> str:
    parts = [_as_rendered(settings, False).to_dict(), body.digest]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _render(
    settings: FeatureSettings, body: BodyNetwork, kinds: Sequence[bool], workers: Workers, most: int | None
) -> Packed:
    rows = {}
    for cropped in kinds:
        numbers = range(CLIPS[cropped])[:most]
        calls = [
            (_as_rendered(settings, cropped), body, numbers[first : first + _CLIPS_A_JOB])
            for first in numbers[::_CLIPS_A_JOB]
        ]
        batches = workers.map(footage.render_rows, calls, "rendering counter-examples")
        rows[cropped] = [row for batch in batches for row in batch]
    return storage.pack(rows, settings.embedding, key_of(settings, body))


def write_default(body: BodyNetwork, path: Path, workers: Workers, most_clips: int | None = None) -> None:
    """Writes the file that ships beside a built-in model with this body network."""
    _render(default_features(body), body, list(CLIPS), workers, most_clips).save(path)


def _cache_name(key: str, cropped: bool) -> str:
    """It changes with the code that draws and describes a clip."""
    digest = hashlib.sha256(f"{key} {cropped} {CLIPS}".encode())
    folders = Path(render.__path__[0]), SHIPPED_PATH.parent
    for path in (Path(_core.__file__), *sorted(path for each in folders for path in each.glob("*.py"))):
        digest.update(path.read_bytes())
    return f"counter-examples-{digest.hexdigest()[:32]}.npz"


def _find(settings: FeatureSettings, key: str, workers: Workers) -> Packed:
    cached = workers.cache / _cache_name(key, settings.cropped) if workers.cache else None
    for path in filter(None, (SHIPPED_PATH, cached)):
        with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            if (packed := storage.load(path)).key == key:
                return packed
    packed = _render(settings, builtin_body(), [settings.cropped], workers, None)
    if cached:
        try:
            packed.save(cached)
        except OSError as error:
            _log.warning("cannot keep the counter-examples in %s: %s", workers.cache, error.strerror)
    return packed


def fetch(settings: FeatureSettings, workers: Workers) -> Packed:
    """The counter-examples for these settings. A process finds them once, so only its first call works."""
    key = key_of(settings, builtin_body())
    with _lock:
        if (key, settings.cropped) not in _found:
            _found[key, settings.cropped] = _find(settings, key, workers)
        return _found[key, settings.cropped]


def counter_examples(settings: FeatureSettings) -> footage.Rows:
    """Their rows, for a fit. On a cluster's worker, nothing has fetched them before."""
    return fetch(settings, Workers(jobs=1)).unpacked(settings.cropped)
