"""Keeping a camera's credentials out of messages."""

import os
import re

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+]+://)(\S*)")
_HOST_AND_PORT = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:[0-9]{1,5})?(?=$|[/?#])")
# What is left of a URL whose scheme was mistyped or left out.
_CREDENTIALS = re.compile(r":\S*@")
_HOST_OR_SCHEME = re.compile(r"(?i)\w\.\w|^\W*(rtsp|http|rtmp)s?\W*$")
_SECRET_FIELD = re.compile(r"(?i)(pass(?:word|wd)?|pwd|token|key)=\S+")


def redact_url(url: str) -> str:
    """Keeps only the scheme, host and port: cameras also take passwords in the path and the query."""
    scheme, _, rest = url.partition("://")
    credentials, _, location = rest.rpartition("@")
    host = _HOST_AND_PORT.match(location)
    # The "@" may be inside a password in the query, and then what follows it is no safer.
    if host is None or re.search(r"[/?#]", credentials):
        return f"{scheme}://***"
    # With its host left out, a URL's user and password look like a host and a port.
    sure = credentials or re.search(r"[.\[]|^localhost$", host[1])
    return f"{scheme}://{host[0] if sure or not host[2] else host[1] + ':***'}"


def looks_like_url(text: str) -> bool:
    """Whether this names no file, nor a missing one in a folder that exists, and may be a mistyped URL."""
    first, slash, _ = text.partition("/")
    top_folder = re.match("/?[^/]+/", text)
    if os.path.lexists(text) or (top_folder and os.path.lexists(top_folder[0])):
        return False
    return bool(re.search("[@?=]", text) or ":" in first or (slash and _HOST_OR_SCHEME.search(first)))


def redact_source(text: str) -> str:
    """What may be shown of something that looks like a URL: its first word, unless that is a credential."""
    if _URL.match(text.strip(" \"'")):
        return redact_url(text.strip(" \"'"))
    match = re.match(r"""[\s"']*([\w.-]*[:/?=])""", text)
    return f"{match[1] if match else ''}***"


def redact(text: str) -> str:
    """Redacts whatever in a message is a URL, or was meant to be one."""

    def redact_match(match: re.Match[str]) -> str:
        url = match[0].rstrip(":;,)'\"")
        return redact_url(url) + match[0][len(url) :]

    return _SECRET_FIELD.sub(r"\1=***", _CREDENTIALS.sub(":***@", _URL.sub(redact_match, text)))
