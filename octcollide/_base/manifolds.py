"""Closed meshes as solids of manifold3d, which does all booleans."""

from __future__ import annotations

import math
import statistics
from typing import TYPE_CHECKING, NamedTuple

import manifold3d
import numpy as np
from manifold3d import Manifold, OpType

from octcollide import _core

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Solid(NamedTuple):
    """A manifold of about unit size at the origin, and the scale and shift that put it in place.

    The library's precision is relative to the largest coordinate, so a part at map coordinates
    would otherwise lose its detail.
    """

    manifold: Manifold
    scale: float
    origin: NDArray[np.float64]

    @property
    def volume(self) -> float:
        return max(self.manifold.volume(), 0.0) * self.scale**3

    def placed_beside(self, matrix: NDArray[np.float64], other: Solid) -> Solid:
        """Apply a matrix, and give the result with the scale and the origin of `other`."""
        shift = matrix[:3, :3] @ self.origin + matrix[:3, 3] - other.origin
        relative = np.column_stack([matrix[:3, :3] * self.scale, shift]) / other.scale
        return other._replace(manifold=self.manifold.transform(relative))

    def arrays(self) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        vertices, faces = _arrays_of(self.manifold)
        return vertices * self.scale + self.origin, faces


def empty_around(bounds: NDArray[np.float64]) -> Solid:
    """Give no solid, with the scale and the origin that suit these bounds."""
    low, high = np.nan_to_num(bounds)
    return Solid(Manifold(), 2.0 ** math.frexp((high - low).max())[1], (low + high) / 2)


def solid_of(mesh: _core.Mesh, bounds: NDArray[np.float64]) -> Solid:
    """Give what a closed mesh encloses, whatever its winding, repeats and inner walls."""
    frame = empty_around(bounds)
    body_of = mesh.bodies()[0]
    bodies = _closed_bodies(mesh, body_of) if body_of.any() else []
    # Bodies that touch and are wound against each other make no manifold together.
    manifolds = [_enclosed(body, frame) for body in bodies] or [_enclosed(mesh, frame, body_of)]
    return frame._replace(manifold=union(manifolds))


def _closed_bodies(mesh: _core.Mesh, body_of: NDArray[np.int64]) -> list[_core.Mesh]:
    """Give none unless each is closed by itself. Two that share one wall are not."""
    order = np.argsort(body_of, kind="stable")
    soups = np.split(
        mesh.vertices()[mesh.welded_faces()[0][order]], np.cumsum(np.bincount(body_of))[:-1]
    )
    bodies = [_core.Mesh(soup.reshape(-1, 3), None, None, "regular") for soup in soups]
    return bodies if all(body.closed_and_solid()[0] for body in bodies) else []


def _enclosed(mesh: _core.Mesh, frame: Solid, body_of: NDArray[np.int64] | None = None) -> Manifold:
    """Bodies may overlap, and each may be inside out. A cavity is wound against its body."""
    corners, weights = mesh.welded_faces()
    faces = np.where(weights[:, None] < 0, corners[:, ::-1], corners)
    counted = np.repeat(np.arange(len(faces)), np.abs(weights))
    vertices = (mesh.vertices() - frame.origin) / frame.scale
    shells = _manifold(vertices, faces[counted], counted).decompose()
    bodies: dict[int, list[Manifold]] = {}
    for shell in sorted(shells, key=lambda shell: -abs(shell.volume())):
        owners = [0] if body_of is None else body_of[shell.to_mesh64().face_id]
        bodies.setdefault(statistics.mode(owners), []).append(shell)
    return union(list(map(_with_cavities, bodies.values())))


def union(manifolds: list[Manifold]) -> Manifold:
    return Manifold.batch_boolean(manifolds, OpType.Add)


def _with_cavities(shells: list[Manifold]) -> Manifold:
    """The first shell is the largest."""
    outer: list[Manifold] = []
    cavities: list[Manifold] = []
    is_inside_out = shells[0].volume() < 0
    for shell in shells:
        is_inward = shell.volume() < 0
        if is_inward:
            vertices, faces = _arrays_of(shell)
            shell = _manifold(vertices, faces[:, ::-1], np.arange(len(faces)))
        (outer if is_inward == is_inside_out else cavities).append(shell)
    return union(outer) - union(cavities)


def _manifold(
    vertices: NDArray[np.float64], faces: NDArray[np.int64], face_ids: NDArray[np.int64]
) -> Manifold:
    indices = np.ascontiguousarray(faces, np.uint64)
    return Manifold(manifold3d.Mesh64(vertices, indices, face_id=face_ids.astype(np.uint64)))


def _arrays_of(manifold: Manifold) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    mesh = manifold.to_mesh64()
    return np.array(mesh.vert_properties).reshape(-1, 3), np.array(mesh.tri_verts, np.int64)
