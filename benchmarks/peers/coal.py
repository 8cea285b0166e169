"""Coal, the successor of hpp-fcl, with its OBBRSS tree."""

from importlib import metadata
from typing import Any

import coal

from ..work.meshes import Floats, Geometry


def version() -> str:
    return f"Coal {metadata.version('coal')}"


def build(geometry: Geometry) -> Any:
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(geometry.faces), len(geometry.vertices))
    model.addVertices(geometry.vertices)
    model.addTriangles(geometry.faces)
    model.endModel()
    return model


def triangle_count(model: Any) -> int:
    return int(model.num_tris)


class Pair:
    """Queries between the surface of a mesh at a rigid pose and that of one at the identity."""

    def __init__(self, moving: Geometry, fixed: Geometry) -> None:
        self._models = build(moving), build(fixed)
        self._collide = coal.ComputeCollision(*self._models)
        self._measure = coal.ComputeDistance(*self._models)
        self._collision = coal.CollisionRequest(), coal.CollisionResult()
        self._collision[0].break_distance = 0
        self._distance = coal.DistanceRequest(), coal.DistanceResult()
        self._identity = coal.Transform3s.Identity()

    def collides(self, matrix: Floats) -> bool:
        self._collision[1].clear()
        return bool(self._collide(_transform(matrix), self._identity, *self._collision))

    def distance(self, matrix: Floats) -> float:
        self._distance[1].clear()
        return float(self._measure(_transform(matrix), self._identity, *self._distance))


def _transform(matrix: Floats) -> Any:
    return coal.Transform3s(matrix[:3, :3].copy(), matrix[:3, 3].copy())
