"""Faults that exporters leave in a solid's mesh. Each takes a shape and a generator."""

import numpy as np

from octcollide import shapes
from oracles.variants import retriangulated


def _some(faces, rng):
    return rng.random(len(faces)) < rng.choice([0.05, 0.3, 1])


def repeated(shape, rng):
    vertices, faces = shape
    return vertices, np.vstack([faces, np.roll(faces[_some(faces, rng)], 1, axis=1)])


def reversed_in_part(shape, rng):
    vertices, faces = shape
    return vertices, np.where(_some(faces, rng)[:, None], faces[:, ::-1], faces)


def twinned(shape, rng):
    vertices, faces = shape
    return vertices, np.vstack([faces, faces[_some(faces, rng), ::-1]])


def twinned_in_other_triangles(shape, rng):
    vertices, faces = shape
    backs = faces[_some(faces, rng), ::-1]
    return shapes.combine(shape, retriangulated((vertices, backs), rng)) if len(backs) else shape


def subdivided_in_part(shape, rng):
    """Split some faces at the middle of one edge, which leaves T-junctions."""
    vertices, faces = shape
    is_split = _some(faces, rng)
    a, b, c = faces[is_split].T
    middle = len(vertices) + np.arange(len(a))
    halves = [np.column_stack([a, middle, c]), np.column_stack([middle, b, c])]
    vertices = np.vstack([vertices, (vertices[a] + vertices[b]) / 2])
    return vertices, np.vstack([faces[~is_split], *halves])


def punched(shape, rng):
    """Make a small hole in the middle of one face."""
    vertices, faces = shape
    index = rng.integers(len(faces))
    outer, inner = faces[index], len(vertices) + np.arange(3)
    rim = 0.1 * vertices[outer] + 0.9 * vertices[outer].mean(axis=0)
    quads = np.column_stack([outer, np.roll(outer, -1), np.roll(inner, -1), inner])
    kept = np.delete(faces, index, axis=0)
    return np.vstack([vertices, rim]), np.vstack([kept, quads[:, :3], quads[:, [0, 2, 3]]])


def shuffled(shape, rng):
    return shape[0], rng.permutation(shape[1])


KEEPS_CLOSED = [
    repeated,
    reversed_in_part,
    twinned,
    twinned_in_other_triangles,
    subdivided_in_part,
    retriangulated,
]
