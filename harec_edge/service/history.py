"""What happened, in SQLite, with few writes and no dependence on the disk.

Changes wait in an open transaction, where reads see them and nothing reaches the disk, until `commit`.
They are also kept as statements, so that after a commit has failed they can be made again.
"""

import itertools
import logging
import sqlite3
import threading
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_log = logging.getLogger(__name__)

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (
    id TEXT PRIMARY KEY, kind TEXT, camera TEXT, name TEXT, since REAL, time REAL, ended REAL,
    reason TEXT, zones TEXT, clip TEXT, corrected TEXT
);
CREATE INDEX IF NOT EXISTS entries_by_time ON entries (kind, time);
CREATE TABLE IF NOT EXISTS clips (name TEXT PRIMARY KEY, time REAL);
CREATE TABLE IF NOT EXISTS diary (
    camera TEXT, time INTEGER, state TEXT, seconds REAL, PRIMARY KEY (camera, time, state)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS outbox (destination TEXT, id TEXT, phase TEXT, message TEXT);
CREATE TABLE IF NOT EXISTS state (name TEXT PRIMARY KEY, time REAL, data BLOB);
"""
_MOST_WAITING = 5000  # statements, while the disk fails; the oldest that no alert needs go first
_ROW_BYTES = 250  # at most, with its index


class History:
    """Any thread may call it. A failing disk is logged, and raises nothing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._waiting: dict[Hashable, tuple[str, Sequence[Any], bool]] = {}
        self._numbers = itertools.count()
        self.failing = False
        self._open()

    def write(self, sql: str, *values: Any, key: Hashable = None, vital: bool = False) -> None:
        """A later write with the same `key` makes this one needless."""
        with self._lock:
            self._waiting.pop(key, None)
            self._waiting[next(self._numbers) if key is None else key] = sql, values, vital
            try:
                self._database.execute(sql, values)
            except sqlite3.Error as error:
                self._recover(error)

    def read(self, sql: str, *values: Any) -> list[dict[str, Any]]:
        with self._lock:
            try:
                return [dict(row) for row in self._database.execute(sql, values)]
            except sqlite3.Error as error:
                self._recover(error)
                return []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commits the block's writes, and lets no other thread commit a part of them."""
        with self._lock:
            yield
            self.commit()

    def commit(self) -> None:
        with self._lock:
            if self._in_memory:
                self._database.close()
                self._open()
            if self._in_memory or not self._waiting:
                return
            try:
                self._database.commit()
            except sqlite3.Error as error:
                self._recover(error)
                return
            self._waiting.clear()
            if self.failing:
                self.failing = False
                _log.warning("history is being stored again")

    def close(self) -> None:
        with self._lock:
            self.commit()
            self._database.close()
            self._connect(":memory:")  # for threads that are still ending

    def remember(self, name: str, data: bytes) -> None:
        sql = "INSERT OR REPLACE INTO state VALUES (?, ?, ?)"
        self.write(sql, name, time.time(), data, key=("state", name), vital=True)

    def recall(self, name: str) -> tuple[bytes, float] | None:
        """What was remembered, and how many seconds ago."""
        rows = self.read("SELECT data, time FROM state WHERE name = ?", name)
        return (rows[0]["data"], time.time() - rows[0]["time"]) if rows else None

    def prune(self, before: float, max_bytes: float) -> None:
        """Forgets what is too old, and the oldest of what is too much. Open alerts stay."""
        rows = int(max_bytes / _ROW_BYTES / 4)
        for table, which in (
            ("entries", "kind = 'alert' AND ended IS NOT NULL"),
            ("entries", "kind = 'event'"),
            ("diary", "1"),
            ("clips", "1"),
        ):
            newest_too_many = f"SELECT time FROM {table} WHERE {which} ORDER BY time DESC LIMIT 1 OFFSET ?"
            sql = f"DELETE FROM {table} WHERE {which} AND (time < ? OR time <= ({newest_too_many}))"
            self.write(sql, before, rows, key=("prune", table, which))

    def _recover(self, error: sqlite3.Error) -> None:
        self._note(error)
        self._database.close()
        self._set_aside_if_damaged(error)
        self._open()

    def _open(self) -> None:
        excess = len(self._waiting) - _MOST_WAITING
        for key in sorted(self._waiting, key=lambda key: self._waiting[key][2])[: max(excess, 0)]:
            del self._waiting[key]
        for _ in ("as it is", "anew"):
            try:
                return self._connect(str(self._path))
            except sqlite3.Error as error:
                self._note(error)
                if not self._set_aside_if_damaged(error):
                    break
        self._connect(":memory:")

    def _connect(self, location: str) -> None:
        database = sqlite3.connect(location, timeout=1, check_same_thread=False)
        try:
            database.row_factory = sqlite3.Row
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -512;"
                f"PRAGMA wal_autocheckpoint = 32; PRAGMA temp_store = MEMORY; BEGIN; {_SCHEMA} COMMIT;"
            )
            for sql, values, _ in self._waiting.values():
                database.execute(sql, values)
        except sqlite3.Error:
            database.close()
            raise
        self._database, self._in_memory = database, location == ":memory:"

    def _note(self, error: sqlite3.Error) -> None:
        if not self.failing:
            self.failing = True
            _log.warning("cannot store history in %s: %s; alerts go on", self._path, error)

    def _set_aside_if_damaged(self, error: sqlite3.Error) -> bool:
        if getattr(error, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            return False
        _log.warning(
            "%s is damaged: keeping it as %s.damaged, and starting anew", self._path, self._path.name
        )
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").replace(f"{self._path}.damaged{suffix}")
        return True
