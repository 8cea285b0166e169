"""The meshes, by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeAlias

import numpy as np
import trimesh
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from octcollide import Mesh, shapes

from ..environment import SetupError, data_folder
from ..timing import Effort
from . import bumpy

Floats: TypeAlias = NDArray[np.float64]
Arrays: TypeAlias = tuple[Floats, NDArray[np.int64]]

# Turns the z axis onto the diagonal of a cube, where boxes fit long thin faces worst.
TILT: Floats = Rotation.align_vectors([[1, 1, 1]], [[0, 0, 1]])[0].as_matrix()


@dataclass(frozen=True, eq=False)
class Geometry:
    """A mesh as plain arrays. Every coordinate is a float32 value, so all sides see one shape."""

    vertices: Floats
    faces: NDArray[np.int64]

    @classmethod
    def rounded(cls, vertices: Floats, faces: NDArray[np.int64]) -> "Geometry":
        return cls(
            np.ascontiguousarray(vertices, np.float32).astype(np.float64),
            np.ascontiguousarray(faces, np.int64),
        )

    @property
    def size(self) -> float:
        """The diagonal of the bounding box."""
        return float(np.linalg.norm(np.ptp(self.vertices, axis=0)))


@cache
def load(name: str) -> Geometry:
    return Geometry.rounded(*(_REAL | _GENERATED)[name]())


def build(name: str) -> Mesh:
    """Make the mesh as a user would: at the default solidity, unless it is a closed room."""
    return Mesh(load(name).vertices, load(name).faces, solid=False if name in _ROOMS else None)


def is_real(name: str) -> bool:
    return name in _REAL


def is_available(name: str, effort: Effort) -> bool:
    if name in _LARGE and not effort.large_meshes:
        return False
    return name in _GENERATED or data_folder() is not None


def available(names: Iterable[str], effort: Effort) -> list[str]:
    return [name for name in names if is_available(name, effort)]


def probe_count(name: str, usual: int) -> int:
    """Give the tilted bore fewer, since each takes the peers tens of times as long."""
    return usual // 4 if name == "tilted bore" else usual


def label(name: str) -> str:
    """The name, with the number of triangles."""
    return f"{name} ({triangles(name)})"


def triangles(name: str) -> str:
    return f"{len(load(name).faces):,}"


def _read(relative_path: str) -> Arrays:
    folder = data_folder()
    if folder is None or not (folder / relative_path).is_file():
        raise SetupError(f"OCTCOLLIDE_DATA must be a folder that holds {relative_path}")
    scene = trimesh.load_scene(folder / relative_path, skip_materials=True)
    parts = []
    for node in sorted(scene.graph.nodes_geometry):
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        parts.append((trimesh.transform_points(part.vertices, matrix), part.faces))
    return shapes.combine(*parts)


def _read_to_unit_size(relative_path: str) -> Arrays:
    """Centre a file's mesh and give it a diagonal of 1, so that any two make a fair pair."""
    vertices, faces = _read(relative_path)
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return (vertices - (low + high) / 2) / np.linalg.norm(high - low), faces


def _subdivided_bunny() -> Arrays:
    bunny = load("bunny")
    vertices, faces = bunny.vertices, bunny.faces
    for _ in range(2):
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)[:2]  # type: ignore[no-untyped-call]
    return vertices, faces


def _torus_in_hall() -> Arrays:
    torus = load("torus")
    return shapes.combine((torus.vertices, torus.faces), shapes.box(-100, 100))


def _tilted(name: str) -> Arrays:
    return load(name).vertices @ TILT.T, load(name).faces


_REAL: dict[str, Callable[[], Arrays]] = {
    "bunny": partial(_read_to_unit_size, "meshes/stanford-bunny.obj"),
    "subdivided bunny": _subdivided_bunny,
    "nefertiti": partial(_read_to_unit_size, "meshes/nefertiti.obj"),
    "spot": partial(_read_to_unit_size, "meshes/spot.obj"),
    "fandisk": partial(_read_to_unit_size, "meshes/fandisk.obj"),
    "featuretype": partial(_read_to_unit_size, "meshes/featuretype.STL"),
    "ADIS16480": partial(_read_to_unit_size, "meshes/ADIS16480.STL"),
    "UR5 forearm": partial(_read, "ur5/forearm.stl"),
    "UR5 upper arm": partial(_read, "ur5/upperarm.stl"),
    "level": partial(_read, "level.glb"),
}
_GENERATED: dict[str, Callable[[], Arrays]] = {
    "torus": partial(shapes.torus, 0.25, 0.1, segments=280, sides=125),
    "torus in a hall": _torus_in_hall,
    "ball": partial(shapes.sphere, 0.25, subdivisions=4),
    "coarse ball": partial(shapes.sphere, 0.5, subdivisions=2),
    "bumpy ball": partial(bumpy.ball, 10_000),
    "cube": partial(shapes.box, -0.5, 0.5),
    "generated level": shapes.level,
    "shaft": partial(shapes.cylinder, 0.1, 1.0, segments=512),
    "bore": partial(shapes.tube, 0.112, 0.2, 1.0, segments=512),
    "tilted shaft": partial(_tilted, "shaft"),
    "tilted bore": partial(_tilted, "bore"),
}
_LARGE = {"subdivided bunny"}
_ROOMS = {"torus in a hall"}

# The meshes that rays and closest points are timed on.
PROBED = (
    "bunny",
    "nefertiti",
    "subdivided bunny",
    "fandisk",
    "featuretype",
    "ADIS16480",
    "UR5 forearm",
    "level",
    "torus in a hall",
    "bore",
    "tilted bore",
)
