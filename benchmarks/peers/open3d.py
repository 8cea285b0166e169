"""Embree through Open3D's RaycastingScene, held to one thread."""

from typing import Any

import numpy as np
import open3d
from numpy.typing import NDArray

from ..work.meshes import Floats, Geometry


def version() -> str:
    return f"Open3D {open3d.__version__}"


class Scene:
    """One mesh, with its tree built. It answers as the embreex `Scene` does."""

    def __init__(self, geometry: Geometry) -> None:
        self._scene: Any = open3d.t.geometry.RaycastingScene(nthreads=1)
        vertices, faces = geometry.vertices.astype(np.float32), geometry.faces.astype(np.uint32)
        self._scene.add_triangles(*map(open3d.core.Tensor.from_numpy, (vertices, faces)))
        self.first_hits(self.prepare(np.zeros((1, 3)), np.ones((1, 3))))  # builds the tree

    @staticmethod
    def prepare(origins: Floats, directions: Floats) -> Any:
        return open3d.core.Tensor.from_numpy(np.hstack([origins, directions], dtype=np.float32))

    def first_hits(self, rays: Any) -> NDArray[np.float32]:
        return np.asarray(self._scene.cast_rays(rays, nthreads=1)["t_hit"].numpy())

    def blocked(self, rays: Any) -> NDArray[np.bool_]:
        return np.asarray(self._scene.test_occlusions(rays, tfar=1.0, nthreads=1).numpy())

    @staticmethod
    def prepare_points(points: Floats) -> Any:
        return open3d.core.Tensor.from_numpy(points.astype(np.float32))

    def closest_points(self, points: Any) -> NDArray[np.float32]:
        """Find each point's nearest face and the nearest point on it, and return that point."""
        return np.asarray(self._scene.compute_closest_points(points, nthreads=1)["points"].numpy())

    def signed_distances(self, points: Floats) -> NDArray[np.float32]:
        """Negative inside. The sign is a vote of several rays, since any one may leak."""
        query = self.prepare_points(points)
        return np.asarray(self._scene.compute_signed_distance(query, 1, nsamples=5).numpy())
