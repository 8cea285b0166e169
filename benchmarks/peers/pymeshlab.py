"""MeshLab's filter for self-intersecting faces."""

from importlib import metadata

import numpy as np
import pymeshlab
from numpy.typing import NDArray

from ..timing import Side, timed
from ..work.meshes import Geometry

NAME = "PyMeshLab"


def version() -> str:
    return f"{NAME} {metadata.version('pymeshlab')}"


def self_intersecting_faces(geometry: Geometry) -> Side:
    """A side that answers with face numbers. Copying the mesh in and them out is not timed."""
    meshes = pymeshlab.MeshSet()
    meshes.add_mesh(pymeshlab.Mesh(geometry.vertices, geometry.faces))

    def side() -> tuple[float, NDArray[np.intp]]:
        seconds, _ = timed(meshes.compute_selection_by_self_intersections_per_face)()
        return seconds, np.flatnonzero(meshes.current_mesh().face_selection_array())

    return side
