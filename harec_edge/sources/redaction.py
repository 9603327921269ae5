"""Keeping a camera's credentials out of messages."""

import re

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+]+://)(\S*)")
_HOST_AND_PORT = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?(?=$|[/?#])")
# What is left of a URL whose scheme was mistyped or left out.
_CREDENTIALS = re.compile(r":\S*@")
_SECRET_FIELD = re.compile(r"(?i)(pass(?:word|wd)?|pwd|token|key)=\S+")


def redact_url(url: str) -> str:
    """Keeps only the scheme, host and port: cameras also take passwords in the path and the query."""
    scheme, _, rest = url.partition("://")
    credentials, _, location = rest.rpartition("@")
    host = _HOST_AND_PORT.match(location)
    # The "@" may be inside a password in the query, and then what follows it is no safer.
    if host is None or re.search(r"[/?#]", credentials):
        return f"{scheme}://***"
    return f"{scheme}://{host[0]}"


def redact(text: str) -> str:
    """Redacts whatever in a message is a URL, or was meant to be one."""

    def redact_match(match: re.Match[str]) -> str:
        url = match[0].rstrip(":;,)'\"")
        return redact_url(url) + match[0][len(url) :]

    return _SECRET_FIELD.sub(r"\1=***", _CREDENTIALS.sub(":***@", _URL.sub(redact_match, text)))
