"""Results in words, for the terminal and the head of the report."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from harec_edge.results import UNKNOWN, Event
from harec_export.data.dataset import Clip, name_some
from harec_export.data.splits import CLIP
from harec_export.evaluation.scorecard import Scorecard

if TYPE_CHECKING:  # evaluation does without skops, which takes a second to import
    from harec_export.training.trainer import Training

NO_ACTION = "(no action)"
_MOST_KINDS = 8  # of mistake


def protocol_line(card: Scorecard) -> str:
    """What was scored, and how."""
    protocol = card.protocol
    if "model" in protocol:
        line = f"Model {protocol['model']}"
    else:
        held_out = " and ".join(protocol.get("by", ["clips"]))
        line = f"Method {protocol['method']}, {protocol['folds']} folds, each with unseen {held_out}"
    return line + "".join(f", --{option}" for option in ("masks", "cropped") if protocol[option])


def figures(card: Scorecard) -> Iterator[tuple[str, str]]:
    """Each figure that the data allows, with its name."""
    yield "Accuracy", str(card.correct)
    if card.fuse:
        yield f"Fused by {card.fuse}", str(card.fused)
    if card.correct_with_unknown.total:
        yield "Right when unknown votes too", str(card.correct_with_unknown)
        yield "Raised their own event", str(card.detected)
    if card.rejected.total:
        yield "Untaught clips rejected", str(card.rejected)
    count, an_hour = card.false_events()
    if an_hour is not None:
        yield "False events", f"{count} ({an_hour:.1f} an hour)"
    if card.calibration_error is not None:
        yield "Calibration error", f"{card.calibration_error:.3f}"


def evaluation_lines(card: Scorecard) -> Iterator[str]:
    """What `harec eval` prints."""
    yield protocol_line(card)
    yield from (f"{name}: {value}" for name, value in figures(card))
    yield from (f"  {label}: {right}" for label, right in card.by("label").items())
    if card.untaught:
        yield f"Not taught to the model, so counted as wrong: {name_some(card.untaught, 10)}"
    yield from _confusions(card)
    yield from _false_events(card)


def training_lines(training: "Training") -> Iterator[str]:
    """What `harec train` says of the clips."""
    clips, extracted = len(training.corpus.clips), training.corpus.extracted
    actions = [label for label in training.checkpoint.info.labels if label != UNKNOWN]
    sources = f"{extracted} extracted, {clips - extracted} cached"
    yield f"Trained on {clips} clips ({sources}): {', '.join(actions)}"
    if thresholds := training.checkpoint.info.thresholds:
        listed = (f"{label}={value:.3g}" for label, value in sorted(thresholds.items()))
        yield f"Thresholds: {', '.join(listed)}"
    if empty := training.nobody_seen:
        yield f"Nobody was seen in: {name_some((clip.name for clip in empty), 50)}"


def estimate_lines(card: Scorecard, clips: int) -> Iterator[str]:
    """What `harec train` says of the model."""
    by_clip = card.protocol["by"] == [CLIP]
    held_out = f"Estimate from held-out {'clips' if by_clip else 'people'} ({card.protocol['folds']} folds)"
    count, an_hour = card.false_events()
    if an_hour is None:  # with nothing to mistake it for, accuracy would flatter
        yield f"{held_out}: the event was raised in {card.detected}"
        yield f"False events were not measured: add clips of other movement, labelled {UNKNOWN}"
    else:
        yield f"{held_out}: {card.correct} right"
        own = f"Their own event was raised in {card.detected}; false" if card.detected.total else "False"
        yield f"{own} events: {count} ({an_hour:.1f} an hour)"
    if untested := clips - len(card.results):
        yield f"Clips left untested, as their action was missing from the other folds: {untested}"
    if by_clip:
        yield "Expect less for new people or rooms. A CSV file with a subject column holds out people."
    yield from _confusions(card)
    yield from _false_events(card)


def _confusions(card: Scorecard) -> Iterator[str]:
    mistakes = [
        f"{truth} as {answer or NO_ACTION} ({count})"
        for (truth, answer), count in card.confusion.most_common()
        if truth != answer
    ]
    if mistakes:
        yield f"Confused: {name_some(mistakes, _MOST_KINDS)}"


def _false_events(card: Scorecard) -> Iterator[str]:
    """A line for each action and each label in whose clips it was raised, the commonest and surest first."""
    kinds: defaultdict[tuple[str, str], list[tuple[Event, Clip]]] = defaultdict(list)
    found = [(event, result.clip) for result in card.results for event in result.false_events]
    for event, clip in sorted(found, key=lambda pair: -pair[0].confidence):
        kinds[event.label, clip.label].append((event, clip))
    ranked = sorted(kinds.items(), key=lambda kind: -len(kind[1]))
    for (action, truth), own in ranked[:_MOST_KINDS]:
        places = (
            f"{clip.name} at {event.start:.1f} s, confidence {event.confidence:.2f}" for event, clip in own
        )
        yield f"False {action} in clips of {truth} ({len(own)}): {name_some(places, 3)}"
    if others := [f"{action} in {truth} ({len(own)})" for (action, truth), own in ranked[_MOST_KINDS:]]:
        yield f"Other false events: {name_some(others, _MOST_KINDS)}"
