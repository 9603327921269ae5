"""Pieces of furniture. Each stands on the floor about the origin, with its front towards +z."""

import numpy as np

from harec_export.render import materials
from harec_export.render.skeleton import rotation
from harec_export.render.solids import UP, Material, Solids, boxes, joined, limbs

_CORNERS = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, -1], [1, 0, 1]]) / 2


def chair(rng: np.random.Generator, height: float = 0.44, material: Material | None = None) -> Solids:
    """On legs, with a back that is solid, barred or absent, and perhaps with arms."""
    width, back, leg = rng.uniform(0.4, 0.54), rng.uniform(0.35, 0.6), rng.uniform(0.02, 0.05)
    parts: list[tuple[tuple[float, ...], ...]] = [
        ((x, 0, z), (leg, height, leg)) for x, _, z in _CORNERS * [width - leg, 0, 0.42]
    ]
    cushion = rng.uniform(0.03, 0.1)
    parts.append(((0, height - cushion, 0), (width, cushion, 0.46)))
    if rng.random() < 0.9:
        gap = back * rng.uniform(0, 0.8)
        parts.append(((0, height + gap, -0.23), (width, back - gap, cushion)))
        parts += [
            ((x, height, -0.23), (leg, gap, leg))
            for x in np.linspace(-0.46, 0.46, rng.integers(2, 6)) * width
        ]
    if rng.random() < 0.35:
        parts += [((x * width, height + 0.2, 0), (0.05, 0.04, 0.44)) for x in (-0.55, 0.55)]
    base, size = zip(*parts, strict=True)
    return boxes(base, size, material or materials.finish(rng))


def sofa(
    rng: np.random.Generator, height: float = 0.42, width: float = 1.9, material: Material | None = None
) -> Solids:
    material = material or materials.cloth(rng, 0.3)
    back, arm, half = height + rng.uniform(0.3, 0.5), height + rng.uniform(0.05, 0.22), width / 2 + 0.08
    base = [(0, 0, -0.05), (0, 0, -0.45), (-half, 0, -0.1), (half, 0, -0.1)]
    size = [(width, height, 0.7), (width + 0.3, back, 0.2), (0.18, arm, 0.8), (0.18, arm, 0.8)]
    start = [(0.1 - half, back - 0.08, -0.4), (-half, arm, -0.4), (half, arm, -0.4)]
    end = [(half - 0.1, back - 0.08, -0.4), (-half, arm, 0.22), (half, arm, 0.22)]
    return joined(
        [boxes(base, size, material), limbs(start, end, [(0.14, 0.14), (0.1, 0.1), (0.1, 0.1)], material)]
    )


def bed(rng: np.random.Generator, height: float = 0.45) -> Solids:
    """Lengthwise along x, with a pillow and rumpled covers."""
    width, head, cover = rng.uniform(0.9, 1.6), rng.choice([-1, 1]), materials.cloth(rng, 0.15, 0.6)
    middle = 0.2 - width / 2
    frame = boxes(
        [(0, 0, middle), (head * 1.05, 0, middle)],
        [(2.05, height - 0.18, width), (0.05, height + rng.uniform(0, 0.5), width)],
        materials.finish(rng),
    )
    lumps = rng.uniform([-0.8, height - 0.04, 0.4 - width], [0.8, height, 0], (rng.integers(1, 5), 3))
    pillow = np.array([[0.8 * head, height, middle - 0.15]])
    return joined(
        [
            frame,
            boxes((0, height - 0.2, middle), (2.0, 0.2, width + 0.04), cover),
            limbs(lumps, lumps + rng.normal(0, [0.25, 0, 0.1], lumps.shape), 0.09, cover),
            limbs(
                pillow,
                pillow + np.array([0, 0, 0.3]),
                0.2,
                materials.cloth(rng, 0.1),
                np.array([1.0, 0, 0]),
                0.4,
            ),
        ]
    )


def clutter(
    rng: np.random.Generator, count: int, spread: tuple[float, float], height: float, largest: float = 0.35
) -> Solids:
    """Boxy and round things that stand at `height`, within `spread` in x and z."""
    base = rng.uniform(-0.5, 0.5, (count, 3)) * [spread[0], 0, spread[1]] + height * UP
    size = np.exp(rng.uniform(np.log(0.05), np.log(largest), (count, 3)))
    looks, square = materials.oddments(rng, count), count // 2
    start = base + size[:, :1] * UP / 2
    end = start + size * rng.normal(0, 0.6, (count, 3)) * [1, 0, 1] + size[:, 1:2] * UP / 2
    turned = rotation(1, rng.uniform(0, 90, square))
    return joined(
        [
            boxes(base[:square], size[:square], looks[:square], turned),
            limbs(start[square:], end[square:], size[square:, ::2] / 2, looks[square:]),
        ]
    )


def table(rng: np.random.Generator, height: float | None = None) -> Solids:
    """A table, a desk or a counter, with things on it."""
    height = height or rng.choice([0.42, 0.74, 0.74, 0.9])
    width, depth, top = rng.uniform(0.6, 1.6), rng.uniform(0.45, 0.8), rng.choice([0.04, 0.04, 0.2, height])
    base = [(0, height - top, 0), *(_CORNERS * [width - 0.08, 0, depth - 0.08])]
    size = [(width, top, depth), *[(0.05, height - 0.01, 0.05)] * 4]
    things = clutter(rng, int(rng.integers(0, 9)), (width, depth), height, 0.28)
    return joined([boxes(base, size, materials.finish(rng)), things])


def cabinet(rng: np.random.Generator) -> Solids:
    """Anything from a chest of drawers to a wardrobe or a full bookcase."""
    size = rng.uniform([0.4, 0.6, 0.3], [1.6, 2.1, 0.6])
    material = materials.surface(rng, rng.uniform(15, 235), 0.75, "tiles", "jumble", "jumble")
    things = clutter(rng, int(rng.integers(0, 6)), (size[0], size[2]), size[1])
    return joined([boxes((0, 0, 0), size, material), things])


def plant(rng: np.random.Generator) -> Solids:
    stem, count = rng.uniform(0.4, 1.3), int(rng.integers(6, 20))
    roots = rng.normal([0, stem, 0], [0.08, stem / 4, 0.08], (count, 3))
    leaves = limbs(
        roots,
        roots + rng.normal([0, 0.1, 0], 0.2, (count, 3)),
        (0.02, 0.06),
        materials.cloth(rng, 0.6),
        flatten=0.3,
    )
    return joined([leaves, limbs([(0, 0.1, 0)], [(0, 0.2, 0)], (0.11, 0.15), materials.finish(rng))])


def random_piece(rng: np.random.Generator) -> tuple[Solids, float]:
    """A piece, and roughly its radius."""
    kind = rng.random()
    if kind < 0.2:
        return chair(rng), 0.3
    if kind < 0.32:
        width = rng.uniform(0.55, 2)
        return sofa(rng, width=width), 0.3 + width / 3
    if kind < 0.38:
        return bed(rng), 1.0
    if kind < 0.6:
        return table(rng), 0.6
    if kind < 0.82:
        return cabinet(rng), 0.55
    if kind < 0.88:
        return plant(rng), 0.3
    return clutter(rng, int(rng.integers(2, 9)), (0.7, 0.7), 0, 0.55), 0.45


def bench(height: float, width: float, material: Material) -> Solids:
    """The plainest thing to sit or lie on."""
    return boxes((0, 0, 0.22 - width / 2 if width < 1 else -0.3), (width, height, min(width, 1.0)), material)
