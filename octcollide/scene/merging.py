"""Making one mesh of a snapshot's parts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from octcollide import _core
from octcollide.matrices import IDENTITY
from octcollide.mesh import Mesh, placed_deflection

if TYPE_CHECKING:
    from collections.abc import Iterator

    from numpy.typing import NDArray

    from octcollide.matrices import Floats
    from octcollide.scene.snapshot import Snapshot

_BLOCK_ROWS = 2**16

# Up to this many times a part's size from the origin, float32 is not too coarse for it.
_FAR = 1000

Value = TypeVar("Value")


def merge(parts: Snapshot[str]) -> Mesh:
    """Do the work of `Scene.merged`, for parts that each have a single pose."""
    if len(parts.meshes) == 1 and np.array_equal(parts.matrices[0], IDENTITY):
        return parts.meshes[0]
    return Mesh._of(
        *_merged_arrays(parts),
        solid=_agreed({mesh._declared_solid for mesh in parts.meshes}, None),
        split=_agreed({mesh.split for mesh in parts.meshes}, "adaptive"),
        is_float32=any(map(_stays_float32, parts.meshes, parts.matrices)),
        deflection=placed_deflection(
            (mesh._deflection, matrix)
            for mesh, matrix in zip(parts.meshes, parts.matrices, strict=True)
        ),
    )


def _stays_float32(mesh: Mesh, matrix: Floats) -> bool:
    """A part that its matrix takes far away is much finer there than float32 would be."""
    if not mesh._is_float32:
        return False
    stored = np.abs(matrix[:3, :3]).max() * np.abs(mesh.bounds).max()
    return bool(np.abs(matrix[:3, 3]).max() <= _FAR * stored)


def _merged_arrays(parts: Snapshot[str]) -> tuple[Floats, NDArray[np.int64]]:
    vertices = np.empty((sum(len(mesh.vertices) for mesh in parts.meshes), 3))
    faces = np.empty((sum(mesh._face_count for mesh in parts.meshes), 3), np.int64)
    signs = np.linalg.slogdet(np.reshape(parts.matrices, (-1, 4, 4))[:, :3, :3]).sign
    vertex_count = face_count = 0
    for mesh, matrix, sign in zip(parts.meshes, parts.matrices, signs, strict=True):
        for block in _blocks(mesh.faces):
            wound = block if sign > 0 else block[:, [0, 2, 1]]
            faces[face_count : face_count + len(block)] = wound + vertex_count
            face_count += len(block)
        for block in _blocks(mesh.vertices):
            vertices[vertex_count : vertex_count + len(block)] = _core.place(block, matrix)
            vertex_count += len(block)
    return vertices, faces


def _blocks(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Cut an array into blocks, since Ctrl-C has to wait for each NumPy operation to end."""
    return (rows[first : first + _BLOCK_ROWS] for first in range(0, len(rows), _BLOCK_ROWS))


def _agreed(values: set[Value], otherwise: Value) -> Value:
    return next(iter(values)) if len(values) == 1 else otherwise
