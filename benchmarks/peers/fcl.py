"""python-fcl, which trimesh's collision module runs on, with its OBBRSS tree."""

from collections.abc import Sequence
from importlib import metadata
from typing import Any

import fcl

from ..work.meshes import Floats, Geometry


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


def transforms(matrices: Floats) -> list[Any]:
    return [fcl.Transform(each[:3, :3], each[:3, 3]) for each in matrices]


class Pair:
    """Two surfaces, of which the second stays at the identity. It answers as Coal's `Pair` does."""

    def __init__(self, moving: Geometry, fixed: Geometry) -> None:
        self._model = build(moving)
        self._moving = fcl.CollisionObject(self._model)
        self._fixed = fcl.CollisionObject(build(fixed))
        self._collision = fcl.CollisionRequest(), fcl.CollisionResult()
        # No distance is under this result's 0, so python-fcl never spends time on filling it in.
        self._distance = fcl.DistanceRequest(), fcl.DistanceResult(0.0)

    def prepare(self, matrices: Floats) -> list[Any]:
        """Make an object for each pose, so that none has to be moved. They share one tree."""
        return [fcl.CollisionObject(self._model, each) for each in transforms(matrices)]

    def verdicts(self, poses: Sequence[Any]) -> list[int]:
        collide, fixed, (request, result) = fcl.collide, self._fixed, self._collision
        result.contacts.clear()
        return [collide(pose, fixed, request, result) for pose in poses]

    def verdicts_while_moving(self, moves: Sequence[Any]) -> list[int]:
        """Move one object to each of the `transforms` in turn, and test it there."""
        collide, fixed, (request, result) = fcl.collide, self._fixed, self._collision
        moving, answers = self._moving, []
        result.contacts.clear()
        for move in moves:
            moving.setTransform(move)
            answers.append(collide(moving, fixed, request, result))
        return answers

    def verdicts_from_matrices(self, matrices: Sequence[Floats]) -> list[int]:
        """The same, for a caller who has NumPy matrices."""
        collide, fixed, (request, result) = fcl.collide, self._fixed, self._collision
        moving, transform, answers = self._moving, fcl.Transform, []
        result.contacts.clear()
        for matrix in matrices:
            moving.setTransform(transform(matrix[:3, :3], matrix[:3, 3]))
            answers.append(collide(moving, fixed, request, result))
        return answers

    def distances(self, poses: Sequence[Any]) -> list[float]:
        measure, fixed, (request, result) = fcl.distance, self._fixed, self._distance
        return [measure(pose, fixed, request, result) for pose in poses]
