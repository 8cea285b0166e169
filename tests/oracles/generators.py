"""Random meshes, poses and probes, from a seeded NumPy generator.

Meshes are (vertices, faces), about 2 across, and wound outward where they have an inside. They are
in general position, where float64 oracles are right. `strategies` has the opposite kind.
"""

import numpy as np

from octcollide import shapes
from oracles.arithmetic import unit
from oracles.placement import Part


def loose_triangles(triangles):
    vertices = np.asarray(triangles, float).reshape(-1, 3)
    return vertices, np.arange(len(vertices)).reshape(-1, 3)


def inside_out(shape):
    return shape[0], shape[1][:, ::-1]


def confetti(rng, count=80):
    """Loose triangles that cross each other."""
    return loose_triangles(rng.uniform(-1, 1, (count, 1, 3)) + rng.normal(0, 0.25, (count, 3, 3)))


def slivers(rng, count=60):
    """Long thin triangles, whose boxes are nearly empty."""
    starts, ends = rng.uniform(-1, 1, (2, count, 3))
    return loose_triangles(np.stack([starts, ends, ends + rng.normal(0, 0.02, (count, 3))], 1))


def blob(rng, subdivisions=1):
    """A closed, dented ball."""
    vertices, faces = shapes.sphere(1.0, subdivisions)
    return vertices * rng.uniform(0.7, 1.2, (len(vertices), 1)), faces


def ring(rng):
    """A closed mesh whose centre is outside it."""
    vertices, faces = shapes.torus(0.8, 0.3, segments=10, sides=6)
    return vertices + rng.normal(0, 0.01, vertices.shape), faces


def terrain(rng, cells=7):
    """An open, hilly sheet that faces +y."""
    x, z = np.meshgrid(*[np.linspace(-1, 1, cells + 1)] * 2)
    vertices = np.stack([x, rng.normal(0, 0.12, x.shape), z], -1).reshape(-1, 3)
    grid = np.arange(len(vertices)).reshape(x.shape)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], -1)
    return vertices, quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def mixed_sizes(rng):
    """A small dense ball among a few huge triangles."""
    vertices, faces = blob(rng)
    huge = rng.normal(0, 20, (3, 3, 3))
    huge += rng.uniform(-1, 1, (3, 1, 3)) - huge.mean(axis=1, keepdims=True)
    return shapes.combine((vertices * 0.2, faces), loose_triangles(huge))


MESHES = [confetti, slivers, blob, ring, terrain, mixed_sizes]


def rigid(rng, spread=1.0):
    basis, _ = np.linalg.qr(rng.normal(size=(3, 3)))
    matrix = np.eye(4)
    matrix[:3, :3] = basis * np.sign(np.linalg.det(basis))
    matrix[:3, 3] = rng.uniform(-spread, spread, 3)
    return matrix


def stretched(rng, spread=1.0):
    return rigid(rng, spread) @ np.diag([*2 ** rng.uniform(-1.5, 1.5, 3), 1])


def sheared(rng, spread=1.0):
    shear = np.eye(4)
    shear[[0, 0, 1], [1, 2, 2]] = rng.uniform(-1, 1, 3)
    return stretched(rng, spread) @ shear


def mirrored(rng, spread=1.0):
    return sheared(rng, spread) @ np.diag([-1, 1, 1, 1])


POSES = [rigid, stretched, sheared, mirrored]


def pose_stack(rng, count, spread=1.0):
    """Poses of each kind in turn."""
    return np.array([POSES[i % len(POSES)](rng, spread) for i in range(count)])


def scattered_parts(rng, count, spread=2.0):
    """Meshes of each kind in turn, at poses of each kind."""
    matrices = pose_stack(rng, count, spread)
    return [Part(*MESHES[i % len(MESHES)](rng), matrices[i]) for i in range(count)]


def points_near(rng, triangles, count, spread):
    """Points on random triangles, moved by normal noise of deviation `spread`."""
    chosen = triangles[rng.integers(len(triangles), size=count)]
    on_surface = np.einsum("nc,ncx->nx", rng.dirichlet([1, 1, 1], count), chosen)
    return on_surface + rng.normal(0, spread, (count, 3))


def rays_near(rng, triangles, count):
    """Origins and directions, not of unit length, of rays that often hit."""
    origins = points_near(rng, triangles, count, 1.5)
    directions = unit(points_near(rng, triangles, count, 0.2) - origins)
    return origins, directions * 10 ** rng.uniform(-2, 2, (count, 1))


def capsules_near(rng, triangles, count):
    """Starts, ends and radii of capsules that often touch."""
    starts = points_near(rng, triangles, count, 0.2)
    return starts, starts + rng.normal(0, 0.15, (count, 3)), rng.uniform(0.03, 0.25, count)
