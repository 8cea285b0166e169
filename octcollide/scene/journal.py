"""What has changed in a scene, so that a subtree's last snapshot can be revised."""

from __future__ import annotations

import bisect
import operator
from collections import OrderedDict
from typing import TYPE_CHECKING, NamedTuple

from octcollide.scene.graph import Node, subtrees
from octcollide.scene.revision import SIZE_RATIO, Changes, revise
from octcollide.scene.snapshot import Part, Snapshot

if TYPE_CHECKING:
    from collections.abc import Iterable

_serial = operator.attrgetter("_serial")


class _Listing(NamedTuple):
    """The last snapshot of a subtree. The lists are in the order added."""

    snapshot: Snapshot[str]
    time: int
    identity: object  # that of the subtree's top
    nodes: list[Node]
    parts: list[Node]  # the nodes with a mesh


class Journal:
    """The latest change to each node of one scene. Hold the graph's lock to use it."""

    __slots__ = ("_entries", "_listings", "_time")

    def __init__(self) -> None:
        # The time of the change and the node's parent, oldest first.
        self._entries: OrderedDict[Node, tuple[int, Node | None]] = OrderedDict()
        self._listings: dict[Node, _Listing] = {}
        self._time = 0

    def note(self, node: Node, parent: Node | None) -> None:
        """Call this before changing or attaching a node."""
        if self._listings:
            self._time += 1
            self._entries[node] = self._time, parent
            self._entries.move_to_end(node)

    def clear(self) -> None:
        """Call this before removing a node, which changes the numbers of later ones."""
        self._listings.clear()
        self._entries.clear()

    def snapshot_of(self, top: Node) -> Snapshot[str]:
        """Give the snapshot of a subtree, and cache it there."""
        if top._cached_snapshot is None:
            top._world_matrix()
            # The listing is taken out while it changes, so that an interrupt leaves none half done.
            last = self._listings.pop(top, None)
            listing = (last and self._revised(top, last)) or self._new_listing(top)
            if len(listing.parts) > SIZE_RATIO:
                self._listings[top] = listing
            top._cached_snapshot = listing.snapshot
        return top._cached_snapshot

    def _new_listing(self, top: Node) -> _Listing:
        nodes = subtrees([top])
        parts: list[Node] = []
        snapshot: Snapshot[str] = Snapshot([], [], [])
        for node in nodes:
            node._listed = True
            if node._mesh is not None:
                snapshot.names.append(node._name)
                snapshot.meshes.append(node._mesh)
                snapshot.matrices.append(node._world_matrix())
                snapshot.identities[node._identity] = len(parts)
                parts.append(node)
        return _Listing(snapshot, self._time, top._identity, nodes, parts)

    def _revised(self, top: Node, last: _Listing) -> _Listing | None:
        if top._identity is not last.identity or (parents := self._changed_in(last)) is None:
            return None
        _mark_listed(parents.values(), top)
        # An interrupt can come between noting a node and attaching it.
        tops = [node for node, above in parents.items() if above._children.get(node._name) is node]
        nodes = subtrees(tops)
        changes = _list_again(nodes, last) if SIZE_RATIO * len(nodes) < len(last.nodes) else None
        snapshot = None if changes is None else revise(last.snapshot, changes)
        return None if snapshot is None else last._replace(snapshot=snapshot, time=self._time)

    def _changed_in(self, listing: _Listing) -> dict[Node, Node] | None:
        """Map each node changed since then to its listed parent, or give None if there are many."""
        parents: dict[Node, Node] = {}
        for count, (node, (time, parent)) in enumerate(reversed(self._entries.items())):
            if time <= listing.time:
                break
            if max(count, SIZE_RATIO * len(parents)) >= len(listing.nodes):
                return None
            if parent is not None and _index(listing.nodes, parent) is not None:
                parents[node] = parent
        return parents


def _mark_listed(nodes: Iterable[Node], top: Node) -> None:
    """Mark the paths from some nodes up to `top`."""
    marked = {top._parent}
    for start in nodes:
        node: Node | None = start
        while node is not None and node not in marked:
            node._listed = True
            marked.add(node)
            node = node._parent


def _list_again(nodes: list[Node], listing: _Listing) -> Changes[str] | None:
    """Append the nodes that are new. Give None if any listed part would change its number."""
    changes: Changes[str] = {}
    for node in nodes:
        node._listed = True
        if node._serial > listing.nodes[-1]._serial:
            listing.nodes.append(node)
        if node._mesh is not None and node._serial > listing.parts[-1]._serial:
            listing.parts.append(node)
        number = _index(listing.parts, node)
        if number is not None and node._mesh is not None:
            changes[number] = Part(node._name, node._mesh, node._world_matrix(), node._identity)
        elif number is not None or node._mesh is not None:
            return None
    return changes


def _index(nodes: list[Node], node: Node) -> int | None:
    i = bisect.bisect_left(nodes, node._serial, key=_serial)
    return i if i < len(nodes) and nodes[i] is node else None
