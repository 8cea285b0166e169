"""Pinocchio, which places a robot's shapes and has Coal test them."""

from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import Any, TypeAlias

import coal
import numpy as np
import pinocchio as pin

from ..work import robots
from ..work.meshes import Floats

# A way to get a verdict for each row of configurations.
Way: TypeAlias = Callable[[Floats], Any]

# Of the other managers, DynamicAABBTreeArray gives wrong verdicts, and the `Tree` ones are slower.
_MANAGERS = {
    "AABB tree": pin.BroadPhaseManager_DynamicAABBTreeCollisionManager,
    "sweep and prune": pin.BroadPhaseManager_SSaPCollisionManager,
    "all boxes": pin.BroadPhaseManager_NaiveCollisionManager,
}


def version() -> str:
    return f"Pinocchio {metadata.version('pin')} with Coal {metadata.version('coal')}"


class Cell:
    """A robot among boxes, which are Coal's primitives. It loads the URDF and SRDF itself."""

    def __init__(
        self,
        model: robots.Model,
        boxes: list[robots.Box],
        *,
        self_pairs: bool = True,
        fixed_links: bool = True,
    ) -> None:
        urdf, packages = str(robots.folder() / model.urdf), [str(robots.folder().parents[1])]
        self._model = pin.buildModelFromUrdf(urdf, mimic=True)
        self._data = self._model.createData()
        self._shapes = shapes = pin.buildGeomFromUrdf(
            self._model, urdf, pin.COLLISION, package_dirs=packages
        )
        if self_pairs:
            shapes.addAllCollisionPairs()
            pin.removeCollisionPairs(self._model, shapes, str(robots.folder() / model.srdf))
        own = [
            number
            for number, shape in enumerate(shapes.geometryObjects)
            if fixed_links or shape.parentJoint > 0
        ]
        for name, size, matrix in boxes:
            box = pin.GeometryObject(name, 0, 0, pin.SE3(matrix), coal.Box(*size))
            number = shapes.addGeometryObject(box)
            for part in own:
                shapes.addCollisionPair(pin.CollisionPair(part, number))
        self._state = shapes.createData()
        for request in self._state.collisionRequests:
            request.enable_contact = False
            request.break_distance = 0
        for request in self._state.distanceRequests:
            request.enable_signed_distance = False
        joints = (self._model.joints[self._model.getJointId(name)] for name in model.robot.joints)
        self._order = np.argsort([joint.idx_q for joint in joints])

    def prepare(self, q: Floats) -> Floats:
        """Put the columns in Pinocchio's order."""
        return np.ascontiguousarray(q[:, self._order])

    def single_ways(self) -> dict[str, Way]:
        """Give a loop of calls for each broad phase. Each stops at the first collision."""
        return {
            name: partial(self._verdicts, manager(self._model, self._shapes, self._state))
            for name, manager in _MANAGERS.items()
        }

    def ways(self) -> dict[str, Way]:
        """Give those, and the one call that takes a batch."""
        pool = pin.BroadPhaseManagerPool_DynamicAABBTreeCollisionManager(
            self._model, self._shapes, 1
        )
        batch = {"batch call": lambda q: pin.computeCollisionsInParallel(1, pool, q.T, True)}
        return self.single_ways() | batch

    def distances(self, q: Floats) -> list[float]:
        measure = partial(pin.computeDistances, self._model, self._data, self._shapes, self._state)
        results = self._state.distanceResults
        return [max(0, results[measure(row)].min_distance) for row in q]

    def _verdicts(self, manager: Any, q: Floats) -> list[bool]:
        collides, model, data = pin.computeCollisions, self._model, self._data
        return [collides(model, data, manager, row, True) for row in q]
