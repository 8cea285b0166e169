"""Searching a collision manager's named bodies for the pairs that collide, and for the nearest."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.queries.depth import penetration
from octcollide.queries.pairs import collides
from octcollide.witnesses import Separation, overlap_between

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable, Iterator

    from octcollide.mesh import Body

# What FCL reports when there is no pair to measure.
_NO_SEPARATION = Separation(sys.float_info.max, -1, -1, (None, None))


class Group(NamedTuple):
    """Named bodies, and the tree over them."""

    members: list[tuple[Hashable, Body]]
    native: _core.Target

    @staticmethod
    def of(members: Iterable[tuple[Hashable, Body]]) -> Group:
        listed = list(members)
        meshes = [body._mesh._core for _, body in listed]
        return Group(listed, _core.Target(meshes, [body._matrix for _, body in listed]))


class Pair(NamedTuple):
    names: tuple[Hashable, Hashable]
    bodies: tuple[Body, Body]

    def in_order(self) -> Pair:
        return self if are_in_order(*self.names) else Pair(self.names[::-1], self.bodies[::-1])


class Nearest(NamedTuple):
    names: tuple[Hashable, Hashable] = (None, None)
    separation: Separation = _NO_SEPARATION


def are_in_order(first: Any, second: Any) -> bool:
    """Names that cannot be compared, such as a number and a string, stay as they come."""
    try:
        return not second < first
    except TypeError:
        return True


def colliding_pairs(first: Group, second: Group | None) -> Iterator[Pair]:
    """Without a second group, the pairs within the first."""
    near = _core.near_pairs(first.native, None if second is None else second.native, -1, 0, 0, 0)
    partners = (second or first).members
    for i, j in zip(near["a"].tolist(), near["b"].tolist(), strict=True):
        (name_a, a), (name_b, b) = first.members[i], partners[j]
        if collides(a, b):
            yield Pair((name_a, name_b), (a, b))


def nearest_pair(first: Group, second: Group | None) -> Nearest:
    """Find the deepest pair that collides, or else the nearest."""
    if pairs := list(colliding_pairs(first, second)):
        overlaps = [penetration(*pair.bodies) for pair in pairs]
        deepest = np.nan_to_num([overlap.depth for overlap in overlaps]).argmax()
        names, bodies = pairs[deepest]
        return Nearest(names, overlap_between(*bodies, overlaps[deepest]))
    nearest = Nearest()
    for a, b in _halvings(first) if second is None else [(first, second)]:
        known = nearest.separation.min_distance
        limit = math.inf if nearest.separation is _NO_SEPARATION else known
        gap = _core.distance(a.native, b.native, limit)
        if gap["distance"] < known:
            names = a.members[gap["object_a"]][0], b.members[gap["object_b"]][0]
            faces = int(gap["face_a"]), int(gap["face_b"])
            points = gap["point_a"], gap["point_b"]
            nearest = Nearest(names, Separation(float(gap["distance"]), *faces, points))
    return nearest


def _halvings(group: Group) -> Iterator[tuple[Group, Group]]:
    """Split a group by each bit of its members' positions, so that some split parts any two.

    That turns the search within a set into about log2(n) searches of one tree against another.
    """
    for bit in range(max(len(group.members) - 1, 0).bit_length()):
        yield (
            Group.of(member for i, member in enumerate(group.members) if not i >> bit & 1),
            Group.of(member for i, member in enumerate(group.members) if i >> bit & 1),
        )
