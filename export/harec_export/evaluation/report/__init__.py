"""An evaluation as one HTML page that loads nothing and runs no script."""

import os
from pathlib import Path

import jinja2

from harec_edge.files import atomic_path
from harec_edge.results import UNKNOWN
from harec_export.evaluation import summary
from harec_export.evaluation.report.mistakes import worst_mistakes
from harec_export.evaluation.scorecard import Scorecard

_BREAKDOWNS = {"label": "class", "subject": "person", "camera": "camera"}
_GOLDEN_ANGLE = 137.5  # keeps any number of hues apart


def write_report(card: Scorecard, path: str | os.PathLike[str]) -> None:
    """The page holds pictures of the clips that the model got wrong."""
    truths = list(card.by("label"))
    confusion = card.confusion
    others = {answer for _, answer in confusion} - set(truths)
    answers = [*truths, *sorted(others, key=lambda answer: (answer is None, answer))]
    labels = sorted({label for result in card.results for label in result.info.labels})
    colours = {label: f"hsl({index * _GOLDEN_ANGLE % 360:.0f} 60% 72%)" for index, label in enumerate(labels)}

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html").render(
        card=card,
        protocol=summary.protocol_line(card),
        figures=list(summary.figures(card)),
        no_action=summary.NO_ACTION,
        confusion=confusion,
        answers=answers,
        breakdowns={title: card.by(column) for column, title in _BREAKDOWNS.items()},
        mistakes=worst_mistakes(card.results),
        colours=colours | {UNKNOWN: "#c4c8cc"},
    )
    with atomic_path(Path(path)) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")  # a file's name need not be Unicode
