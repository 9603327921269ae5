"""Fills a template and writes it."""

import os
from pathlib import Path

import jinja2

from harec_edge.files import atomic_path


def write_page(template: str, path: str | os.PathLike[str], **values: object) -> None:
    """Every value is escaped, so users' text stays text."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(values)
    with atomic_path(Path(path)) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be Unicode
