import numpy as np
import pytest

from harec_edge import _core

FRAME = np.zeros((120, 160), np.uint8)
BOX = (40, 20, 32, 48)


def look(name, silhouette, box=BOX):
    return _core.Descriptor(name).describe(FRAME, box, silhouette, 0.0)


@pytest.mark.parametrize("seed", range(3))
def test_shape_agrees_with_numpy(seed):
    samples = np.random.default_rng(seed).random((24, 16)) < np.tri(24, 16) * 0.8
    silhouette = np.kron(samples, np.full((3, 5), 255)).astype(np.uint8)
    assert look("occupancy", silhouette) == pytest.approx(samples.reshape(6, 4, 4, 4).mean((1, 3)).ravel())
    rows, columns = np.nonzero(samples)
    expected = [columns.std() / 24, rows.std() / 24, np.corrcoef(rows, columns)[0, 1], samples.mean()]
    assert look("posture", silhouette)[3:8] == pytest.approx([*expected, (rows.mean() - 11.5) / 24], rel=0.02)


def test_an_empty_silhouette_has_no_shape():
    assert not look("posture", np.zeros((1, 1), np.uint8)).any()


@pytest.mark.parametrize(
    ("box", "touched"),
    [
        (BOX, [0, 0, 0]),
        ((128, 20, 32, 48), [1, 0, 0]),
        ((0, 0, 9, 9), [1, 1, 0]),
        ((40, 72, 32, 48), [0, 0, 1]),
    ],
)
def test_it_tells_which_edges_cut_the_person(box, touched):
    assert look("posture", np.ones((5, 5), np.uint8), box)[8:11].tolist() == touched


def test_velocity_is_in_lengths_a_second_and_a_first_look_forgets():
    posture, silhouette = _core.Descriptor("posture"), np.ones((5, 5), np.uint8)
    posture.describe(FRAME, BOX, silhouette, 0.0)
    moved = posture.describe(FRAME, (52, 14, 32, 48), silhouette, 0.25)
    assert moved[[0, 1, 2, 11]] == pytest.approx([1, -0.5, 0.5, 0.25])
    assert posture.describe(FRAME, BOX, silhouette, 9.0)[11] == 4
    assert not posture.describe(FRAME, (0, 0, 32, 48), silhouette, 0.0)[[0, 1, 2, 11]].any()
