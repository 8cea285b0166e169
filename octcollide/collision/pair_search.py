"""Searching a collision manager's named bodies for the pairs that collide, and for the nearest."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.collision.contacts import Gap, Overlap, overlap_between
from octcollide.queries.pairs import collides

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator

    from octcollide.mesh import Body
    from octcollide.scene.snapshot import Snapshot

# What FCL reports when there is no pair to measure.
_NO_GAP = Gap(sys.float_info.max, -1, -1, (None, None))


class Pair(NamedTuple):
    names: tuple[Hashable, Hashable]
    bodies: tuple[Body, Body]

    def in_order(self) -> Pair:
        return self if are_in_order(*self.names) else Pair(self.names[::-1], self.bodies[::-1])


class Nearest(NamedTuple):
    names: tuple[Hashable, Hashable] = (None, None)
    separation: Gap = _NO_GAP


def are_in_order(first: Any, second: Any) -> bool:
    """Names that cannot be compared, such as a number and a string, stay as they come."""
    try:
        return not second < first
    except TypeError:
        return True


def colliding_pairs(first: Snapshot[Hashable], second: Snapshot[Hashable] | None) -> Iterator[Pair]:
    """Run the broad phase, and test each pair exactly. Without `second`, pair within `first`."""
    partners = first if second is None else second
    for i, j in _near_pairs(first, second):
        a, b = first.part(i), partners.part(j)
        if a.body is not None and b.body is not None and collides(a.body, b.body):
            yield Pair((a.name, b.name), (a.body, b.body))


def _near_pairs(
    first: Snapshot[Hashable], second: Snapshot[Hashable] | None
) -> Iterable[tuple[int, int]]:
    """List pairs in order. The core goes through its first target, so that is the smaller one."""
    if second is not None and second.size < first.size:
        return sorted((i, j) for j, i in _near_pairs(second, first))
    other = None if second is None else second.native()
    near = _core.near_pairs(first.native(), other, -1, 0, 0, 0)
    return zip(near["a"].tolist(), near["b"].tolist(), strict=True)


def nearest_pair(first: Snapshot[Hashable], second: Snapshot[Hashable] | None) -> Nearest:
    """Find the deepest pair that collides, or else the nearest."""
    if pairs := list(colliding_pairs(first, second)):
        overlaps = [Overlap.of(*pair.bodies) for pair in pairs]
        deepest = np.nan_to_num([overlap.depth for overlap in overlaps]).argmax()
        names, bodies = pairs[deepest]
        return Nearest(names, overlap_between(*bodies, overlaps[deepest]))
    gap = _core.distance(
        first.native(), None if second is None else second.native(), None, math.inf
    )
    if gap["object_a"] < 0:
        return Nearest()
    partners = first if second is None else second
    names = first.part(int(gap["object_a"])).name, partners.part(int(gap["object_b"])).name
    faces = int(gap["face_a"]), int(gap["face_b"])
    return Nearest(names, Gap(float(gap["distance"]), *faces, (gap["point_a"], gap["point_b"])))
