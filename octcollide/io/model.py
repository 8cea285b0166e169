"""What a source holds, before any octree is built."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from octcollide.interop import read_graph

if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable

    import trimesh

    from octcollide.graph import Row
    from octcollide.interop import MeshLike


class Model(NamedTuple):
    """Objects in file order, whose names may repeat, and the units stated, as they are spelled."""

    rows: list[Row[MeshLike]]
    units: frozenset[str]

    @staticmethod
    def of_scene(scene: trimesh.Scene, frames: Iterable[Hashable] | None = None) -> Model:
        return Model.of_rows(read_graph(scene, frames))

    @staticmethod
    def of_rows(rows: list[Row[MeshLike]]) -> Model:
        stated = (getattr(row.mesh, "units", None) for row in rows)
        return Model(rows, frozenset(str(units) for units in stated if units))

    def renamed(self, names: Iterable[str]) -> Model:
        rows = [row._replace(name=name) for row, name in zip(self.rows, names, strict=True)]
        return self._replace(rows=rows)
