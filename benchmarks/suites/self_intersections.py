"""The faces of a mesh that cross each other, against libigl and PyMeshLab.

`self_intersections` against libigl's `remesh_self_intersections` with `detect_only`, which uses
CGAL's exact predicates, and PyMeshLab's `compute_selection_by_self_intersections_per_face`. The
peers build their search structures in the call, so octcollide's time includes making the `Mesh`.
Vertices at one position are merged beforehand, since the peers join faces by vertex number.

libigl must list the same pairs. PyMeshLab gives faces rather than pairs and is not exact, so it may
differ on a tenth of the faces that octcollide lists, and on none of a sound mesh.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

import octcollide as oc

from ..peers import libigl, pymeshlab
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes
from ..work.meshes import Arrays, Geometry

PEERS = (libigl, pymeshlab)


def _sheet(cells: int = 100) -> Arrays:
    grid = np.arange((cells + 1) ** 2).reshape(cells + 1, -1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    vertices = np.column_stack([*np.divmod(grid.ravel(), cells + 1), np.zeros(grid.size)])
    return vertices / cells, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def _cylinder() -> Arrays:
    return oc.shapes.cylinder(10, 2, 1024)


def _tilted(vertices: meshes.Floats, faces: NDArray[np.int64]) -> Arrays:
    return vertices @ meshes.TILT.T, faces


_GENERATED: dict[str, Callable[[], Arrays]] = {
    "sheet": _sheet,
    "tilted sheet": lambda: _tilted(*_sheet()),
    "fan-capped cylinder": _cylinder,
    "tilted fan-capped cylinder": lambda: _tilted(*_cylinder()),
}
_REAL = ("bunny", "nefertiti", "fandisk", "featuretype", "ADIS16480")


def run(effort: Effort) -> Iterator[Table]:
    comparison = Comparison("self-intersections", "Time to build and search", "Mesh (triangles)")
    cases = {name: Geometry.rounded(*make()) for name, make in _GENERATED.items()}
    cases |= {name: meshes.load(name) for name in meshes.available(_REAL, effort)}
    for name, loaded in cases.items():
        vertices, numbers = np.unique(loaded.vertices, axis=0, return_inverse=True)
        geometry = Geometry.rounded(vertices, numbers.ravel()[loaded.faces])
        result = race(
            name,
            timed(_build_and_search, geometry),
            {
                libigl.NAME: timed(libigl.self_intersections, geometry),
                pymeshlab.NAME: pymeshlab.self_intersecting_faces(geometry),
            },
            difference={libigl.NAME: _pair_difference, pymeshlab.NAME: _face_difference},
            rounds=effort.rounds,
        )
        comparison.add(name, f"{len(geometry.faces):,}", result)
    yield comparison.table()


def _build_and_search(geometry: Geometry) -> NDArray[np.int64]:
    return oc.self_intersections(oc.Mesh(geometry.vertices, geometry.faces))


def _pair_difference(ours: NDArray[np.int64], theirs: NDArray[np.int64]) -> str | None:
    wrong = set(map(frozenset, ours.tolist())) ^ set(map(frozenset, theirs.tolist()))
    return f"{len(wrong)} pairs are listed by one side only" if wrong else None


def _face_difference(ours: NDArray[np.int64], theirs: NDArray[np.intp]) -> str | None:
    faces = np.unique(ours)
    wrong = np.setxor1d(faces, theirs)
    return f"faces {wrong} are listed by one side only" if len(wrong) > len(faces) / 10 else None
