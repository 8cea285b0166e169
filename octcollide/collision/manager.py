"""`CollisionManager`, and making one of a scene."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide import _core
from octcollide._base import foreign
from octcollide.collision.change_log import ChangeLog
from octcollide.collision.contacts import contacts_between
from octcollide.collision.data import ContactData, DistanceData
from octcollide.collision.pair_search import Pair, are_in_order, colliding_pairs, nearest_pair
from octcollide.matrices import IDENTITY
from octcollide.mesh import Body, Mesh, MeshLike, is_geometry, is_mesh_like
from octcollide.scene import Scene
from octcollide.scene.conversion import is_trimesh_scene
from octcollide.scene.snapshot import Snapshot

if TYPE_CHECKING:
    from collections.abc import Hashable

    import trimesh
    from numpy.typing import ArrayLike


# What trimesh calls the mesh of a `_single` query.
_EXTERNAL: Hashable = "__external"

# By the id of the object that each was made from.
_converted: weakref.WeakValueDictionary[int, Mesh] = weakref.WeakValueDictionary()


class CollisionManager:
    """Named, placed meshes, to be tested against one another, another manager or one more mesh.

    A `mesh` is a ``trimesh.Trimesh``, a `Mesh` or anything with ``.vertices`` and ``.faces``. A
    `transform` is a (4, 4) matrix, by default the identity. A query returns its answer alone, or
    with `return_names` or `return_data` a tuple of the answer, the names and the data, less what
    was not asked for.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide.collision import CollisionManager
    >>> manager, cube = CollisionManager(), oc.Mesh(*oc.shapes.box(0, 1))
    >>> _ = manager.add_object("crate", cube)
    >>> manager.in_collision_single(cube, oc.transform([0.5, 0, 0]), return_names=True)
    (True, {'crate'})
    >>> manager.set_transform("crate", oc.transform([4, 0, 0]))
    >>> manager.min_distance_single(cube, return_name=True)
    (3.0, 'crate')
    >>> _ = manager.add_object("lid", cube, oc.transform([4, 0, 1.5]))
    >>> manager.in_collision_internal(), manager.min_distance_internal()
    (False, 0.5)
    >>> robot = CollisionManager()
    >>> _ = robot.add_object("hand", cube, oc.transform([4, 0, 2]))
    >>> manager.in_collision_other(robot, return_names=True)
    (True, {('lid', 'hand')})
    >>> manager.remove_object("lid")
    >>> manager.min_distance_other(robot)
    1.0
    """

    # A default on the class, since pickles from 0.1.0 lack it.
    _log: ChangeLog | None = None

    def __init__(self) -> None:
        self._bodies: dict[Hashable, Body] = {}
        self._last_probe: Body | None = None

    def add_object(
        self, name: Hashable, mesh: MeshLike, transform: ArrayLike | None = None
    ) -> Body:
        """Add a copy of a mesh, in place of any object of that name, and return it as placed."""
        body = _place(mesh, transform)
        self._change(name, body)
        return body

    def remove_object(self, name: Hashable) -> None:
        """Take an object out."""
        self._find(name)
        self._change(name, None)

    def set_transform(self, name: Hashable, transform: ArrayLike) -> None:
        """Move an object: `transform` replaces its matrix."""
        self.add_object(name, self._find(name).mesh, transform)

    def in_collision_single(
        self,
        mesh: MeshLike,
        transform: ArrayLike | None = None,
        return_names: bool = False,
        return_data: bool = False,
    ) -> Any:
        """Tell whether a mesh collides with any object.

        Returns
        -------
        is_collision : bool
        names : set
            The objects that it collides with.
        contacts : list of ContactData
        """
        own, probe = self._snapshot(), self._probe(mesh, transform)
        if not (return_names or return_data):
            return bool(_core.collides(own.native(), probe._native, None, 0.0))
        pairs = list(colliding_pairs(own, Snapshot.of_body(_EXTERNAL, probe)))
        names = {pair.names[0] for pair in pairs}
        return _collision_answer(pairs, names, return_names, return_data)

    def in_collision_internal(self, return_names: bool = False, return_data: bool = False) -> Any:
        """Tell whether any two of the objects collide.

        Returns
        -------
        is_collision : bool
        names : set of tuple
            The pairs that collide, each in sorted order.
        contacts : list of ContactData
        """
        own = self._snapshot()
        if not (return_names or return_data):
            return bool(_core.collides(own.native(), None, None, 0.0))
        pairs = [pair.in_order() for pair in colliding_pairs(own, None)]
        return _collision_answer(pairs, {pair.names for pair in pairs}, return_names, return_data)

    def in_collision_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """Tell whether any object collides with one of another manager's.

        Returns
        -------
        is_collision : bool
        names : set of tuple
            The pairs that collide, each with this manager's object first.
        contacts : list of ContactData
        """
        own, other = self._snapshot(), _snapshot_of(other_manager)
        if not (return_names or return_data):
            return bool(_core.collides(own.native(), other.native(), None, 0.0))
        pairs = list(colliding_pairs(own, other))
        return _collision_answer(pairs, {pair.names for pair in pairs}, return_names, return_data)

    def min_distance_single(
        self,
        mesh: MeshLike,
        transform: ArrayLike | None = None,
        return_name: bool = False,
        return_data: bool = False,
    ) -> Any:
        """Measure the least distance from a mesh to any object.

        Returns
        -------
        distance : float
            Where solids overlap, minus the greatest depth.
        name : hashable
            The nearest object.
        data : DistanceData
        """
        probe = Snapshot.of_body(_EXTERNAL, self._probe(mesh, transform))
        names, separation = nearest_pair(self._snapshot(), probe)
        data = DistanceData((names[0], _EXTERNAL), separation)
        return _answer(data.distance, (return_name, names[0]), (return_data, data))

    def min_distance_internal(
        self, name: Hashable | None = None, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """Measure the least distance between any two objects, or from object `name` to the rest.

        Returns
        -------
        distance : float
            Where solids overlap, minus the greatest depth.
        names : tuple
            The nearest pair, in sorted order.
        data : DistanceData
        """
        if name is None:
            names, separation = nearest_pair(self._snapshot(), None)
        else:
            rest = dict(self._bodies)
            one = {name: self._find(name)}
            del rest[name]
            names, separation = nearest_pair(Snapshot.of_bodies(one), Snapshot.of_bodies(rest))
        data = DistanceData(names, separation)
        in_order = names if are_in_order(*names) else names[::-1]
        return _answer(data.distance, (return_names, in_order), (return_data, data))

    def min_distance_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """Measure the least distance from any object to one of another manager's.

        Returns
        -------
        distance : float
            Where solids overlap, minus the greatest depth.
        names : tuple
            The nearest pair, with this manager's object first.
        data : DistanceData
        """
        names, separation = nearest_pair(self._snapshot(), _snapshot_of(other_manager))
        data = DistanceData(names, separation)
        return _answer(data.distance, (return_names, names), (return_data, data))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_log": None, "_last_probe": None}

    def _find(self, name: Hashable) -> Body:
        if name not in self._bodies:
            raise ValueError(f"name is {name!r}, which is not in the collision manager.")
        return self._bodies[name]

    def _change(self, name: Hashable, body: Body | None) -> None:
        # The log is taken out meanwhile, so that an interrupt cannot leave it behind the bodies.
        log = self._log
        self._log = None
        if body is None:
            del self._bodies[name]
        else:
            self._bodies[name] = body
        if log is not None and log.note(name, body):
            self._log = log

    def _snapshot(self) -> Snapshot[Hashable]:
        log = self._log
        if log is None or (log.changes and not log.apply()):
            log = ChangeLog(self._bodies)
            self._log = log
        return log.snapshot

    def _probe(self, mesh: MeshLike, transform: ArrayLike | None) -> Body:
        # Holding on to it keeps its octree, for a loop that tries one mesh at many poses.
        body = _place(mesh, transform)
        self._last_probe = body
        return body


def scene_to_collision(
    scene: trimesh.Scene | Scene,
) -> tuple[CollisionManager, dict[Hashable, Body]]:
    """Make a manager with an object for each node of a scene that has a mesh.

    Returns
    -------
    manager : CollisionManager
    objects : dict
        Each node's `Body`, by the node's name.

    Examples
    --------
    >>> import trimesh
    >>> from octcollide.collision import scene_to_collision
    >>> scene = trimesh.Scene({"ball": trimesh.creation.icosphere(), "box": trimesh.creation.box()})
    >>> manager, objects = scene_to_collision(scene)
    >>> manager.in_collision_internal(), sorted(objects)
    (True, ['ball', 'box'])
    """
    manager = CollisionManager()
    if isinstance(scene, Scene):
        for name in scene.names:
            body = scene[name].body
            manager.add_object(name, body.mesh, body.matrix)
    elif is_trimesh_scene(scene):
        for node in scene.graph.nodes_geometry:
            matrix, geometry = scene.graph[node]
            if is_mesh_like(mesh := scene.geometry.get(geometry)):
                manager.add_object(node, mesh, matrix)
    else:
        raise TypeError(
            f"scene is of type {type(scene).__name__}; it must be a trimesh.Scene or a Scene."
        )
    return manager, dict(manager._bodies)


def _snapshot_of(manager: CollisionManager) -> Snapshot[Hashable]:
    if not isinstance(manager, CollisionManager):
        kind = type(manager)
        raise TypeError(
            f"other_manager is of type {kind.__module__}.{kind.__name__}; it must be an "
            "octcollide.collision.CollisionManager."
        )
    return manager._snapshot()


def _place(mesh: MeshLike, transform: ArrayLike | None) -> Body:
    matrix = IDENTITY if transform is None else _core.checked_matrix(transform, "transform")
    if matrix.ndim != 2:
        raise ValueError(
            f"transform has shape {matrix.shape}; it must be (4, 4). For a stack of poses use "
            "octcollide.collides or octcollide.check."
        )
    return _convert(mesh).at(matrix)


def _convert(mesh: MeshLike) -> Mesh:
    """Make a `Mesh`, or find the one that was made from this object, if that is unchanged."""
    if isinstance(mesh, Mesh):
        return mesh
    if not is_geometry(mesh):
        raise TypeError(
            f"mesh is of type {type(mesh).__name__}; it must be a trimesh.Trimesh, a Mesh, or "
            "anything with .vertices and .faces."
        )
    known, arrays = _converted.get(id(mesh)), foreign.read(mesh)
    if not (
        known is not None
        and np.array_equal(known.vertices, arrays.vertices)
        and np.array_equal(known.faces, arrays.faces)
    ):
        known = Mesh(arrays)
        _converted[id(mesh)] = known
    return known


def _collision_answer(
    pairs: list[Pair], names: object, return_names: bool, return_data: bool
) -> Any:
    contacts = [
        ContactData(pair.names, contact)
        for pair in (pairs if return_data else [])
        for contact in contacts_between(*pair.bodies)
    ]
    return _answer(bool(pairs), (return_names, names), (return_data, contacts))


def _answer(first: object, *extras: tuple[bool, object]) -> Any:
    wanted = [extra for is_wanted, extra in extras if is_wanted]
    return (first, *wanted) if wanted else first
