"""Scenes to and from trimesh, as flat rows."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from octcollide import _core
from octcollide._base import foreign, names
from octcollide._base.units import trimesh_name
from octcollide.matrices import IDENTITY
from octcollide.mesh import Mesh, MeshLike, Split, deflection_of, is_mesh_like, was_float32
from octcollide.scene.graph import Row
from octcollide.scene.metadata import NO_METADATA, Metadata

if TYPE_CHECKING:
    from collections.abc import Hashable, Mapping

    import trimesh

# Programs rely on the numbers of a scene's objects, which a cloud among them would shift.
_CLOUD_LEFT_OUT = Metadata(
    losses=("Left out of the scene as a point cloud, which scene.add(name, cloud) would take",)
)


def is_trimesh_scene(value: object) -> TypeGuard[trimesh.Scene]:
    # Whoever holds one has imported trimesh already, so there is no need to.
    module = sys.modules.get("trimesh")
    return module is not None and isinstance(value, module.Scene)


def read_graph(scene: trimesh.Scene) -> list[Row[MeshLike]]:
    """List the nodes of a trimesh scene. Paths and point clouds become groups.

    They come in the graph's own order, except that a parent is brought
    forward to precede its children. The base frame is the world, and is listed only if it has a
    mesh. The edges' own matrices are read, because trimesh rounds the products that it reports.
    """
    forest, base = scene.graph.transforms, scene.graph.base_frame
    rows: list[Row[MeshLike]] = []
    row_of: dict[Hashable, int | None] = {base: None}

    def append(frame: Hashable, parent: int | None, matrix: Any) -> None:
        geometry = scene.geometry.get(forest.node_data.get(frame, {}).get("geometry"))
        mesh = geometry if is_mesh_like(geometry) and len(geometry.faces) else None
        if frame != base:
            row_of[frame] = len(rows)
        if frame != base or mesh is not None:
            metadata = _CLOUD_LEFT_OUT if foreign.is_cloud(geometry) else NO_METADATA
            rows.append(Row(str(frame), parent, mesh, matrix, metadata))

    append(base, None, IDENTITY)
    for frame in list(forest.node_data):
        for node in _unlisted_ancestry(frame, forest.parents, row_of):
            parent = forest.parents.get(node)
            if parent in row_of:
                append(node, row_of[parent], forest.edge_data[parent, node].get("matrix", IDENTITY))
            else:  # The base frame is not the graph's root.
                append(node, None, scene.graph.get(node)[0])
    return rows


def _unlisted_ancestry(
    frame: Hashable, parents: Mapping[Hashable, Hashable], listed: Mapping[Hashable, object]
) -> list[Hashable]:
    ancestry: dict[Hashable, None] = {}
    while frame is not None and frame not in listed:
        if frame in ancestry:
            raise ValueError(f"The scene graph has a cycle: {frame!r} is its own ancestor.")
        ancestry[frame] = None
        frame = parents.get(frame)
    return list(reversed(ancestry))


def convert(
    rows: list[Row[MeshLike]],
    *,
    scale: float = 1.0,
    solid: bool | None = None,
    split: Split = "adaptive",
) -> list[Row[Mesh]]:
    """Make foreign rows fit for a scene: checked matrices, and one `Mesh` per geometry.

    `scale` goes into the vertices and translations. In a matrix it would be lost on the first move.
    """
    meshes: dict[int, Mesh] = {}
    converted: list[Row[Mesh]] = []
    for row in rows:
        try:
            if row.mesh is not None and id(row.mesh) not in meshes:
                vertices = np.asarray(row.mesh.vertices)
                vertices = vertices if scale == 1 else vertices.astype(np.float64) * scale
                deflection = deflection_of(row.mesh)
                meshes[id(row.mesh)] = Mesh._of(
                    vertices,
                    row.mesh.faces,
                    solid=solid,
                    split=split,
                    is_float32=was_float32(row.mesh),
                    deflection=deflection and deflection * scale,
                )
            matrix = np.array(row.matrix, np.float64)
            matrix[:3, 3] *= scale
            matrix = _core.checked_matrix(matrix, "matrix")
        except ValueError as error:
            raise ValueError(f"in {row.name!r}, {error}") from None
        converted.append(Row(row.name, row.parent, meshes.get(id(row.mesh)), matrix, row.metadata))
    return converted


def numbered(rows: list[Row[Mesh]]) -> list[Row[Mesh]]:
    """Make the rows' names unique, and their former names as they were made so.

    Rows that were renamed are numbered last, so that none takes a name that another always had.
    """
    order = sorted(range(len(rows)), key=lambda i: bool(rows[i].metadata.former_name))
    by_index = dict(zip(order, names.unique([rows[i].name for i in order]), strict=True))
    unique = [by_index[i] for i in range(len(rows))]
    former = names.unique([row.metadata.former_name or row.name for row in rows])
    return [
        row._replace(name=name, metadata=row.metadata._replace(former_name=old))
        if row.metadata.former_name
        else row._replace(name=name)
        for row, name, old in zip(rows, unique, former, strict=True)
    ]


def write_graph(rows: list[Row[Mesh]], units: str | None) -> trimesh.Scene:
    """Make a trimesh scene with a node per row and a geometry per distinct mesh."""
    import trimesh
    from trimesh.scene.transforms import SceneGraph

    base = names.unique([*(row.name for row in rows), "world"])[-1]
    # By default trimesh would round a nearly rigid matrix to a rigid one.
    scene = trimesh.Scene(graph=SceneGraph(base_frame=base, repair_rigid=None))
    geometry_names: dict[int, str] = {}
    for name, parent, mesh, matrix, _ in rows:
        edge: dict[str, Any] = {"matrix": matrix}
        if mesh is not None:
            if id(mesh) not in geometry_names:
                geometry_names[id(mesh)] = name
                scene.geometry[name] = mesh.to_trimesh()
            edge["geometry"] = geometry_names[id(mesh)]
        scene.graph.update(name, base if parent is None else rows[parent].name, **edge)
    if units is not None:
        scene.units = trimesh_name(units)
    return scene
