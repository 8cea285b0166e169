"""From a file's graph, in which a node may be placed many times, to one row per placement."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide.io import limits
from octcollide.io.errors import ContentError
from octcollide.io.model import Surface
from octcollide.matrices import IDENTITY
from octcollide.mesh import was_float32
from octcollide.scene.graph import Row
from octcollide.scene.metadata import NO_METADATA, Metadata

if TYPE_CHECKING:
    from collections.abc import Sequence

    from octcollide.matrices import Floats
    from octcollide.mesh import MeshLike

# About eight float32 roundings of 2**-23, as an exporter's matrix inversion can leave.
_LAST_ROW_TOLERANCE = 1e-6
_COORDINATE_LIMIT = 1e40  # OC_COORDINATE_LIMIT in the C core.


@dataclass(eq=False)
class Node:
    """`rank` is the node's place in the file, where that differs from depth-first order."""

    name: str
    mesh: MeshLike | None = None
    matrix: Floats = field(default_factory=lambda: IDENTITY)
    children: list[Node] = field(default_factory=list, repr=False)
    rank: int = 0
    metadata: Metadata = NO_METADATA


def count(roots: Sequence[Node]) -> int:
    """Count the placements without making them, in one visit per node. A cycle is refused."""
    sizes: dict[Node, int] = {}
    entered: set[Node] = set()
    pending = [(root, False) for root in roots]
    while pending:
        node, is_leaving = pending.pop()
        if is_leaving:
            size = 1 + sum(sizes[child] for child in node.children)
            sizes[node] = min(size, limits.MAX_OBJECTS + 1)
        elif node not in sizes:
            if node in entered:
                raise ContentError(f"its nodes form a cycle: {node.name!r} contains itself.")
            entered.add(node)
            pending += [(node, True), *((child, False) for child in node.children)]
    return sum(sizes[root] for root in roots)


def expand(roots: Sequence[Node]) -> list[Row[MeshLike]]:
    """List the placements by rank and then depth first, with parents before their children."""
    limits.check_objects(count(roots))
    walk: list[tuple[Node, int | None]] = []
    pending: list[tuple[Node, int | None]] = [(root, None) for root in reversed(roots)]
    while pending:
        walk.append(pending.pop())
        pending += [(child, len(walk) - 1) for child in reversed(walk[-1][0].children)]

    rows: list[Row[MeshLike]] = []
    row_of: dict[int | None, int | None] = {None: None}
    for first in sorted(range(len(walk)), key=lambda step: walk[step][0].rank):
        ancestry = []
        step: int | None = first
        while step is not None and step not in row_of:
            ancestry.append(step)
            step = walk[step][1]
        for step in reversed(ancestry):
            node, parent = walk[step]
            row_of[step] = len(rows)
            rows.append(Row(node.name, row_of[parent], node.mesh, node.matrix, node.metadata))
    return rows


def snap_last_row(matrix: Floats) -> Floats:
    """Make the last row exact, if it differs from [0, 0, 0, 1] only by rounding."""
    if (np.abs(matrix[3] - IDENTITY[3]) <= _LAST_ROW_TOLERANCE).all():
        return np.vstack([matrix[:3], IDENTITY[3]])
    return matrix


def flatten_singular(rows: list[Row[MeshLike]]) -> list[Row[MeshLike]]:
    """Move the linear part of each singular matrix into the meshes at and below its node.

    A scene needs invertible matrices, but files collapse nodes with a scale of zero. Every vertex
    stays where the file puts it.
    """
    linear_parts: dict[int | None, Floats] = {}
    flattened: list[Row[MeshLike]] = []
    for index, row in enumerate(rows):
        is_inherited = row.parent in linear_parts
        if is_inherited or is_singular(row.matrix):
            matrix = np.array(linear_parts[row.parent] @ row.matrix if is_inherited else row.matrix)
            linear = linear_parts[index] = np.eye(4)
            linear[:3, :3] = matrix[:3, :3]
            matrix[:3, :3] = np.eye(3)
            row = row._replace(matrix=matrix)
            if row.mesh is not None:
                vertices = np.asarray(row.mesh.vertices) @ linear[:3, :3].T
                row = row._replace(mesh=Surface(vertices, row.mesh.faces, was_float32(row.mesh)))
        flattened.append(row)
    return flattened


def is_singular(matrix: Floats) -> bool:
    """Apply the scene's own test. Any other fault is left for the scene to report."""
    if matrix is IDENTITY or not (np.abs(matrix) <= _COORDINATE_LIMIT).all():
        return False
    try:
        # With entries in range and an exact last row, only a singular matrix is refused.
        _core.checked_matrix(np.vstack([matrix[:3], IDENTITY[3]]), "matrix")
    except ValueError:
        return True
    return False
