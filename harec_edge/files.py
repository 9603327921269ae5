"""Writing a file so that a kill or a full disk leaves the previous one whole."""

import fcntl
import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from harec_edge.errors import HarecValueError

_NAME_BYTES = 16


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields an empty sibling, with the same suffix, that replaces `path` if the block succeeds.

    The sibling is locked meanwhile, which tells it from those that killed runs have left.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent.absolute())
    partial, held = _create_locked(path)
    try:
        yield partial
        os.fsync(held.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
        held.close()


def _create_locked(path: Path) -> tuple[Path, IO[bytes]]:
    while True:
        partial = path.with_name(f".partial-{os.urandom(_NAME_BYTES).hex()}{path.suffix}")
        held = partial.open("xb")
        with suppress(OSError):  # On a file system without locks, nobody can take it for abandoned either.
            fcntl.flock(held, fcntl.LOCK_EX)
        if partial.exists():  # Another run may have removed it before it was locked.
            return partial, held
        held.close()


@functools.cache  # Once a run, or filling a large folder would take quadratic time.
def _remove_abandoned(folder: Path) -> None:
    for partial in folder.glob(f".partial-{'[0-9a-f]' * 2 * _NAME_BYTES}*"):
        with suppress(OSError), partial.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial.unlink()


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    """Raises if writing `output` would destroy one of the command's inputs."""
    if output.exists() and any(_same_file(output, source) for source in inputs):
        raise HarecValueError(f"{output} is also an input of this command: choose another output name")


def _same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:  # It may be a URL, whose password the error would hold.
        return False
