"""Slow, obvious versions of the papers' descriptors, and awkward masks to try them on."""

import numpy as np

LAYOUTS = {
    "packed": np.ascontiguousarray,
    "padded": lambda image: np.pad(image, ((0, 0), (3, 2)), constant_values=255)[:, 3:-2],
    "columns": np.asfortranarray,
    "reversed": lambda image: np.ascontiguousarray(image[::-1, ::-1])[::-1, ::-1],
}


def random_mask(height, width, seed):
    """Overlapping ellipses with holes and specks, in any non-zero values."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width] / np.array([height, width])[:, None, None]
    mask = np.zeros((height, width), bool)
    for left, top, across, down in rng.uniform([0, 0, 0.05, 0.05], [1, 1, 0.4, 0.4], (rng.integers(1, 5), 4)):
        mask |= ((x - left) / across) ** 2 + ((y - top) / down) ** 2 < 1
    mask ^= rng.random(mask.shape) < rng.choice([0, 0.03, 0.3])
    return mask * rng.integers(1, 256, mask.shape, np.uint8)


def regions(mask):
    """The 8-connected sets of (x, y), in reading order of their first pixels."""
    unseen = {(x, y) for y, x in np.argwhere(mask).tolist()}
    found = []
    for y, x in np.argwhere(mask).tolist():
        if (x, y) in unseen:
            unseen.remove((x, y))
            region = [(x, y)]
            for column, row in region:
                near = {(column + dx, row + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} & unseen
                unseen -= near
                region.extend(near)
            found.append(region)
    return found


def radial_bins(mask):
    """Each bin's pixels as a mask, the silhouette's centroid and its radius."""
    total = np.count_nonzero(mask)
    kept = np.array([pixel for region in regions(mask) if len(region) >= total / 10 for pixel in region])
    bins = np.zeros((12, *mask.shape), bool)
    if len(kept) == 0:
        return bins, None, None
    centre = kept.mean(axis=0)
    x, y = kept.T
    degrees = np.degrees(np.arctan2(centre[1] - y, x - centre[0])).round(9) % 360
    bins[(degrees // 30).astype(int), y, x] = True
    return bins, centre, np.hypot(*(kept - centre).T).max() + 0.5


def corner_distances(part, centre):
    y, x = np.nonzero(part)
    corners = set()
    for along, across in ((x, y), (y, x)):
        for edge in (along.min(), along.max()):
            on_edge = np.flatnonzero(along == edge)
            for index in on_edge[[across[on_edge].argmin(), across[on_edge].argmax()]]:
                corners.add((x[index], y[index]))
    return np.hypot(*(np.array(list(corners)) - centre).T)


def perimeter(part):
    """Marching squares: the outline's length in each 2x2 cell."""
    padded = np.pad(part, 1).astype(int)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    count = a + b + c + d
    straight, saddle = (count == 2) & (a != d), (count == 2) & (a == d)
    return straight.sum() + np.sqrt(0.5) * ((count % 2).sum() + 2 * saddle.sum())


def resampled_distances(outline):
    distances = np.hypot(*(outline - outline.mean(axis=0)).T)
    count = len(outline)
    samples = np.interp(np.arange(180) * count / 180, np.arange(count), distances, period=count)
    return samples / max(np.linalg.norm(samples), 1e-30)


def sector_flow(before, after):
    """From two 120x120 patches."""
    before, after = ((patch - patch.mean()) / max(patch.std(), 1) for patch in (before, after))
    dy, dx = np.gradient((before + after) / 2)
    dx, dy, dt = (np.pad(derivative[1:-1, 1:-1], 1) for derivative in (dx, dy, after - before))
    flow = np.zeros((2, 120, 120))
    for _ in range(16):
        around = np.pad(flow, ((0, 0), (1, 1), (1, 1)))
        u, v = (around[:, :-2, 1:-1] + around[:, 2:, 1:-1] + around[:, 1:-1, :-2] + around[:, 1:-1, 2:]) / 4
        error = (dx * u + dy * v + dt) / (0.1 + dx**2 + dy**2)
        flow = np.stack([u - dx * error, v - dy * error])
    y, x = np.mgrid[:120, :120]
    degrees = np.degrees(np.arctan2(29.5 - y % 60, x % 60 - 29.5)) % 360
    sector = (y // 60 * 2 + x // 60) * 18 + degrees // 20
    sums = np.array([part[sector == index].sum() for part in flow for index in range(72)])
    return sums / np.linalg.norm(sums)
