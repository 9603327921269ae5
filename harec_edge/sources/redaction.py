"""Keeping a camera's credentials out of messages."""

import re

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+]+://)(\S*)")
_MISTYPED_URL = re.compile(r":\S*@")


def redact_url(url: str) -> str:
    """Keeps only the scheme, host and port: cameras also take passwords in the path and the query."""
    scheme, _, rest = url.partition("://")
    credentials, _, location = rest.rpartition("@")
    if re.search(r"[/?#]", credentials):
        # The "@" may be inside a password in the query, so what follows it is no safer.
        return f"{scheme}://***"
    return f"{scheme}://{re.split(r'[/?#]', location)[0]}"


def redact(text: str) -> str:
    """Redacts whatever in a message is a URL, or was meant to be one."""
    return _MISTYPED_URL.sub(":***@", _URL.sub(lambda match: redact_url(match[0]), text))
