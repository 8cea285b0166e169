"""Embree through embreex, which casts on the calling thread."""

from importlib import metadata
from typing import Any

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene
from numpy.typing import NDArray

from ..work.meshes import Floats, Geometry


def version() -> str:
    return f"embreex {metadata.version('embreex')}"


class Scene:
    """One mesh, with its tree built. Embree's robust mode is slower, and leaks less."""

    def __init__(self, geometry: Geometry, *, robust: bool = False) -> None:
        self._scene = EmbreeScene(robust=robust)
        vertices, faces = geometry.vertices.astype(np.float32), geometry.faces.astype(np.int32)
        TriangleMesh(self._scene, vertices, faces)
        self.first_hits(self.prepare(np.zeros((1, 3)), np.ones((1, 3))))  # builds the tree

    @staticmethod
    def prepare(origins: Floats, directions: Floats) -> Any:
        """Put rays in the form that the queries take."""
        return np.array(origins, np.float32, order="C"), np.array(directions, np.float32, order="C")

    def first_hits(self, rays: Any) -> NDArray[np.float32]:
        """Find each ray's first face, normal and distance, and return the distance or inf."""
        return np.asarray(self._scene.run(*rays, dists=np.inf, output=True)["tfar"])

    def blocked(self, rays: Any) -> NDArray[np.bool_]:
        """Tell which rays hit anything within the length of their direction."""
        return np.asarray(self._scene.run(*rays, dists=1.0, query="OCCLUDED") >= 0)
