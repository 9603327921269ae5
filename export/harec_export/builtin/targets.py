"""The label that a window should get, given that it sees only the past."""

from collections.abc import Sequence

from harec_export.render import Span

RESTING = ("still", "lying")
# How long an action must have lasted before it can be told from what came before.
_ONSET_S = 0.3
# A change of posture is clearest just after it, so its label outlasts it.
_LINGER_S = {"fall": 1.3, "sit-down": 0.6, "stand-up": 0.5, "bend": 0.4, "wave": 0.2}
# Every fall starts like a stoop or a step, so the first part teaches nothing.
_FALL_ONSET_SHARE = 0.65


def target(spans: Sequence[Span], time: float, first_seen: float) -> str | None:
    """The label at `time` of someone tracked since `first_seen`, or None if no answer would be wrong."""
    begun = [span for span in spans if span.start <= time]
    if not begun:
        return None
    current = begun[-1]
    elapsed = time - current.start
    if current.label == "fall":
        return "fall" if elapsed >= _FALL_ONSET_SHARE * (current.end - current.start) else None
    if len(begun) > 1:
        previous = begun[-2]
        linger = _LINGER_S.get(previous.label or "", 0.0) if current.label in RESTING else 0.0
        if elapsed < linger and first_seen < previous.end - _ONSET_S:
            return previous.label
        if elapsed < linger + _ONSET_S:
            return None
    return current.label
