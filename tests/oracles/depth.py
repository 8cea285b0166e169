"""How deeply two sets of triangles overlap, by sampling their faces."""

import numpy as np

from oracles.arithmetic import length
from oracles.nearest import nearest_on_triangle
from oracles.winding import is_inside


def depths_inside(triangles, points):
    """Measure from points to a solid's surface: positive inside it, negative outside."""
    offsets = points[:, None] - nearest_on_triangle(triangles, points[:, None])
    return length(offsets).min(axis=1) * np.where(is_inside(triangles, points), 1, -1)


def deepest_sample(surface, solid, steps=4, rounds=7, kept=4):
    """Give a lower bound of how deep a surface lies in a solid.

    Each face gets a grid of samples. The best faces then get ever finer grids about their best.
    """
    grid = np.array([(i, j, steps - i - j) for i in range(steps + 1) for j in range(steps + 1 - i)])
    grid = grid / steps
    weights = np.broadcast_to(grid, (len(surface), *grid.shape))
    low, high = solid.min(axis=(0, 1)), solid.max(axis=(0, 1))
    deepest = 0.0
    for shrink in 0.5 ** np.arange(rounds):
        points = weights @ surface
        counts = ((points > low) & (points < high)).all(axis=-1)
        counts[counts] = is_inside(solid, points[counts])
        if not counts.any():
            break
        depths = np.zeros(counts.shape)
        depths[counts] = depths_inside(solid, points[counts])
        deepest = max(deepest, depths.max())
        best = np.argsort(-depths.max(axis=1))[:kept]
        surface, centers = surface[best], weights[best, depths[best].argmax(axis=1)]
        weights = np.maximum(centers[:, None] + shrink * (grid - 1 / 3), 0)
        weights /= weights.sum(axis=-1, keepdims=True)
    return deepest
