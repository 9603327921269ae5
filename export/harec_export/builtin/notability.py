"""How far a window is from ordinary life, going by what the built-in model makes of the body network's state.

Walking about and staying put are what people do between the actions that are worth teaching.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from harec_export.builtin import EXAMPLES_PATH
from harec_export.builtin.targets import HEAD_HEIGHT, HIGHER_WRIST, LABELS

Values = NDArray[np.float64]

# Every other label counts 1.
_ORDINARY = {"still": 0.0, "walk": 0.0, "lying": 0.3, "bend": 0.5, "sit-down": 0.5, "stand-up": 0.5}
_AT_REST = 0.6
_A_SECOND = 5  # windows
# In metres: a head that has sunk, and a wrist above the pelvis. Hands rest higher the lower the head is.
_SUNK, _RAISED, _STANDING_HEAD, _RISE_FOR_EACH_DROP = 0.3, 0.1, 1.5, 0.3


def notability(rows: NDArray[np.float32], bags: NDArray[np.int64]) -> Values:
    """From 0 to 1, for rows that end with the built-in body network's state. `bags` is each row's clip.

    A pose in which a clip ends may be the very thing that it teaches, so it counts as much as getting there.
    """
    with np.load(EXAMPLES_PATH) as examples:
        weight, bias = examples["state_weight"], examples["state_bias"]
    logits, poses = np.split(rows[:, -weight.shape[1] :] @ weight.T + bias, [len(LABELS)], axis=1)
    chances = softmax(logits, axis=1)
    scores: Values = chances @ [_ORDINARY.get(label, 1.0) for label in LABELS]
    for clip in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(bags)) + 1):
        posed = _posed(poses[clip, HEAD_HEIGHT], poses[clip, HIGHER_WRIST])
        held = np.mean((posed & (scores[clip] < _AT_REST))[-_A_SECOND:]) > 0.5
        if held and chances[clip, LABELS.index("fall")].max() < 0.5:  # lying after a fall is no pose
            scores[clip[posed]] = scores[clip].max()
    return scores


def _posed(head: Values, wrist: Values) -> NDArray[np.bool_]:
    """For one clip: the windows in which someone is lower than at first, or has an arm up."""
    sunk = head < head[:_A_SECOND].max() - _SUNK
    return np.asarray(sunk | (wrist > _RAISED + _RISE_FOR_EACH_DROP * (_STANDING_HEAD - head)))
