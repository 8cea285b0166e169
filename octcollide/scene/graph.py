"""The tree beneath a scene: who hangs from whom, and what is remembered between queries.

A node remembers its world matrix, and the `Parts` of its subtree if that has been queried. A change
forgets only what it affects, so a still subtree keeps its native target while another one moves.
Two rules let the forgetting stop early, and each walk runs in the order that keeps them true even
if it is interrupted:

1. If a node has no world matrix, nothing below it has a world matrix or parts.
2. If a node is not `_listed`, neither it nor anything above it has parts.

Hold `lock` to change a tree or to work out anything from it. What a node remembers is immutable and
may be read without it. Nothing recurses, so trees may be of any depth.
"""

from __future__ import annotations

import itertools
import os
import threading
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar

from octcollide import _core
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from octcollide.matrices import Floats
    from octcollide.mesh import Mesh

# One lock serves all scenes, so that a fork can wait for it and never copy a half-made change.
lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
    )

_serials = itertools.count()

Shape = TypeVar("Shape")


class Row(NamedTuple, Generic[Shape]):
    """One object of a scene written as a flat list. `parent` is the index of an earlier row."""

    name: str
    parent: int | None
    mesh: Shape | None
    matrix: Floats


class Parts:
    """The objects of a subtree that have a mesh, in the order added, as they stood at one moment.

    `matrices` are world matrices. `identities` maps each object's identity to its name; a selection
    shares its objects' identities with the scene that it came from until either side changes them.
    """

    __slots__ = ("_native", "identities", "matrices", "meshes", "names")

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.names: list[str] = []
        self.meshes: list[Mesh] = []
        self.matrices: list[Floats] = []
        self.identities: dict[object, str] = {}
        self._native: _core.Target | None = None
        for node in nodes:
            if node._mesh is not None:
                self.names.append(node._name)
                self.meshes.append(node._mesh)
                self.matrices.append(node._world_matrix())
                self.identities[node._identity] = node._name

    def native(self) -> _core.Target:
        """Give the target that queries run on. Threads that race here build equal ones."""
        if self._native is None:
            cores = [mesh._core for mesh in self.meshes]
            self._native = _core.Target(cores, self.matrices, self.names)
        return self._native

    def checked(self) -> Self:
        """Raise as a query would: products of good matrices can be singular or out of range."""
        self.native()
        return self


class Node:
    """A place in the tree. Its members are private because `SceneObject` inherits them."""

    __slots__ = (
        "_children",
        "_identity",
        "_listed",
        "_matrix",
        "_mesh",
        "_name",
        "_parent",
        "_remembered_parts",
        "_serial",
        "_world",
    )

    def __init__(self, name: str, mesh: Mesh | None, matrix: Floats) -> None:
        self._name = name
        self._mesh = mesh
        self._matrix = matrix
        self._serial = next(_serials)
        self._parent: Self | None = None
        self._children: dict[str, Self] = {}
        self._world: Floats | None = None
        self._identity: object = None
        self._remembered_parts: Parts | None = None
        self._listed = False

    def _attach(self, parent: Self) -> None:
        parent._forget_parts()
        self._parent = parent
        parent._children[self._name] = self

    def _detach(self) -> None:
        if self._parent is not None:
            self._forget()
            del self._parent._children[self._name]
            self._parent = None

    def _forget(self) -> None:
        """Drop all that depends on this node. Call it before changing the node."""
        self._forget_parts()
        if self._world is None:
            return
        placed = [self]
        for node in placed:
            node._remembered_parts = None
            if node._children:
                placed += [child for child in node._children.values() if child._world is not None]
        for node in reversed(placed):
            node._world = None

    def _forget_parts(self) -> None:
        listed = []
        node: Node | None = self
        while node is not None and node._listed:
            node._remembered_parts = None
            listed.append(node)
            node = node._parent
        for node in listed:
            node._listed = False

    def _world_matrix(self) -> Floats:
        if self._world is not None:
            return self._world
        unplaced = []
        above: Node | None = self
        while above is not None and above._world is None:
            unplaced.append(above)
            above = above._parent
        world = IDENTITY if above is None else above._world_matrix()
        for node in reversed(unplaced):
            world = node._composed_with(world)
            node._identity = object()
            node._world = world
        return world

    def _composed_with(self, above: Floats) -> Floats:
        if above is IDENTITY:
            return self._matrix
        if self._matrix is IDENTITY:
            return above
        try:
            return _core.compose(above, self._matrix)
        except ValueError as error:
            raise ValueError(f"{self._name!r} cannot be placed under its parent: {error}") from None

    def _subtree_parts(self) -> Parts:
        if self._remembered_parts is None:
            self._world_matrix()
            nodes = subtrees([self])
            for node in nodes:
                node._listed = True
            self._remembered_parts = Parts(nodes)
        return self._remembered_parts


AnyNode = TypeVar("AnyNode", bound=Node)


def subtrees(tops: Collection[AnyNode]) -> list[AnyNode]:
    """List some nodes and all below them, each once, in the order added: parents come first."""
    seen = set(tops)
    nodes = list(seen)
    for node in nodes:
        if node._children:
            nodes += [child for child in node._children.values() if child not in seen]
    return sorted(nodes, key=lambda node: node._serial)


def rows_of(nodes: list[AnyNode]) -> list[Row[Mesh]]:
    """Flatten nodes, given parents first. One whose parent is left out keeps its world matrix."""
    index: dict[AnyNode | None, int] = {node: i for i, node in enumerate(nodes)}
    return [
        Row(node._name, index[node._parent], node._mesh, node._matrix)
        if node._parent in index
        else Row(node._name, None, node._mesh, node._world_matrix())
        for node in nodes
    ]
