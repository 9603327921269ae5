"""Writing a file so that a kill or a full disk leaves the previous one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harec_edge.errors import HarecValueError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yields a sibling path, with the same suffix, that replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.urandom(16).hex()}{path.suffix}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    """Raises if writing `output` would destroy one of the command's inputs."""
    if output.exists() and any(source.exists() and output.samefile(source) for source in inputs):
        raise HarecValueError(f"{output} is also an input of this command: choose another output name")
