"""How typical each window is of each label, judged by other people's clips.

Each window is compared with a sample of bounded size, so the cost is linear in the windows.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import randomized_svd

from harec_export.classifiers.sampling import balanced_sample
from harec_export.classifiers.scaling import TailScaler

Numbers = NDArray[np.intp]

_REFERENCES = 2000
_COLUMNS = 512
_DIMENSIONS = 32
_BATCH = 512
_NEAREST_CLIPS = 6
# A label's density is taken to fall with this power of the squared distance to its nearest clips.
_FALL_OFF = 4


def some_columns(X: NDArray[np.float32], rng: np.random.Generator) -> Numbers:
    """Neighbouring features say much the same, so a few hundred stand for any number."""
    return np.sort(rng.permutation(X.shape[1])[:_COLUMNS])


def label_shares(
    X: NDArray[np.float32], codes: Numbers, clips: Numbers, people: Numbers, rng: np.random.Generator
) -> NDArray[np.float32]:
    """[window, label]: how much more like that label's clips the window is than the others', summing to 1."""
    references = balanced_sample(codes, clips, _REFERENCES, rng)
    references = references[np.lexsort((clips[references], codes[references]))]
    clip_starts = np.flatnonzero(np.diff(clips[references], prepend=-1))
    one_a_clip = references[clip_starts]
    label_starts = np.flatnonzero(np.diff(codes[one_a_clip])) + 1
    if any(np.ptp(actors) == 0 for actors in np.split(people[one_a_clip], label_starts)):
        people = clips  # a label that one person acted can only be compared between clips

    columns = some_columns(X, rng)
    sample = X[np.ix_(references, columns)]
    scaler = TailScaler().fit(sample)
    sample = scaler.transform(sample)
    axes = randomized_svd(sample - sample.mean(axis=0), _DIMENSIONS, n_iter=1, random_state=0)[2].T
    points = sample @ axes

    shares = []
    for first in range(0, len(X), _BATCH):
        rows = slice(first, first + _BATCH)
        distances = euclidean_distances(scaler.transform(X[rows, columns]) @ axes, points, squared=True)
        to_clips = np.minimum.reduceat(distances, clip_starts, axis=1)
        to_clips[people[rows, None] == people[one_a_clip]] = np.inf
        to_labels = [_log_distance(part) for part in np.split(to_clips, label_starts, axis=1)]
        shares.append(softmax(-_FALL_OFF * np.stack(to_labels, axis=1), axis=1))
    return np.concatenate(shares)


def _log_distance(to_clips: NDArray[np.float32]) -> NDArray[np.float32]:
    """The mean over a label's nearest few clips: the nearest alone may just share the window's viewpoint."""
    nearest = np.sort(to_clips, axis=1)[:, : np.clip(to_clips.shape[1] // 2, 1, _NEAREST_CLIPS)]
    nearest = np.where(np.isinf(nearest), nearest[:, :1], nearest)
    return np.asarray(np.log(np.clip(nearest, 1e-6, 1e30)).mean(axis=1))
