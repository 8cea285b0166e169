"""Closed meshes as solids of manifold3d, which does all booleans."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import manifold3d
import numpy as np
from manifold3d import Manifold, OpType

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide import _core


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
    corners, weights = mesh.welded_faces()
    faces = np.where(weights[:, None] < 0, corners[:, ::-1], corners)
    counted = np.repeat(np.arange(len(faces)), np.abs(weights))
    solid = empty_around(bounds)
    vertices = (mesh.vertices() - solid.origin) / solid.scale
    shells = _manifold(vertices, faces[counted], counted).decompose()

    # Bodies may overlap, and each may be inside out. A cavity is wound against its body.
    body_of = mesh.bodies()[0] if len(shells) > 1 else np.zeros(len(faces), int)
    bodies: dict[int, list[Manifold]] = {}
    for shell in sorted(shells, key=lambda shell: -abs(shell.volume())):
        bodies.setdefault(body_of[shell.to_mesh64().face_id[0]], []).append(shell)
    return solid._replace(manifold=union(list(map(_with_cavities, bodies.values()))))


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
