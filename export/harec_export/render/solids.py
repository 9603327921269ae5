"""Everything that is drawn is boxes and limbs, kept as the rows of floats that the ray caster reads.

An array of solids has the shape [..., solids, columns]. One that moves has a leading axis of frames.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harec_export.render.skeleton import Floats

Solids = NDArray[np.float32]

# The order of raycast::Solid.
ORIGIN, _AXES, _IS_BOX, _SIZE, _FLATTEN, MATERIAL = (
    slice(0, 3),
    slice(3, 12),
    12,
    slice(13, 16),
    16,
    slice(17, 25),
)
TONE, GLOW, PRINT = 17, 18, 19
_COLUMNS = 25

UP = np.array([0.0, 1.0, 0.0])
_UPRIGHT = np.eye(3)
_ANY_WAY = np.array([0.83, 0.21, 0.52])  # along no edge that a round limb is likely to follow


class Material(NamedTuple):
    """A grey level under two patterns, each an index into the texture bank, a contrast and repeats a metre.

    `glow` is the share of the level that needs no light.
    """

    tone: float
    glow: float = 0.0
    print: float = 0
    print_contrast: float = 0.0
    print_repeats: float = 1.0
    creases: float = 0
    crease_contrast: float = 0.0
    crease_repeats: float = 1.0


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-12))


def boxes(base: ArrayLike, size: ArrayLike, material: ArrayLike, turn: Floats = _UPRIGHT) -> Solids:
    """Boxes placed by the middle of their bases, about which `turn` rotates them. Arguments broadcast."""
    half = np.atleast_2d(np.asarray(size, float)) / 2
    centre = base + turn[..., 1] * half[..., 1:2]
    solids = np.empty((*centre.shape[:-1], _COLUMNS), np.float32)
    solids[..., ORIGIN] = centre
    solids[..., _AXES] = turn.swapaxes(-1, -2).reshape(*turn.shape[:-2], 9)
    solids[..., _IS_BOX] = solids[..., _FLATTEN] = 1
    solids[..., _SIZE] = half
    solids[..., MATERIAL] = material
    return solids


def limbs(
    start: ArrayLike,
    end: ArrayLike,
    radii: ArrayLike,
    material: ArrayLike,
    across: Floats = _ANY_WAY,
    flatten: ArrayLike = 1.0,
) -> Solids:
    """Cones with round ends, with `radii` along `across` and `flatten` times those the other way."""
    span = np.atleast_2d(np.subtract(end, start)) + 1e-4 * UP
    along = unit(span)
    sideways = unit(across - along * (across * along).sum(axis=-1, keepdims=True))
    solids = np.empty((*span.shape[:-1], _COLUMNS), np.float32)
    solids[..., ORIGIN] = start
    solids[..., _AXES] = np.concatenate([sideways, along, np.cross(sideways, along)], axis=-1)
    solids[..., _IS_BOX] = 0
    solids[..., _SIZE.start] = (span * along).sum(axis=-1)
    solids[..., _SIZE.start + 1 : _SIZE.stop] = radii
    solids[..., _FLATTEN] = flatten
    solids[..., MATERIAL] = material
    return solids


def moved(solids: Solids, turn: Floats = _UPRIGHT, shift: ArrayLike = (0, 0, 0)) -> Solids:
    """Turned about the origin, then shifted. A turn or a shift for each frame makes them move."""
    vectors = (
        solids[..., : _AXES.stop].reshape(*solids.shape[:-1], 4, 3) @ turn.swapaxes(-1, -2)[..., None, :, :]
    )
    origins = vectors[..., 0, :] + np.asarray(shift)[..., None, :]
    result = np.empty((*origins.shape[:-1], _COLUMNS), np.float32)
    result[:] = solids
    result[..., ORIGIN] = origins
    result[..., _AXES] = vectors[..., 1:, :].reshape(*vectors.shape[:-2], 9)
    return result


def joined(groups: Iterable[Solids]) -> Solids:
    """One array. Groups that keep still are repeated for each frame of those that move."""
    listed = list(groups)
    frames = np.broadcast_shapes(*(group.shape[:-2] for group in listed))
    empty = np.empty((*frames, 0, _COLUMNS), np.float32)
    return np.concatenate([empty, *(np.broadcast_to(g, (*frames, *g.shape[-2:])) for g in listed)], axis=-2)


def scaled(solids: Solids, factor: float) -> Solids:
    result = solids.copy()
    result[..., ORIGIN] *= factor
    result[..., _SIZE] *= factor
    return result
