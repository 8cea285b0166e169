"""The generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013), summed directly."""

import numpy as np

from oracles.arithmetic import corners, cross, dot, length


def winding_numbers(triangles, points):
    """Add up solid angles, by the formula of Van Oosterom and Strackee (1983)."""
    a, b, c = (corner - points[:, None] for corner in corners(triangles))
    la, lb, lc = length(a), length(b), length(c)
    below = la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb
    return np.arctan2(dot(a, cross(b, c)), below).sum(axis=1) / (2 * np.pi)


def is_inside(triangles, points):
    return np.abs(winding_numbers(triangles, points)) > 0.5
