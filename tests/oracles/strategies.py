"""Hypothesis strategies on a small integer lattice.

Here rays run along edges and through corners, faces coincide or have no area, and lengths tie, all
the time. Such inputs need the oracles in exact arithmetic.
"""

import numpy as np
from hypothesis import strategies as st

from oracles.placement import Part


def _integers(shape, low, high):
    size = int(np.prod(shape))
    values = st.lists(st.integers(low, high), min_size=size, max_size=size)
    return values.map(lambda flat: np.reshape(flat, shape))


def lattice_points(count, extent=2):
    return _integers((count, 3), -extent, extent).map(lambda points: points.astype(float))


@st.composite
def lattice_matrices(draw):
    """Matrices that permute, mirror, stretch, shear and shift, all without rounding."""
    linear = np.diag(draw(st.lists(st.sampled_from([1, -1, 2, -0.5]), min_size=3, max_size=3)))
    linear = linear + np.triu(draw(_integers((3, 3), -1, 1)), 1)
    matrix = np.eye(4)
    matrix[:3, :3] = linear[draw(st.permutations(range(3)))]
    matrix[:3, 3] = draw(lattice_points(1, extent=1))
    return matrix


@st.composite
def lattice_parts(draw, vertex_count=6, max_faces=6):
    vertices = draw(lattice_points(vertex_count))
    face = st.permutations(range(vertex_count)).map(lambda order: order[:3])
    faces = draw(st.lists(face, min_size=2, max_size=max_faces))
    return Part(vertices, np.array(faces), draw(lattice_matrices()))
