"""Who may use the page: checks of the host's name, of the origin, and of the password."""

import hmac
import ipaddress
import socket
import threading
import time
from collections import deque
from collections.abc import Collection
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, Response, abort, jsonify, request, session

_TRIES_A_MINUTE = 5  # from one address
_ALL_TRIES_A_MINUTE = 60


class Access:
    """`names` are further names of this machine. A `private` server is reached only from this machine."""

    def __init__(
        self, password: str | None = None, key: bytes = b"", names: Collection[str] = (), private: bool = True
    ) -> None:
        self._password = password
        self._key = key
        self._private = private
        self._proxied = {name.lower() for name in names}
        own = socket.gethostname().lower()
        self._names = {"localhost", *self._proxied, *(() if private else (own, f"{own}.local"))}
        self._failures: deque[tuple[float, str | None]] = deque(maxlen=_ALL_TRIES_A_MINUTE)
        self._trying = threading.Lock()

    def guard(self, app: Flask) -> None:
        app.before_request(self._check)
        if self._password:
            # A new password ends every login.
            app.secret_key = hmac.digest(self._key, self._password.encode(), "sha256")
            app.config.update(SESSION_COOKIE_NAME="harec", SESSION_COOKIE_SAMESITE="Lax")
            app.permanent_session_lifetime = timedelta(days=90)
            app.post("/login", endpoint="login")(self._log_in)

    def _check(self) -> None:
        # Otherwise a web page could point its own host name at this address and watch the camera.
        if not self._is_ours(_host_name(f"//{request.host}")):
            abort(400, "this is not a name of this machine: use its address, or list the name in web.names")
        origin = request.headers.get("Origin")
        if origin is not None or request.method not in ("GET", "HEAD"):
            same = (origin or "").partition("://")[2] == request.host
            if not (same or _host_name(origin or "") in self._proxied):
                abort(403, "expected a request from this page")
        if self._password and request.endpoint not in ("page", "static", "login") and not session.get("in"):
            abort(401, "log in first")

    def _is_ours(self, name: str) -> bool:
        try:
            return ipaddress.ip_address(name).is_loopback or not self._private
        except ValueError:
            return name in self._names

    def _log_in(self) -> Response:
        given = request.json.get("password") if isinstance(request.json, dict) else None
        with self._trying:
            recent = [address for moment, address in self._failures if moment > time.monotonic() - 60]
            if recent.count(request.remote_addr) >= _TRIES_A_MINUTE or len(recent) == _ALL_TRIES_A_MINUTE:
                abort(429, "too many wrong passwords: wait a minute")
            if not hmac.compare_digest(str(given).encode(errors="replace"), str(self._password).encode()):
                self._failures.append((time.monotonic(), request.remote_addr))
                abort(403, "wrong password")
        session["in"], session.permanent = True, True
        return jsonify()


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
