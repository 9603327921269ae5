"""A stream's state as bytes: compressed JSON, so that loading runs no code and damage shows."""

import base64
import json
import zlib
from typing import Any, NamedTuple

from harec_edge.features.bodies import Recollection

_VERSION = 1
_MAX_BYTES = 8 << 20  # unpacked; the largest real state is under a third of this


class State(NamedTuple):
    scene: tuple[Any, ...]  # the fields of `harec::Memory`
    network: str | None  # the digest of the body network that `bodies` come from
    bodies: dict[int, Recollection]


def packed(state: State) -> bytes:
    width, height, background, foreground, *rest = state.scene
    pictures = (base64.b64encode(cells).decode() for cells in (background, foreground))
    values = {
        "harec-state": _VERSION,
        "scene": [width, height, *pictures, *rest],
        "network": state.network,
        "bodies": state.bodies,
    }
    return zlib.compress(json.dumps(values).encode())


def unpacked(data: bytes) -> State:
    """Raises ValueError, which says why, for anything that `packed` has not made."""
    try:
        inflater = zlib.decompressobj()
        values = json.loads(inflater.decompress(data, _MAX_BYTES))
        if not inflater.eof:
            raise EOFError
        if values["harec-state"] == _VERSION:
            width, height, background, foreground, *rest = values["scene"]
            return State(
                (width, height, base64.b64decode(background), base64.b64decode(foreground), *rest),
                values["network"],
                {int(person): Recollection.checked(*each) for person, each in values["bodies"].items()},
            )
    except (
        zlib.error,
        EOFError,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        RecursionError,
        OverflowError,
    ):
        raise ValueError("it is damaged, or is not from save_state") from None
    raise ValueError("it is from another version of harec-edge")
