"""CGAL's exact test for self-intersection, through libigl, held to one thread."""

import os
from importlib import metadata

import numpy as np
from igl.copyleft import cgal
from numpy.typing import NDArray

from ..work.meshes import Geometry

NAME = "libigl"

os.environ["IGL_NUM_THREADS"] = "1"  # read at its first parallel loop


def version() -> str:
    return f"{NAME} {metadata.version('libigl')}"


def self_intersections(geometry: Geometry) -> NDArray[np.int64]:
    """Give the pairs of faces, in no set order."""
    found = cgal.remesh_self_intersections(geometry.vertices, geometry.faces, detect_only=True)
    return np.reshape(found[2], (-1, 2))
