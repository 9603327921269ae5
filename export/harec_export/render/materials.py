"""A bank of generated textures, and random materials made from it."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from harec_export._raycast import TEXTURE_SIDE
from harec_export.render.skeleton import Floats
from harec_export.render.solids import Material

_SHAPE = (TEXTURE_SIDE, TEXTURE_SIDE)
_OF_EACH_KIND = 40


def _clouds(rng: np.random.Generator, *sigma: float) -> Floats:
    field = gaussian_filter(rng.standard_normal(_SHAPE), sigma, mode="wrap")
    return np.asarray(field / field.std())


def _grain(rng: np.random.Generator) -> Floats:
    return np.asarray(sum(rng.random() * _clouds(rng, sigma, sigma) for sigma in (0.6, 1.5, 4, 9)))


def _folds(rng: np.random.Generator) -> Floats:
    return np.asarray(np.abs(_clouds(rng, *rng.uniform(2.5, 9, 2))) + 0.5 * _clouds(rng, 8, 8))


def _stripes(rng: np.random.Generator) -> Floats:
    """Even or uneven, and sometimes crossed into a check."""
    repeats = 2 ** rng.integers(1, 4)
    bands = np.tile(rng.standard_normal(TEXTURE_SIDE // repeats // 4).repeat(4), repeats)
    across, down = ((1, 0), (0, 1), (1, 1))[rng.integers(3)]
    return np.asarray(across * bands[None] + down * bands[:, None])


def _blobs(rng: np.random.Generator) -> Floats:
    return np.asarray(np.tanh(4 * (_clouds(rng, *rng.uniform(1, 4, 2)) - rng.uniform(0, 1.3))))


def _tiles(rng: np.random.Generator) -> Floats:
    """Tiles, planks or panels, with joints between them."""
    rows, columns = TEXTURE_SIDE // 2 ** rng.integers(0, 4, 2)
    cells = rng.standard_normal((TEXTURE_SIDE // rows, TEXTURE_SIDE // columns)) * rng.random()
    tiles = cells.repeat(rows, 0).repeat(columns, 1) + rng.random() * 0.4 * _clouds(
        rng, 0.7, rng.uniform(0.7, 6)
    )
    tiles[::rows] = tiles[:, ::columns] = rng.choice([-2.5, -2.5, 2])
    return np.asarray(tiles)


def _jumble(rng: np.random.Generator) -> Floats:
    """Shapes of all sizes on top of each other, like a shelf, a poster or a print."""
    picture, round_share = np.zeros(_SHAPE), rng.random() ** 2
    for _ in range(rng.integers(3, 90)):
        x, y = rng.integers(TEXTURE_SIDE, size=2).tolist()
        across, down = np.exp(rng.uniform(0, 2.8, 2)).astype(int).tolist()
        if rng.random() < round_share:
            cv2.ellipse(picture, (x, y), (across, down), rng.uniform(0, 180), 0, 360, (rng.normal(),), -1)
        else:
            cv2.rectangle(picture, (x - across, y - down), (x + across, y + down), (rng.normal(),), -1)
    return picture


_KINDS: dict[str, Callable[[np.random.Generator], Floats]] = {
    "grain": _grain,
    "folds": _folds,
    "stripes": _stripes,
    "blobs": _blobs,
    "tiles": _tiles,
    "jumble": _jumble,
}


@cache
def texture_bank() -> NDArray[np.float32]:
    """Tiles with a mean of 0 and a deviation of 1."""
    rng = np.random.default_rng(0)
    tiles = np.array([make(rng) for make in _KINDS.values() for _ in range(_OF_EACH_KIND)], np.float32)
    tiles -= tiles.mean(axis=(1, 2), keepdims=True)
    return np.asarray(np.clip(tiles / (tiles.std(axis=(1, 2), keepdims=True) + 1e-6), -3, 3))


def texture(rng: np.random.Generator, *kinds: str) -> int:
    """The index of a tile of one of these kinds."""
    kind = kinds[int(rng.random() * len(kinds))]
    return list(_KINDS).index(kind) * _OF_EACH_KIND + int(rng.random() * _OF_EACH_KIND)


def cloth(rng: np.random.Generator, dark_share: float = 0.35, printed_share: float = 0.35) -> Material:
    tone = rng.uniform(8, 55) if rng.random() < dark_share else rng.uniform(45, 235)
    contrast = rng.uniform(0.08, 0.55) * (1.2 - tone / 300) if rng.random() < printed_share else 0.0
    printed = texture(rng, "stripes", "blobs", "jumble", "jumble"), contrast, rng.uniform(1, 4)
    return Material(tone, 0, *printed, texture(rng, "folds"), rng.uniform(0.03, 0.17), rng.uniform(1.2, 3))


def surface(rng: np.random.Generator, tone: float, busy_share: float, *kinds: str) -> Material:
    """Paint, wood or paper: blotchy, and with the chance `busy_share` boldly patterned."""
    contrast = rng.uniform(0.06, 0.4) if rng.random() < busy_share else 0.06 * rng.random() ** 2
    printed = texture(rng, *kinds), contrast, rng.uniform(0.4, 1.8)
    return Material(tone, 0, *printed, texture(rng, "grain"), rng.uniform(0.01, 0.07), rng.uniform(0.15, 0.7))


def finish(rng: np.random.Generator) -> Material:
    """For a piece of furniture."""
    return surface(rng, rng.uniform(10, 235), 0.4, "tiles", "jumble", "jumble", "grain", "stripes")


def oddments(rng: np.random.Generator, count: int) -> Floats:
    """Rows of materials for things that lie about."""
    materials = np.tile(np.array(Material(0)), (count, 1))
    materials[:, 0] = rng.uniform(8, 245, count)
    materials[:, 2:5] = rng.uniform([0, -0.2, 0.7], [len(_KINDS) * _OF_EACH_KIND, 0.45, 3], (count, 3))
    return materials
