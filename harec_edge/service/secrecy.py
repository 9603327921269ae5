"""Secrets: taking them from the environment, and keeping them out of every message."""

import logging
import os
import re
from urllib.parse import quote

from harec_edge.errors import HarecValueError
from harec_edge.sources.redaction import redact

_VARIABLE = re.compile(r"\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
_SCHEME_AND_LOGIN = re.compile(r"[A-Za-z][A-Za-z0-9+]+://[^/]*@")
_SHORTEST = 4  # hiding a camera's number would hide every digit like it


class Secrets:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def add(self, value: str) -> None:
        if len(value) >= _SHORTEST:
            self._values |= {value, quote(value, safe="")}

    def expand(self, text: str, key: str) -> str:
        """Fills in `${NAME}` and `${NAME:-default}`. A value within a URL's login is escaped for it."""
        login = _SCHEME_AND_LOGIN.match(text)

        def fill(match: re.Match[str]) -> str:
            name, default = match.groups()
            if name is None:
                return "${"
            if value := os.environ.get(name):
                self.add(value)
                return quote(value, safe="") if login and match.end() <= login.end() else value
            if default is None:
                raise HarecValueError(f"{key}: expected the environment variable {name} to be set")
            return default

        return _VARIABLE.sub(fill, text)

    def hide(self, text: str) -> str:
        for value in sorted(self._values, key=len, reverse=True):
            text = text.replace(value, "***")
        return redact(text)


class SecretiveFormatter(logging.Formatter):
    """Covers tracebacks and other libraries' messages too."""

    def __init__(self, secrets: Secrets) -> None:
        super().__init__("harec: %(message)s")
        self._secrets = secrets

    def format(self, record: logging.LogRecord) -> str:
        return self._secrets.hide(super().format(record))
