"""What a source holds, before any octree is built."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide._base.polygons import check_corners
from octcollide.scene.conversion import read_graph
from octcollide.scene.metadata import Provenance

if TYPE_CHECKING:
    from collections.abc import Iterable

    import trimesh
    from numpy.typing import NDArray

    from octcollide._base.sources import Axis
    from octcollide.mesh import MeshLike
    from octcollide.scene.graph import Row


class Surface(NamedTuple):
    """Bare triangles. `is_float32` is for vertices that were stored so, whatever they are now.

    `exact_within` is the deflection with which an exact surface was meshed.
    """

    vertices: NDArray[Any]
    faces: NDArray[Any]
    is_float32: bool = False
    exact_within: float | None = None

    @staticmethod
    def joined(pieces: Iterable[tuple[NDArray[Any], list[NDArray[Any]]]]) -> Surface | None:
        """Join sets of vertices, each with its sets of faces. Give None if there is no face."""
        vertices, faces, start = [], [], 0
        for points, groups in pieces:
            for group in (used := [group for group in groups if len(group)]):
                # Once joined, a stray index would point at another piece's vertex.
                check_corners(group, len(points))
                faces.append(group.astype(np.int64) + start if start else group)
            if used:
                vertices.append(points)
                start += len(points)
        return Surface(np.concatenate(vertices), np.concatenate(faces)) if faces else None


class Model(NamedTuple):
    """Objects in file order, whose names may repeat, and the units stated, as they are spelled."""

    rows: list[Row[MeshLike]]
    units: frozenset[str]
    provenance: Provenance = Provenance()
    knows_bodies: bool = False  # whether the reader has done all that `split_bodies` asks
    up: Axis | None = None  # where the file states it

    @staticmethod
    def of_scene(scene: trimesh.Scene) -> Model:
        return Model.of_rows(read_graph(scene))

    @staticmethod
    def of_rows(rows: list[Row[MeshLike]]) -> Model:
        stated = (getattr(row.mesh, "units", None) for row in rows)
        return Model(rows, frozenset(str(units) for units in stated if units))
