"""Points, faces and normals for two colliding bodies, in the records that FCL gives trimesh."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.queries.depth import Penetration, penetration
from octcollide.queries.pairs import intersections
from octcollide.queries.points import closest_points

if TYPE_CHECKING:
    from octcollide.matrices import Floats
    from octcollide.mesh import Body
    from octcollide.queries.result import Indices

# trimesh's own limit for one pair of objects.
_MOST_CONTACTS = 100_000


class Contact(NamedTuple):
    """The fields of ``fcl.Contact``. `b1` and `b2` are faces."""

    b1: int
    b2: int
    pos: Floats
    normal: Floats
    penetration_depth: float


Contact.__module__ = "octcollide.witnesses"  # the path by which pickles name it


class Separation(NamedTuple):
    """The fields of ``fcl.DistanceResult``. `b1` and `b2` are faces."""

    min_distance: float
    b1: int
    b2: int
    nearest_points: tuple[Any, Any]


def overlap_between(a: Body, b: Body, overlap: Penetration) -> Separation:
    """Give minus the depth, and the point of each surface that is nearest to the deepest point."""
    on_a, on_b = closest_points(a, overlap.point), closest_points(b, overlap.point)
    distance = -float(overlap.depth) if overlap.depth > 0 else 0.0
    return Separation(distance, int(on_a.face), int(on_b.face), (on_a.point, on_b.point))


def contacts_between(a: Body, b: Body) -> list[Contact]:
    """Give a contact for each pair of faces that intersect, or one if a body is inside the other.

    They are sorted by how close their faces' overlap along the normal is to the bodies' depth.
    """
    overlap, crossings = penetration(a, b), intersections(a, b, limit=_MOST_CONTACTS)
    if not len(crossings.pose):
        return [_contained_contact(a, b, overlap)]
    normals, face_depths = _separating_normals(
        _Faces.of(a, crossings.face_a), _Faces.of(b, crossings.face_b)
    )
    # Two surfaces that cross have no depth, so their faces' own is all that there is to give.
    depths = face_depths if math.isnan(overlap.depth) else np.full(len(normals), overlap.depth)
    order = np.argsort(abs(face_depths - depths), kind="stable")
    faces_a, faces_b = crossings.face_a[order].tolist(), crossings.face_b[order].tolist()
    points = crossings.segment[order].mean(axis=1)
    return list(map(Contact, faces_a, faces_b, points, normals[order], depths[order].tolist()))


def _contained_contact(a: Body, b: Body, overlap: Penetration) -> Contact:
    """Aim the normal at the nearest point of the outer body, whose surface is the farther one."""
    on_a, on_b = closest_points(a, overlap.point), closest_points(b, overlap.point)
    is_a_outer = on_a.distance >= on_b.distance
    way = on_a.point - overlap.point if is_a_outer else overlap.point - on_b.point
    return Contact(int(on_a.face), int(on_b.face), overlap.point, _unit(way), float(overlap.depth))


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
