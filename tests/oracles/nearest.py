"""Nearest points on triangles, found by trying every feature. Arguments broadcast."""

import numpy as np

from oracles.arithmetic import area_vector, corners, cross, dot, length, ratio


def nearest_on_segment(starts, ends, points):
    along = ends - starts
    return _between(starts, ends, ratio(dot(points - starts, along), dot(along, along)))


def is_over(triangles, points):
    """Tell whether a point's foot lies within a triangle that has an area, boundary included."""
    normals = area_vector(triangles)
    sides = [dot(cross(q - p, points - p), normals) >= 0 for p, q in _edges(triangles)]
    return sides[0] & sides[1] & sides[2] & (dot(normals, normals) > 0)


def nearest_on_triangle(triangles, points):
    normals = area_vector(triangles)
    height = ratio(dot(points - triangles[..., 0, :], normals), dot(normals, normals))
    foot = points - height[..., None] * normals
    _, on_boundary = _closest_of(
        [(points, nearest_on_segment(p, q, points)) for p, q in _edges(triangles)]
    )
    return np.where(is_over(triangles, points)[..., None], foot, on_boundary)


def piercing(triangles, starts, ends):
    """Tell whether a segment passes through a triangle, and where it meets its plane."""
    normals = area_vector(triangles)
    first, last = (dot(end - triangles[..., 0, :], normals) for end in (starts, ends))
    points = _between(starts, ends, ratio(first, first - last))
    return (first * last <= 0) & (first != last) & is_over(triangles, points), points


def nearest_pair(triangles, starts, ends):
    """Give a point of each segment and a point of each triangle, as near as any two are."""
    pairs = [(end, nearest_on_triangle(triangles, end)) for end in (starts, ends)]
    for p, q in _edges(triangles):
        pairs.append((nearest_on_segment(starts, ends, p), p))
        across = cross(ends - starts, q - p)
        fraction = ratio(dot(cross(p - starts, q - p), across), dot(across, across))
        on_axis = _between(starts, ends, fraction)
        pairs.append((on_axis, nearest_on_segment(p, q, on_axis)))
    pierces, through = piercing(triangles, starts, ends)
    return tuple(np.where(pierces[..., None], through, point) for point in _closest_of(pairs))


def gap(triangles, starts, ends):
    """Measure from segments to triangles, in float64."""
    on_axis, on_triangle = nearest_pair(triangles, starts, ends)
    return length(on_axis - on_triangle)


def _edges(triangles):
    a, b, c = corners(triangles)
    return [(a, b), (b, c), (c, a)]


def _between(starts, ends, fraction):
    return starts + np.clip(fraction, 0, 1)[..., None] * (ends - starts)


def _closest_of(pairs):
    pairs = np.array([np.broadcast_arrays(*pair) for pair in pairs])
    offsets = pairs[:, 0] - pairs[:, 1]
    best = np.argmin(dot(offsets, offsets), axis=0)
    return np.take_along_axis(pairs, best[None, None, ..., None], axis=0)[0]
