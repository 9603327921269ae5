"""An evaluation as one HTML page that loads nothing and runs no script."""

import os

from harec_edge.results import UNKNOWN
from harec_export.evaluation import summary
from harec_export.evaluation.report.mistakes import worst_mistakes
from harec_export.evaluation.report.page import write_page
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

    write_page(
        "report.html",
        path,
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
