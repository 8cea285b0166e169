"""Vector arithmetic on the last axis, for arrays of floats or of fractions."""

from fractions import Fraction

import numpy as np


def rational(values):
    """Give the exact value of each float, as an array of fractions."""
    return np.frompyfunc(Fraction, 1, 1)(np.asarray(values, float))


def dot(a, b):
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def cross(a, b):
    after, before = [1, 2, 0], [2, 0, 1]
    return a[..., after] * b[..., before] - a[..., before] * b[..., after]


def ratio(numerator, denominator):
    """Divide, giving zero where the denominator is zero."""
    is_zero = denominator == 0
    return np.where(is_zero, denominator, numerator) / (denominator + is_zero.astype(int))


def length(vectors):
    """Measure in float64, as roots are not rational."""
    return np.sqrt(np.asarray(dot(vectors, vectors), float))


def unit(vectors):
    """Scale to unit length in float64. A zero vector stays zero."""
    return ratio(np.asarray(vectors, float), length(vectors)[..., None])


def corners(triangles):
    return triangles[..., 0, :], triangles[..., 1, :], triangles[..., 2, :]


def area_vector(triangles):
    """Give twice the area, along the normal of the front."""
    a, b, c = corners(triangles)
    return cross(b - a, c - a)
