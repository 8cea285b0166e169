"""Dense sampling of the motion between two poses, with SciPy's rotations."""

import numpy as np
from scipy.spatial.transform import Rotation

import octcollide as oc


def between(start, end, times):
    """Interpolate one matrix: the origin in a line, and the axes about one axis."""
    turn = Rotation.from_matrix(end[:3, :3] @ np.linalg.inv(start[:3, :3])).as_rotvec()
    matrices = np.tile(np.eye(4), (len(times), 1, 1))
    matrices[:, :3, :3] = Rotation.from_rotvec(np.outer(times, turn)).as_matrix() @ start[:3, :3]
    matrices[:, :3, 3] = start[:3, 3] + np.outer(times, end[:3, 3] - start[:3, 3])
    return matrices


def sampled(scene, times, step=0):
    """Copy a scene, with a pose for each of some times within one of its steps."""
    copy = oc.Scene()
    for name in scene:
        part = scene[name]
        matrix = (
            part.matrix if part.matrix.ndim == 2 else between(*part.matrix[step : step + 2], times)
        )
        copy.add(name, part.mesh, matrix, parent=part.parent and part.parent.name)
    return copy
