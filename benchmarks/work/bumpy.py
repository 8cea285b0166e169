"""A bumpy ball at any resolution, with a formula for the smooth shape that it stands for."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_RADIUS = 0.27  # for a diagonal of about 1
_BUMP_HEIGHT = 0.02


def ball(triangles: int) -> tuple[Floats, NDArray[np.int64]]:
    """Make a closed mesh of about so many triangles, from a grid on each side of a cube."""
    cells = round(np.sqrt(triangles / 12))
    lattice, faces = _cube_grid(cells)
    directions = np.tan((lattice / cells - 0.5) * np.pi / 2)  # equal angles, for even triangles
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return directions * _radius_toward(directions)[:, None], faces


def height(points: Floats) -> Floats:
    """How far each point is above the smooth surface, along its line from the centre."""
    lengths = np.linalg.norm(points, axis=-1)
    heights: Floats = lengths - _radius_toward(points / lengths[..., None])
    return heights


def flatness_error(vertices: Floats, faces: NDArray[np.int64]) -> float:
    """Bound how far a ball's faces stray from the smooth surface, by a sample and a margin."""
    rng = np.random.default_rng(0)
    corners = vertices[rng.choice(faces, 100_000)]
    points = np.einsum("nk,nkj->nj", rng.dirichlet([1, 1, 1], len(corners)), corners)
    return 1.25 * float(np.abs(height(points)).max())


def _radius_toward(directions: Floats) -> Floats:
    """Opposite directions get the same, which keeps the mean of the vertices at the centre."""
    x, y, z = np.moveaxis(directions, -1, 0)
    radii: Floats = _RADIUS + _BUMP_HEIGHT * np.sin(9 * x) * np.sin(8 * y) * np.cos(7 * z)
    return radii


def _cube_grid(cells: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The whole-number points on the sides of a cube from 0 to `cells`, and outward faces."""
    shape = (cells + 1,) * 3
    u, v = np.indices(shape[:2])
    top, bottom = (u, v, np.full_like(u, cells)), (v, u, np.zeros_like(u))
    sides = [side[turn:] + side[:turn] for side in (top, bottom) for turn in range(3)]
    keys = np.stack([np.ravel_multi_index(side, shape) for side in sides])
    distinct, ids = np.unique(keys, return_inverse=True)
    ids = ids.reshape(keys.shape)
    a, b, c, d = ids[:, :-1, :-1], ids[:, 1:, :-1], ids[:, 1:, 1:], ids[:, :-1, 1:]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    return np.column_stack(np.unravel_index(distinct, shape)), faces
