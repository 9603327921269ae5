"""What the page shows of a camera at this moment."""

import base64
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from PIL import Image

from harec_edge.results import Event, Person
from harec_edge.sources.picture import Pixels

_LARGEST_SIZE = (1280, 960)


class View(NamedTuple):
    frame: Pixels | None  # BGR
    status: str
    people: Sequence[Person]
    events: Sequence[Event]

    def to_json(self) -> dict[str, Any]:
        image = None if self.frame is None else base64.b64encode(jpeg(self.frame)).decode()
        return {
            "image": image and f"data:image/jpeg;base64,{image}",
            "status": self.status,
            "people": [person._asdict() for person in self.people],
            "events": [event._asdict() for event in self.events],
        }


def jpeg(frame: Pixels) -> bytes:
    image = Image.frombytes("RGB", (frame.shape[1], frame.shape[0]), frame.tobytes(), "raw", "BGR")
    image.thumbnail(_LARGEST_SIZE)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()
