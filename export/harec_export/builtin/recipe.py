"""The built-in model's features, and how much it is trained."""

from dataclasses import replace

from harec_edge.features.settings import Block, FeatureSettings, Statistic


def _stretches(
    descriptor: str, window_s: float, parts: int, *, normalise: bool = False, statistic: Statistic = "mean"
) -> list[Block]:
    return [Block(descriptor, statistic, window_s, part, parts, normalise) for part in range(parts)]


# The short windows tell a gait or a fall; the long ones tell rising from a stoop from getting up.
FLOW_SETTINGS = FeatureSettings(
    (
        *_stretches("coarse-flow", 1.2, 3, normalise=True),
        *_stretches("coarse-flow", 4, 4, normalise=True),
        *_stretches("coarse-flow", 1.2, 1, normalise=True, statistic="deviation"),
        *_stretches("coarse-change", 1.2, 3, normalise=True),
        *_stretches("coarse-change", 4, 3, normalise=True),
        *_stretches("coarse-edges", 0.4, 1, normalise=True),
        *_stretches("coarse-edges", 4, 1, normalise=True),
        *_stretches("occupancy", 1.2, 3),
        *_stretches("occupancy", 4, 3),
        *_stretches("activity", 1.6, 8),
        *_stretches("activity", 4, 4),
        *_stretches("activity", 1.2, 1, statistic="deviation"),
        *_stretches("trajectory", 1.6, 8),
        *_stretches("trajectory", 4, 4),
        *_stretches("trajectory", 1.2, 1, statistic="deviation"),
        *_stretches("posture", 1.6, 8),
        *_stretches("posture", 4, 4),
    )
)
STATE_SIZE = 192
SETTINGS = replace(FLOW_SETTINGS, embedding=STATE_SIZE)
CLIPS = 33_000
EPOCHS = 16
