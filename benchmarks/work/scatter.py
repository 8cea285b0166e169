"""Random poses of a pair, of no particular class."""

import numpy as np
from scipy.spatial.transform import Rotation

from .meshes import Floats
from .pairs import Pair


def scattered_poses(pair: Pair, count: int) -> Floats:
    """Turn the moving mesh at random, and centre it within its diagonal of a fixed vertex."""
    return _poses_around(pair, pair.fixed.vertices, pair.moving.size, count)


def overlapping_poses(pair: Pair, count: int) -> Floats:
    """Turn the moving mesh at random, with the two centres within 0.35 of its diagonal."""
    center = pair.fixed.vertices.mean(axis=0, keepdims=True)
    return _poses_around(pair, center, 0.35 * pair.moving.size, count)


def _poses_around(pair: Pair, points: Floats, radius: float, count: int) -> Floats:
    rng = np.random.default_rng(0)
    rotations = Rotation.from_quat(rng.normal(size=(count, 4))).as_matrix()
    offsets = rng.normal(size=(count, 3))
    offsets *= (rng.uniform(0, radius, count) / np.linalg.norm(offsets, axis=1))[:, None]
    centers = rng.choice(points, count) + offsets
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = rotations
    matrices[:, :3, 3] = centers - rotations @ pair.moving.vertices.mean(axis=0)
    return matrices
