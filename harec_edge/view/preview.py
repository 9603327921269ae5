"""The live view of `harec run --preview`, served on loopback.

The page asks for one frame at a time, and a frame is drawn only while such a request is waiting.
"""

import os
import threading
from collections import deque

from harec_edge.errors import HarecError
from harec_edge.results import Event, Prediction
from harec_edge.sources.picture import Pixels
from harec_edge.view.access import Access
from harec_edge.view.live import View
from harec_edge.view.server import make_app, serve

_FRAME_WAIT_S = 2.0


class Preview:
    """Serves until the process ends. While `wanted` is true, hand the next frame to `show`."""

    def __init__(self, port: int) -> None:
        self.wanted = False
        self.events: deque[Event] = deque(maxlen=20)
        self._shown: tuple[Pixels, Prediction] | None = None
        self._arrival = threading.Condition()
        try:
            self.url = serve(make_app({"preview": self._view}, Access()), "127.0.0.1", port)
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise HarecError(f"cannot serve the preview on port {port}: {reason}; try --port") from error

    def show(self, frame: Pixels, prediction: Prediction) -> None:
        """Answers the waiting requests with a BGR frame."""
        with self._arrival:
            self._shown = frame, prediction
            self.wanted = False
            self._arrival.notify_all()

    def _view(self) -> View:
        with self._arrival:
            self.wanted = True
            shown = self._shown if self._arrival.wait(_FRAME_WAIT_S) else None
        if shown is None:
            return View(None, "no frames from the source", (), self.events.copy())
        frame, prediction = shown
        return View(frame, prediction.status, prediction.people, self.events.copy())
