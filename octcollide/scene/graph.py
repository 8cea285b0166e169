"""The scene graph: parents, children, and what is cached between queries.

A node caches its world matrix, and a `Snapshot` of its subtree if that has been queried. A change
invalidates only what it affects, so a still subtree keeps its native target while another moves.
Two invariants let invalidation stop early, and each walk runs in the order that keeps them true
even if it is interrupted:

1. If a node has no world matrix, nothing below it has a world matrix or a snapshot.
2. If a node is not `_listed`, neither it nor anything above it has a snapshot.

Hold `lock` to change a tree or to work out anything from it. What a node caches is immutable and
may be read without it. Nothing recurses, so trees may be of any depth.
"""

from __future__ import annotations

import itertools
import os
import threading
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar

from octcollide import _core
from octcollide.matrices import IDENTITY
from octcollide.scene.metadata import NO_METADATA, Metadata

if TYPE_CHECKING:
    from collections.abc import Collection

    from octcollide.matrices import Floats
    from octcollide.mesh import Mesh
    from octcollide.scene.frames import Lineage
    from octcollide.scene.snapshot import Snapshot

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
    metadata: Metadata = NO_METADATA


class Node:
    """A place in the tree. Its members are private because `SceneObject` inherits them."""

    __slots__ = (
        "_cached_snapshot",
        "_children",
        "_identity",
        "_lineage",
        "_listed",
        "_matrix",
        "_mesh",
        "_metadata",
        "_name",
        "_parent",
        "_serial",
        "_world",
    )

    def __init__(self, name: str, mesh: Mesh | None, matrix: Floats, metadata: Metadata) -> None:
        self._name = name
        self._metadata = metadata
        self._mesh = mesh
        self._matrix = matrix
        self._serial = next(_serials)
        self._parent: Self | None = None
        self._children: dict[str, Self] = {}
        self._world: Floats | None = None
        self._identity: object = None
        self._cached_snapshot: Snapshot[str] | None = None
        self._listed = False
        self._lineage: Lineage | None = None

    def _attach(self, parent: Self) -> None:
        parent._invalidate_snapshots()
        self._parent = parent
        parent._children[self._name] = self

    def _detach(self) -> None:
        if self._parent is not None:
            self._invalidate()
            del self._parent._children[self._name]
            self._parent = None

    def _invalidate(self) -> None:
        """Drop all that depends on this node. Call it before changing the node."""
        self._invalidate_snapshots()
        if self._world is None:
            return
        placed = [self]
        for node in placed:
            node._cached_snapshot = None
            if node._children:
                placed += [child for child in node._children.values() if child._world is not None]
        for node in reversed(placed):
            node._world = None

    def _invalidate_snapshots(self) -> None:
        listed = []
        node: Node | None = self
        while node is not None and node._listed:
            node._cached_snapshot = None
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
        Row(node._name, index[node._parent], node._mesh, node._matrix, node._metadata)
        if node._parent in index
        else Row(node._name, None, node._mesh, node._world_matrix(), node._metadata)
        for node in nodes
    ]
