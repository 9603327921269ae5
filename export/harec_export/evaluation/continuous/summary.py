"""A continuous evaluation in words and tables, for the terminal and the report."""

from collections.abc import Iterator
from typing import NamedTuple

from harec_export.data.dataset import name_some
from harec_export.evaluation.continuous.matching import EventResult
from harec_export.evaluation.continuous.scorecard import PROMPT_S, EventScorecard, Figures, VideoResult

_HEADINGS = ("Found", "False", "An hour", "Repeats", "Median delay", "90% delay", f"Within {PROMPT_S:g} s")
_NO_FIGURE = "-"


class Table(NamedTuple):
    """The first `keys` cells of a row name it, and the rest are its figures."""

    column: str
    keys: int
    headings: list[str]
    rows: list[list[str]]


def protocol_line(card: EventScorecard) -> str:
    """What was scored, and how."""
    videos = f"{len(card.results)} whole video{'s' * (len(card.results) > 1)}"
    frames = "BGR frames" if card.colour else "luma plane"
    thresholds = ", ".join(f"{label} {card.thresholds[label]:g}" for label in card.labels)
    minutes = card.figures().hours * 60
    return f"Model {card.model} on {videos}, {minutes:.1f} min, {frames}; thresholds {thresholds}"


def tables(card: EventScorecard) -> Iterator[Table]:
    """The figures by label, and then by each column."""
    rows = [[label, *_cells(card.figures(label))] for label in card.labels]
    yield Table("label", 1, ["label", *_HEADINGS], rows)
    for column in card.columns:
        groups = card.by(column)
        rows = [
            [label, value or "(empty)", *_cells(figures[label])]
            for label in card.labels
            for value, figures in groups.items()
        ]
        yield Table(column, 2, ["label", column, *_HEADINGS], rows)


def unscored_lines(card: EventScorecard) -> Iterator[str]:
    """The marked labels that no figure covers, by cause."""
    causes: dict[str, list[str]] = {}
    for label, rows in card.unscored.items():
        if label not in card.info.labels:
            cause = "the model lacks them"
        elif label not in card.thresholds:
            cause = "resting states raise no event without --threshold"
        else:
            cause = "--labels leaves them out"
        causes.setdefault(cause, []).append(f"{label} ({rows})")
    for cause, labels in causes.items():
        yield f"Rows not scored, as {cause}: {name_some(labels, 10)}"


def event_name(video: VideoResult, event: EventResult) -> str:
    """Enough to find it by."""
    return f"{video.name} at {event.alarm.started.start:.1f} s"


def evaluation_lines(card: EventScorecard, names: int = 5) -> Iterator[str]:
    """What `harec eval --continuous` prints. It names so many misses and false events of each label."""
    yield protocol_line(card)
    for table in tables(card):
        yield ""
        yield from _aligned(table)
    notes = []
    for label in card.labels:
        if missed := [row.clip.name for _, row in card.misses() if row.clip.label == label]:
            notes.append(f"Missed {label}: {name_some(missed, names)}")
        if false := [event_name(*each) for each in card.false_events() if each[1].label == label]:
            notes.append(f"False {label}: {name_some(false, names)}")
    notes += unscored_lines(card)
    if notes:
        yield from ("", *notes)


def _cells(figures: Figures) -> list[str]:
    delays = (figures.delay_s(50), figures.delay_s(90))
    return [
        str(figures.found) if figures.found.total else _NO_FIGURE,
        str(figures.false_events),
        f"{figures.false_per_hour:.1f}",
        str(figures.repeats),
        *(_NO_FIGURE if delay is None else f"{delay:z.2f} s" for delay in delays),
        str(figures.prompt) if figures.delays else _NO_FIGURE,
    ]


def _aligned(table: Table) -> Iterator[str]:
    rows = [table.headings, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            cell.ljust(width) if index < table.keys else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
