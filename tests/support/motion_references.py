"""Slow, obvious versions of the patch, the flow and the motion grid."""

import numpy as np

WIDTH, HEIGHT = 48, 64


def region_around(box, frame):
    x, y, width, height = box
    across = min(1.12 * max(width, 0.7 * height), frame.shape[1])
    down = min(1.12 * max(height, 0.7 * width), frame.shape[0])
    return x + (width - across) / 2, y + (height - down) / 2, across, down


def _resampler(origin, length, count, limit):
    matrix, step = np.zeros((count, limit)), length / count
    for index in range(count):
        centre = origin + (index + 0.5) * step
        below, share = divmod(centre - 0.5, 1)
        share = np.floor(share * 256) / 256
        taps = [(below, 1 - share), (below + 1, share)]
        for position, weight in taps if step < 2 else [(centre - step / 4, 0.5), (centre + step / 4, 0.5)]:
            matrix[index, int(np.clip(position, 0, limit - 1))] += weight
    return matrix


def cut(frame, region):
    grey = frame if frame.ndim == 2 else frame[:, :, :3] @ [0.25, 0.5, 0.25]
    x, y, width, height = region
    return _resampler(y, height, HEIGHT, grey.shape[0]) @ grey @ _resampler(x, width, WIDTH, grey.shape[1]).T


def contrast(before, after):
    return np.sqrt(max(before[::2].var(), after[::2].var()) + 4)


def _pool(values, side):
    return values.reshape(*values.shape[:-2], -1, side, values.shape[-1] // side, side).sum(axis=(-3, -1))


def _shrink(values, by):
    return np.sign(values) * np.maximum(np.abs(values) - by, 0)


def flow(before, after):
    scale = contrast(before, after)
    gy, gx = (np.pad(each[1:-1, 1:-1], 1) for each in np.gradient(_pool(before + after, 2) / 8))
    gt = _shrink(_pool(after - before, 2) / 4, 0.02 * scale)
    result = np.zeros((*gt.shape, 2))
    for y, x in np.ndindex(gt.shape):
        near = np.s_[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        gradients = np.stack([gx[near].ravel(), gy[near].ravel()])
        normal = gradients @ gradients.T + 9 * (0.15 * scale) ** 2 * np.eye(2)
        result[y, x] = np.linalg.solve(normal, -gradients @ gt[near].ravel())
    return result[..., 0], result[..., 1]


def _shares(angle, length, bins):
    """Each vector as a sum of the two nearest of `bins` unit vectors."""
    step = 2 * np.pi / bins
    apart = np.abs((angle - step * np.arange(bins)[:, None, None] + np.pi) % (2 * np.pi) - np.pi)
    return np.where(apart < step, length * np.sin(step - apart) / np.sin(step), 0)


def motion_grid(before, after, elapsed):
    scale = contrast(before, after)
    u, v = flow(before, after)
    gy, gx = (each[1:-1, 1:-1] for each in np.gradient(np.pad((before + after) / (2 * scale), 1, "edge")))
    gx[:, [0, -1]] = 0
    edges = _shares(2 * np.arctan2(gy, gx), np.hypot(gx, gy), 6)
    grid = {
        "flow": _pool(_shares(np.arctan2(v, u), np.hypot(u, v), 8), 4) * 0.02 / elapsed,
        "change": _pool(edges * np.abs(_shrink((after - before) / scale, 0.04)), 8) * 0.5,
        "edges": _pool(edges, 8) * 0.1,
    }
    totals = [np.sqrt(0.02 * grid[name].sum()) for name in ("flow", "change")]
    net = [0.02 * 0.02 * each.sum() / elapsed for each in (u, v)]
    coarse = {f"coarse-{name}": _pool(values, 2) for name, values in grid.items()}
    return grid | coarse | {"activity": np.array(totals + net)}
