"""The one web server, behind both `harec run --preview` and `harec serve`."""

import logging
import socket
import threading
from collections.abc import Callable, Mapping

from flask import Blueprint, Flask, Response, abort, jsonify, request
from waitress import create_server
from werkzeug.exceptions import HTTPException

from harec_edge.errors import HarecError
from harec_edge.view.access import Access
from harec_edge.view.live import View

_LARGEST_REQUEST = 500_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def make_app(
    views: Mapping[str, Callable[[], View]], access: Access, service: Blueprint | None = None
) -> Flask:
    """`views` has a function for each camera. Without a `service`, the page has only its live view."""
    app = Flask(__name__)
    access.guard(app)
    if service:
        app.register_blueprint(service)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("page.html")

    @app.get("/api/site")
    def site() -> Response:
        return jsonify(cameras=list(views), service=service is not None)

    @app.get("/view")
    def view() -> Response:
        look = views.get(request.args.get("camera", next(iter(views)))) or abort(404, "no such camera")
        return jsonify(look().to_json())

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        return jsonify(error=error.description), error.code or 500

    @app.errorhandler(HarecError)
    @app.errorhandler(OSError)
    def explain(error: Exception) -> tuple[Response, int]:
        return jsonify(error=getattr(error, "strerror", None) or str(error)), 400

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    return app


def serve(app: Flask, host: str, port: int) -> str:
    """Serves until the process ends, and returns the URL. It raises `OSError` if it cannot listen."""
    # It warns whenever requests queue, as they do with several tabs open.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    version_6 = ":" in host
    listener = socket.create_server((host, port), family=socket.AF_INET6 if version_6 else socket.AF_INET)
    server = create_server(
        app, sockets=[listener], asyncore_loop_timeout=30, max_request_body_size=_LARGEST_REQUEST
    )
    threading.Thread(target=server.run, name="harec-web", daemon=True).start()
    return f"http://{f'[{host}]' if version_6 else host}:{listener.getsockname()[1]}/"
