"""Other readings of the first paper, on IXMAS's silhouettes, for papers.py.

The paper says neither how frames make a clip's label nor what a "sequence" is. Each reading here starts from
the product's descriptor of every frame, and is classified by a plain RBF SVM, one against one.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from harec_edge.features.settings import Block, FeatureSettings
from harec_export import Clip, Workers
from harec_export.classifiers import TailScaler
from harec_export.extraction.corpus import load_corpus
from harec_export.extraction.variations import AS_FILMED

Rows = NDArray[np.float32]

FOLDS = 10
MOST_ROWS = 5000  # that one machine is trained on, where clips are scored
EVERY_FRAME = FeatureSettings((Block("radial", "latest"),), 0.03, 0.03, masks=True)


def _summary(frames: Rows) -> Rows:
    return np.concatenate([frames.mean(axis=0), frames.std(axis=0)])


# The rows that are classified, from a clip's frames.
READINGS: dict[str, Callable[[Rows], Rows]] = {
    "Single frames, which vote": lambda frames: frames[::4],
    "The clip's mean": lambda frames: frames.mean(axis=0)[None],
    "The clip's mean and deviation": lambda frames: _summary(frames)[None],
    "The mean and deviation of each third of the clip": lambda frames: np.concatenate(
        [_summary(third) for third in np.array_split(frames, 3)]
    )[None],
}

# What a "sequence" might be. IXMAS itself calls an actor's take of all the actions so.
SEQUENCES: dict[str, Callable[[Clip], str]] = {
    "An actor": lambda clip: clip.columns["subject"],
    "A take": lambda clip: clip.columns["event"].partition("_")[0],
    "An `event`": lambda clip: clip.columns["event"],
    "One camera's clip": lambda clip: clip.name,
}


class Votes(NamedTuple):
    """Each clip's score for each label, and its true label's column."""

    scores: NDArray[np.float64]
    truth: NDArray[np.intp]

    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.scores.argmax(axis=1) == self.truth)

    def fused(self, events: Sequence[str]) -> "Votes":
        _, first, numbers = np.unique(events, return_index=True, return_inverse=True)
        scores = np.zeros((len(first), self.scores.shape[1]))
        np.add.at(scores, numbers, self.scores)
        return Votes(scores, self.truth[first])


def frames_of(clips: Sequence[Clip], workers: Workers) -> list[Rows]:
    traces = load_corpus(clips, EVERY_FRAME, [AS_FILMED], workers).traces[AS_FILMED]
    return [trace.features[trace.prominent_windows()] for trace in traces]


def _scores(
    train: Rows, truth: NDArray[np.intp], test: Rows, scaler: Callable[[], Any]
) -> NDArray[np.float64]:
    """Each test row's score for each label, which grows with the duels that the label wins."""
    fitted = scaler().fit(train)
    train, test = fitted.transform(train), fitted.transform(test)
    gamma = 0.5 / train.var(axis=0).sum()
    machine = SVC(C=10, kernel="precomputed", class_weight="balanced").fit(
        rbf_kernel(train, gamma=gamma), truth
    )
    won = machine.decision_function(rbf_kernel(test, train, gamma=gamma))
    return np.asarray(softmax(won, axis=1))


def _stacked(
    rows_of_clips: Sequence[Rows], labels: Sequence[str]
) -> tuple[Rows, NDArray[np.intp], NDArray[np.intp]]:
    """All the rows, each one's clip, and each clip's label as a number."""
    clips = np.repeat(np.arange(len(labels)), [len(each) for each in rows_of_clips])
    return np.concatenate(rows_of_clips), clips, np.unique(labels, return_inverse=True)[1]


def held_out_votes(
    rows_of_clips: Sequence[Rows],
    labels: Sequence[str],
    groups: Sequence[str],
    scaler: Callable[[], Any] = TailScaler,
) -> Votes:
    """Holds out the clips' `groups`, in folds."""
    rows, clips, truth = _stacked(rows_of_clips, labels)
    scores, rng = np.zeros((len(labels), truth.max() + 1)), np.random.default_rng(0)
    for _, held in StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0).split(truth, truth, groups):
        test = np.isin(clips, held)
        train = rng.permutation(np.flatnonzero(~test))[:MOST_ROWS]
        np.add.at(scores, clips[test], _scores(rows[train], truth[clips[train]], rows[test], scaler))
    return Votes(scores / scores.sum(axis=1, keepdims=True), truth)


def frames_right(
    frames: Sequence[Rows], labels: Sequence[str], groups: Sequence[str] | None, count: int
) -> float:
    """Trains on `count` frames. Tests on 2,000 from a tenth of the `groups` or, without any, from all."""
    rows, clips, truth = _stacked(frames, labels)
    order = np.random.default_rng(0).permutation(len(rows))
    test = np.arange(len(rows)) % FOLDS == 0
    if groups is not None:
        folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0).split(truth, truth, groups)
        test = np.isin(clips[order], next(folds)[1])
    train, tested = order[~test][:count], order[test][:2000]
    scores = _scores(rows[train], truth[clips[train]], rows[tested], TailScaler)
    return float(np.mean(scores.argmax(axis=1) == truth[clips[tested]]))
