"""Two sets of triangles against each other, in float64, for meshes in general position."""

import numpy as np

from oracles.arithmetic import length
from oracles.nearest import gap, piercing
from oracles.winding import is_inside


def triangle_gaps(first, second):
    """Measure between triangles, row by row. An edge of one always holds a nearest point."""
    gaps = [
        gap(face[..., None, :, :], edged, np.roll(edged, 1, axis=-2)).min(axis=-1)
        for face, edged in [(first, second), (second, first)]
    ]
    return np.minimum(*gaps)


def box_gaps(first, second):
    """Give a lower bound of the gap for every pair of triangles."""
    ahead = first.min(axis=1)[:, None] - second.max(axis=1)
    behind = second.min(axis=1) - first.max(axis=1)[:, None]
    return length(np.maximum(np.maximum(ahead, behind), 0))


def crossings(first, second):
    """Give the pairs of triangles that cross, and each segment with its lower end first."""
    i, j = np.nonzero(box_gaps(first, second) == 0)
    found = [
        piercing(face[:, None], edged, np.roll(edged, 1, axis=1))
        for face, edged in [(first[i], second[j]), (second[j], first[i])]
    ]
    pierces, points = (np.concatenate(column, axis=1) for column in zip(*found, strict=True))
    assert np.isin(pierces.sum(axis=1), [0, 2]).all(), "the meshes are not in general position"
    segments = points[pierces].reshape(-1, 2, 3)
    is_backward = segments[:, 0, 0] > segments[:, 1, 0]
    segments[is_backward] = segments[is_backward, ::-1]
    return i[pierces.any(axis=1)], j[pierces.any(axis=1)], segments


def surface_distance(first, second):
    """Measure every pair that its boxes do not prove farther than one of the likeliest few."""
    bounds = box_gaps(first, second)
    centers_apart = length(first.mean(axis=1)[:, None] - second.mean(axis=1))
    i, j = np.unravel_index(np.argsort(centers_apart, axis=None)[:20], bounds.shape)
    i, j = np.nonzero(bounds <= triangle_gaps(first[i], second[j]).min() * (1 + 1e-9))
    return triangle_gaps(first[i], second[j]).min()


def distance(first, second, first_is_solid, second_is_solid):
    for outer, inner, is_solid in (first, second, first_is_solid), (second, first, second_is_solid):
        if is_solid and is_inside(outer, inner[:, 0]).any():
            return 0.0
    return 0.0 if len(crossings(first, second)[0]) else surface_distance(first, second)
