"""Points, faces and normals for two colliding bodies, in the records that FCL gives trimesh."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.queries.depth import penetration, separation
from octcollide.queries.pairs import intersections
from octcollide.queries.points import closest_points

if TYPE_CHECKING:
    from octcollide.matrices import Floats
    from octcollide.mesh import Body
    from octcollide.queries.result import Indices

# trimesh's own limit for one pair of objects.
_MOST_CONTACTS = 100_000
# Of a pair's normals, the move is measured along this many that are nearest to the way out.
_NORMALS_TRIED = 16


class Contact(NamedTuple):
    """The fields of ``fcl.Contact``. `b1` and `b2` are faces."""

    b1: int
    b2: int
    pos: Floats
    normal: Floats
    penetration_depth: float


Contact.__module__ = "octcollide.witnesses"  # the path by which pickles name it


class Gap(NamedTuple):
    """The fields of ``fcl.DistanceResult``. `b1` and `b2` are faces."""

    min_distance: float
    b1: int
    b2: int
    nearest_points: tuple[Any, Any]


class Overlap(NamedTuple):
    """How deeply two bodies that collide overlap, and the point of each where that is measured."""

    depth: float
    point_a: Floats
    point_b: Floats

    @staticmethod
    def of(a: Body, b: Body) -> Overlap:
        if convex := _convex_overlap(a, b):
            return convex[0]
        deepest = penetration(a, b)
        return Overlap(float(deepest.depth), deepest.point, deepest.point)


def _convex_overlap(a: Body, b: Body) -> tuple[Overlap, Floats] | None:
    """For convex solids that overlap, give the shortest move of `b` out of `a`, as FCL does."""
    found = _core.convex_separation(b._native, a._native)
    if not found["distance"] > 0:
        return None
    return Overlap(found["distance"], found["point_b"], found["point_a"]), found["direction"]


def overlap_between(a: Body, b: Body, overlap: Overlap) -> Gap:
    """Give minus the depth, and the point of each surface that is nearest to where it is."""
    on_a, on_b = closest_points(a, overlap.point_a), closest_points(b, overlap.point_b)
    distance = -overlap.depth if overlap.depth > 0 else 0.0
    return Gap(distance, int(on_a.face), int(on_b.face), (on_a.point, on_b.point))


def contacts_between(a: Body, b: Body) -> list[Contact]:
    """Give a contact for each pair of faces that intersect, or one if a body is inside the other.

    The first has the normal that best frees the bodies. The rest are sorted by how close their
    faces' overlap along the normal is to the bodies' depth.
    """
    convex, crossings = _convex_overlap(a, b), intersections(a, b, limit=_MOST_CONTACTS)
    if not len(crossings.pose):
        contact = _contained_contact(a, b)
        if convex:
            contact = contact._replace(normal=convex[1], penetration_depth=convex[0].depth)
        return [contact]
    of_a, of_b = _Faces.of(a, crossings.face_a), _Faces.of(b, crossings.face_b)
    normals, face_depths = _separating_normals(of_a, of_b)
    depth = convex[0].depth if convex else penetration(a, b).depth
    # Two surfaces that cross have no depth, so their faces' own is all that there is to give.
    depths = face_depths if math.isnan(depth) else np.full(len(normals), depth)
    order = np.argsort(abs(face_depths - depths), kind="stable")
    if convex:
        normals[:] = convex[1]
    elif depth != 0:
        choices = np.concatenate([normals[order], of_a.normals[order], 0.0 - of_b.normals[order]])
        best = _best_freeing(a, b, choices)
        first = order[best % len(order)]
        normals[first] = choices[best]
        order = np.concatenate([[first], order[order != first]])
    faces_a, faces_b = crossings.face_a[order].tolist(), crossings.face_b[order].tolist()
    points = crossings.segment[order].mean(axis=1)
    return list(map(Contact, faces_a, faces_b, points, normals[order], depths[order].tolist()))


def _best_freeing(a: Body, b: Body, normals: Floats) -> int:
    """Give the index of the normal along which `b` is soonest free of `a`, or of the first such."""
    way_out = separation(b, a)
    distinct = np.unique(normals.round(9) + 0.0, axis=0, return_index=True)[1]
    distinct = distinct[normals[distinct].any(axis=1)]
    if way_out.distance == 0 or not len(distinct):
        return 0
    nearest = np.argsort(-(normals[distinct] @ way_out.move), kind="stable")[:_NORMALS_TRIED]
    tried = np.sort(distinct[nearest])
    return int(tried[separation(b, a, direction=normals[tried]).distance.argmin()])


def _contained_contact(a: Body, b: Body) -> Contact:
    deepest = penetration(a, b)
    on_a, on_b = closest_points(a, deepest.point), closest_points(b, deepest.point)
    way = separation(b, a).move
    if not way.any():
        # It is buried by no more than rounding. The outer body's surface is the farther one.
        is_a_outer = on_a.distance >= on_b.distance
        way = on_a.point - deepest.point if is_a_outer else deepest.point - on_b.point
    return Contact(int(on_a.face), int(on_b.face), deepest.point, _unit(way), float(deepest.depth))


class _Faces(NamedTuple):
    corners: Floats
    normals: Floats  # Zero for a face without area.

    @staticmethod
    def of(body: Body, faces: Indices) -> _Faces:
        stored = body.mesh.vertices[body.mesh.faces[faces].ravel()]
        corners = _core.place(stored, body._matrix).reshape(-1, 3, 3)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        handedness = np.linalg.slogdet(body.matrix[:3, :3]).sign
        return _Faces(corners, _unit(normals * handedness))

    def depth_of(self, other: _Faces) -> Floats:
        """How far the other's faces go behind these. Infinite where these have no plane."""
        behind = np.einsum("kci,ki->kc", self.corners[:, :1] - other.corners, self.normals)
        return np.where(self.normals.any(axis=1), behind.max(axis=1).clip(0), np.inf)


def _separating_normals(a: _Faces, b: _Faces) -> tuple[Floats, Floats]:
    """Of each pair's two normals, give the one with less overlap along it, and that overlap."""
    behind_a, behind_b = a.depth_of(b), b.depth_of(a)
    normals = np.where((behind_a <= behind_b)[:, None], a.normals, -b.normals) + 0.0
    return normals, np.nan_to_num(np.minimum(behind_a, behind_b), posinf=0)


def _unit(vectors: Floats) -> Floats:
    lengths = np.hypot.reduce(vectors, axis=-1, keepdims=True)
    unit: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return unit
