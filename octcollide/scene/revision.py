"""Snapshots that share an earlier one, and list only the parts that differ from it.

Revisions form a chain in which each lists under a sixteenth as many parts as the one before, and
one that would list more absorbs it. So the chain stays short, and the mean cost of a change grows
with the logarithm of the size. This is the logarithmic method of Bentley and Saxe, "Decomposable
searching problems I: static-to-dynamic transformation" (1980).
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from octcollide.matrices import IDENTITY
from octcollide.mesh import Mesh
from octcollide.scene.snapshot import Name, Part, Snapshot

if TYPE_CHECKING:
    from octcollide import _core

# A higher ratio makes fewer trees for a query to walk, and more work for a change.
SIZE_RATIO = 16

# New parts by their numbers. None removes a part and leaves its number unused.
Changes: TypeAlias = dict[int, Part[Name] | None]


def revise(snapshot: Snapshot[Name], changes: Changes[Name]) -> Snapshot[Name] | None:
    """Apply changes, or give None where a new snapshot should be taken instead.

    Numbers past the end must follow on from it without a gap.
    """
    if not changes:
        return snapshot
    # A snapshot that has no native target may hold a matrix that was refused.
    if snapshot._native is None or _involve_a_stack(snapshot, changes):
        return None
    size = max(snapshot.size, max(changes) + 1)
    while isinstance(snapshot, Revision) and SIZE_RATIO * len(changes) >= len(snapshot.changes):
        changes = snapshot.changes | changes
        snapshot = snapshot.earlier
    if not isinstance(snapshot, Revision) and SIZE_RATIO * len(changes) >= snapshot.size:
        return None
    return Revision(snapshot, dict(sorted(changes.items())), size)


class Revision(Snapshot[Name]):
    """An earlier snapshot with changes, which are in the order of their numbers.

    The lists of a `Snapshot` are made when one is first read, which no single query does. They
    leave out removed parts, so after a removal only `part` goes by the native target's numbers.
    """

    __slots__ = ("_numbers", "_size", "changes", "earlier")

    def __init__(self, earlier: Snapshot[Name], changes: Changes[Name], size: int) -> None:
        self.earlier = earlier
        self.changes = changes
        self._size = size
        self._numbers = {part.identity: number for number, part in changes.items() if part}
        self._native = None

    @property
    def size(self) -> int:
        return self._size

    def part(self, number: int) -> Part[Name]:
        if number in self.changes:
            return self.changes[number] or _removed_part()
        return self.earlier.part(number)

    def number_of(self, identity: object) -> int | None:
        if identity in self._numbers:
            return self._numbers[identity]
        number = self.earlier.number_of(identity)
        return None if number in self.changes else number

    def native(self) -> _core.Target:
        if self._native is None:
            parts = [part or _removed_part() for part in self.changes.values()]
            self._native = self.earlier.native().revised(
                list(self.changes),
                [part.mesh._core for part in parts],
                [part.matrix for part in parts],
                [part.name for part in parts],
            )
        return self._native

    if not TYPE_CHECKING:  # A type checker that saw this would allow any attribute.

        def __getattr__(self, name: str) -> Any:
            if name not in Snapshot.__slots__:
                raise AttributeError(name)
            self._make_lists()
            return object.__getattribute__(self, name)

    def _make_lists(self) -> None:
        changes: Changes[Name] = {}
        base: Snapshot[Name] = self
        while isinstance(base, Revision):
            changes = base.changes | changes
            base = base.earlier
        removed = {number for number, part in changes.items() if part is None}

        def patched(column: Any, field: str) -> list[Any]:
            cells = [*column, *[None] * (self._size - len(column))]
            for number, part in changes.items():
                cells[number] = getattr(part, field, None)
            return [cell for i, cell in enumerate(cells) if i not in removed] if removed else cells

        self.names = patched(base.names, "name")
        self.meshes = patched(base.meshes, "mesh")
        self.matrices = patched(base.matrices, "matrix")
        self.bodies = patched(base.bodies, "body") if base.bodies else ()
        identities = patched(base.identities, "identity") if base.identities else []
        self.identities = {identity: number for number, identity in enumerate(identities)}


@functools.cache
def _removed_part() -> Part[Any]:
    return Part(None, Mesh(np.empty((0, 3))), IDENTITY)


def _involve_a_stack(snapshot: Snapshot[Name], changes: Changes[Name]) -> bool:
    if any(part and part.matrix.ndim == 3 for part in changes.values()):
        return True
    return snapshot.pose_count is not None and any(
        snapshot.part(number).matrix.ndim == 3 for number in changes if number < snapshot.size
    )
