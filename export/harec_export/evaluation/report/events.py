"""A continuous evaluation as a page."""

import os

from harec_export.evaluation.continuous import summary
from harec_export.evaluation.continuous.judging import threshold_curves
from harec_export.evaluation.continuous.matching import EARLY_S, LATE_S
from harec_export.evaluation.continuous.scorecard import EventScorecard
from harec_export.evaluation.continuous.selection import thresholds_in_force
from harec_export.evaluation.report import strips
from harec_export.evaluation.report.charts import chart
from harec_export.evaluation.report.page import write_page
from harec_export.workers import Workers


def write_event_report(
    card: EventScorecard, path: str | os.PathLike[str], workers: Workers | None = None
) -> None:
    """The page holds pictures of the misses and the false events."""
    workers = workers or Workers()
    own = thresholds_in_force(card.info)
    charts = {
        label: chart(curve, own.get(label), card.thresholds[label])
        for label, curve in threshold_curves(card, workers).items()
    }
    misses, false_events = strips.make_strips(card, workers)
    write_page(
        "events.html",
        path,
        overall=card.figures(),
        protocol=summary.protocol_line(card),
        notes=[*summary.unscored_lines(card), *card.warnings],
        early_s=EARLY_S,
        late_s=LATE_S,
        tables=list(summary.tables(card)),
        charts=charts,
        misses=misses,
        false_events=false_events,
        cap=strips.MAX_STRIPS,
    )
