"""Coal, the successor of hpp-fcl, with its OBBRSS tree."""

from collections.abc import Sequence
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
        self._collision[0].enable_contact = False
        self._distance = coal.DistanceRequest(), coal.DistanceResult()
        self._distance[0].enable_signed_distance = False
        self._identity = coal.Transform3s.Identity()

    @staticmethod
    def prepare(matrices: Floats) -> list[Any]:
        """Put a stack of poses in the form that `verdicts` and `distances` take."""
        return [coal.Transform3s(each[:3, :3].copy(), each[:3, 3].copy()) for each in matrices]

    def verdicts(self, poses: Sequence[Any]) -> list[int]:
        """Give 1 for each pose where the surfaces meet, and 0 for the others."""
        return self._ask(self._collide, *self._collision, poses)

    def distances(self, poses: Sequence[Any]) -> list[float]:
        return self._ask(self._measure, *self._distance, poses)

    def collides(self, matrix: Floats) -> bool:
        return bool(self.verdicts(self.prepare(matrix[None]))[0])

    def distance(self, matrix: Floats) -> float:
        return self.distances(self.prepare(matrix[None]))[0]

    def _ask(self, query: Any, request: Any, result: Any, poses: Sequence[Any]) -> list[Any]:
        identity, clear = self._identity, result.clear
        answers = []
        for pose in poses:
            clear()
            answers.append(query(pose, identity, request, result))
        return answers
