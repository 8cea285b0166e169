"""python-fcl, which trimesh's collision module runs on, with its OBBRSS tree."""

from importlib import metadata
from typing import Any

import fcl

from ..work.meshes import Geometry


def version() -> str:
    return f"python-fcl {metadata.version('python-fcl')}"


def build(geometry: Geometry) -> Any:
    model = fcl.BVHModel()
    model.beginModel(num_tris_=len(geometry.faces), num_vertices_=len(geometry.vertices))
    model.addSubModel(geometry.vertices, geometry.faces)
    model.endModel()
    return model


def triangle_count(model: Any) -> int:
    return int(model.num_tries_())
