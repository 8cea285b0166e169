"""The meshes and clouds of PyVista and Open3D, and the clouds of trimesh, as vertices and faces.

They are known by their attributes and the names of their classes, so no library is imported.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.clouds import checked_points, point_faces
from octcollide._base.content_error import ContentError
from octcollide._base.face_layouts import count_positions
from octcollide._base.polygons import check_corners, triangulate, unstrip

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    Arrays = tuple[NDArray[Any], NDArray[Any]]

# For what holds geometry but is no surface or cloud, by the name of its class or of a base.
_ADVICE = {
    "MultiBlock": "Pass its .combine().extract_surface(), or add each block to a Scene.",
    "DataSet": "Pass its .extract_surface(), or Mesh.from_points(grid.points) for its points.",
    "vtkDataObject": "Wrap it with pyvista.wrap.",
    "TetraMesh": "Pass a triangle mesh of its surface.",
    "VoxelGrid": "Pass the cloud that it was made from, with half a voxel's diagonal as a margin.",
    "LineSet": "Lines have no surface: pass a mesh of tubes around them.",
}


@dataclass(frozen=True, eq=False)
class Geometry:
    """Triangles or a cloud, with what trimesh tells of where they came from."""

    vertices: NDArray[Any]
    faces: NDArray[Any]
    units: object
    source: object
    metadata: object


def is_foreign(value: object) -> bool:
    return _reader_for(value) is not None


def is_cloud(value: object) -> bool:
    """Tell whether it is of a class that holds nothing but points."""
    return not {"PointCloud", "PointSet"}.isdisjoint(_class_names(value))


def read(value: Any) -> Any:
    """Give the `Geometry` of a foreign object, and anything else as it is."""
    if (reader := _reader_for(value)) is None:
        return value
    try:
        vertices, faces = reader(value)
    except ContentError as error:
        raise ValueError(f"Cannot use this {type(value).__name__}: {error}") from None
    origin = (getattr(value, name, None) for name in ("units", "source", "metadata"))
    return Geometry(vertices, faces, *origin)


def advice(value: object) -> str:
    """Say what to do with another library's object that `read` does not take, or give ""."""
    names = _class_names(value)
    return next((text for name, text in _ADVICE.items() if name in names), "")


def _class_names(value: object) -> set[str]:
    return {each.__name__ for each in type(value).__mro__}


def _reader_for(value: object) -> Callable[[Any], Arrays] | None:
    def has(*names: str) -> bool:
        # Properties are not called, since they may copy whole arrays.
        return all(hasattr(type(value), name) or hasattr(value, name) for name in names)

    if has("points", "faces") and not has("vertices"):
        return _poly_data if has("strips") or "PolyData" in _class_names(value) else None
    if has("faces"):
        return None
    if has("vertices", "triangles"):
        return _legacy_mesh
    if has("vertex", "triangle"):
        return _tensor_mesh
    if not is_cloud(value):
        return None
    if has("point"):
        return lambda cloud: _cloud(_tensor(cloud.point, "positions"))
    if has("points"):
        return lambda cloud: _cloud(cloud.points)
    return (lambda cloud: _cloud(cloud.vertices)) if has("vertices") else None


def _cloud(points: object) -> Arrays:
    rows = checked_points(points)
    return rows, point_faces(len(rows))


def _legacy_mesh(mesh: Any) -> Arrays:
    return _triangles(np.asarray(mesh.vertices), np.asarray(mesh.triangles))


def _tensor_mesh(mesh: Any) -> Arrays:
    return _triangles(_tensor(mesh.vertex, "positions"), _tensor(mesh.triangle, "indices"))


def _triangles(vertices: NDArray[Any], faces: NDArray[Any]) -> Arrays:
    """Open3D reads a file of points as a mesh without triangles, which nothing would ever hit."""
    if len(vertices) and not len(faces):
        raise ContentError(
            "it has vertices but no triangles. For a point cloud, pass those to Mesh.from_points."
        )
    return vertices, faces


def _tensor(tensors: Any, key: str) -> NDArray[Any]:
    """An empty geometry of Open3D's lacks the key, and a full one may be on a graphics card."""
    return np.asarray(tensors[key].cpu().numpy()) if key in tensors else np.empty((0, 3))


def _poly_data(data: Any) -> Arrays:
    """The faces are those of the polygons, in order, and then those of the strips."""
    points = np.asarray(data.points).reshape(-1, 3)
    if len(getattr(data, "lines", ())):
        raise ContentError(
            "it has lines, which have no surface. Give them one with .tube(radius=...), or leave "
            "them out with pyvista.PolyData(data.points, faces=data.faces, strips=data.strips)."
        )
    dots, _ = _cells(data, "verts", 1, len(points))
    polygons, strips = (_cells(data, name, 3, len(points)) for name in ("faces", "strips"))
    is_dot = np.zeros(len(points), bool)
    is_dot[dots] = True
    if not len(polygons[0]) and not len(strips[0]):
        if is_dot.any() and not is_dot.all():
            raise ContentError(
                "only some of its points are in its cells. Choose with "
                "Mesh.from_points(data.points), or Mesh.from_points(data.clean().points)."
            )
        return _cloud(points)
    is_dot[polygons[0]] = is_dot[strips[0]] = False
    if is_dot.any():
        raise ContentError(
            "it has both a surface and loose points. Add them to a Scene as two objects, or keep "
            "the surface with pyvista.PolyData(data.points, faces=data.faces, strips=data.strips)."
        )
    return points, np.concatenate([triangulate(points, *polygons), unstrip(*strips)])


def _cells(data: Any, name: str, least_size: int, point_count: int) -> Arrays:
    """Give the corners of one kind of cell, end to end, and how many each cell has."""
    padded = np.asarray(getattr(data, name, ()), np.int64).ravel()
    if not len(padded):
        return padded, padded
    heads = count_positions(padded, least_size)
    if heads is None:
        raise ContentError(
            f"its .{name} is not a list of cells that each start with their number of corners, "
            f"which is at least {least_size}."
        )
    corners = np.delete(padded, heads)
    check_corners(corners, point_count)
    return corners, padded[heads]
