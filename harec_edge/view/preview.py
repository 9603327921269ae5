"""A live view in a browser, served on loopback.

The page asks for one frame at a time, and a frame is drawn only while such a request is waiting.
"""

import base64
import io
import logging
import threading
from collections import deque

from flask import Flask, Response, jsonify
from PIL import Image
from waitress import create_server

from harec_edge.errors import HarecError
from harec_edge.results import Event, Prediction
from harec_edge.sources.picture import Pixels

_LARGEST_SIZE = (1280, 960)
_FRAME_WAIT_S = 2.0
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Preview:
    """Serves until the process ends. While `wanted` is true, hand the next frame to `show`."""

    def __init__(self, port: int) -> None:
        self.wanted = False
        self.events: deque[Event] = deque(maxlen=20)
        self._shown: tuple[Pixels, Prediction] | None = None
        self._arrival = threading.Condition()
        # It warns whenever requests queue, as they do with several tabs open.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        try:
            server = create_server(self._make_app(), host="127.0.0.1", port=port, asyncore_loop_timeout=30)
        except OSError as error:
            raise HarecError(
                f"cannot serve the preview on port {port}: {error.strerror}; try --port"
            ) from error
        self.url = f"http://127.0.0.1:{server.effective_port}/"
        threading.Thread(target=server.run, name="harec-preview", daemon=True).start()

    def show(self, frame: Pixels, prediction: Prediction) -> None:
        """Answers the waiting requests with a BGR frame."""
        with self._arrival:
            self._shown = frame, prediction
            self.wanted = False
            self._arrival.notify_all()

    def _make_app(self) -> Flask:
        app = Flask(__name__)
        # Otherwise a web page could point its own host name at 127.0.0.1 and watch the camera.
        app.config["TRUSTED_HOSTS"] = ["127.0.0.1", "localhost"]
        app.add_url_rule("/", "page", lambda: app.send_static_file("preview.html"))
        app.add_url_rule("/view", view_func=self._view)

        @app.after_request
        def protect(response: Response) -> Response:
            response.headers.update(_HEADERS)
            return response

        return app

    def _view(self) -> Response:
        with self._arrival:
            self.wanted = True
            shown = self._shown if self._arrival.wait(_FRAME_WAIT_S) else None
        events = [event._asdict() for event in self.events.copy()]
        if shown is None:
            return jsonify(image=None, status="no frames from the source", people=[], events=events)
        frame, prediction = shown
        people = [
            {"id": one.id, "label": one.label, "confidence": one.confidence} for one in prediction.people
        ]
        return jsonify(image=_data_url(frame), status=prediction.status, people=people, events=events)


def _data_url(frame: Pixels) -> str:
    image = Image.frombytes("RGB", (frame.shape[1], frame.shape[0]), frame.tobytes(), "raw", "BGR")
    image.thumbnail(_LARGEST_SIZE)
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=85)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
