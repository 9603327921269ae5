"""Failures in one line."""

import sys

import click

from harec_edge.errors import HarecError
from harec_edge.sources.redaction import looks_like_url, redact, redact_source

_EXTRA_MODULES = {
    "view": ("PIL", "noto_cjk_sans_jp_regular", "flask", "waitress"),
    "serve": ("pydantic", "pydantic_core", "tomlkit", "paho", "apprise"),
    "train": (
        "sklearn",
        "scipy",
        "onnx",
        "skl2onnx",
        "skops",
        "cv2",
        "joblib",
        "jinja2",
        "tqdm",
        "threadpoolctl",
    ),
    "dask": ("dask", "distributed"),
}


def missing_extra(error: ModuleNotFoundError) -> str | None:
    """The extra that would bring the module, if any."""
    package = (error.name or "").partition(".")[0]
    return next((extra for extra, modules in _EXTRA_MODULES.items() if package in modules), None)


def explain_failure(error: Exception) -> str | None:
    """One line for the user, with no password in it; None for a bug, which deserves its traceback."""
    if isinstance(error, click.ClickException):
        message = error.format_message()
    elif isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    elif isinstance(error, HarecError | OSError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "out of memory"
    elif isinstance(error, ModuleNotFoundError) and (extra := missing_extra(error)):
        message = f'this needs the [{extra}] extra: in the harec-edge checkout, run pip install ".[{extra}]"'
    else:
        return None
    return redact(" ".join(_without_passwords(message).splitlines()))


def _without_passwords(message: str) -> str:
    """Errors quote the arguments that they refuse, and a slip can make one of a URL or a part of it."""
    if message.startswith("Got unexpected extra argument"):
        return "Got an unexpected extra argument: put a source that has spaces in quotes"
    for argument in sys.argv[1:]:
        if ("/" in argument or "@" in argument) and looks_like_url(argument):
            message = message.replace(argument, redact_source(argument))
    return message
