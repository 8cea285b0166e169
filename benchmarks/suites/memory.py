"""Resident memory per triangle, with each library's own copy of the mesh.

The growth in a process's resident memory from building a mesh and keeping it, with the library's
own copy of the vertices and faces. "After use" adds two things worked out on first need:
whether the mesh is solid, and the tree of its vertices. Freed scratch space is first returned to
the system, which needs glibc; elsewhere the figures run high.
"""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import geometric_mean
from typing import Any

import octcollide as oc

from ..peers import coal, embreex, fcl, fcpw
from ..resident import resident_bytes
from ..tables import Table
from ..timing import OURS, Effort
from ..work import meshes
from ..work.meshes import Geometry

PEERS = (embreex, fcpw, coal, fcl)

_MESHES = ("bunny", "nefertiti", "fandisk", "ADIS16480", "torus in a hall")
# Copies are built until they hold this many, so that whole pages are a small part of the sum.
_TRIANGLES = 100_000
_USED = f"{OURS}, after use"


def _build_ours(geometry: Geometry) -> oc.Mesh:
    return oc.Mesh(geometry.vertices, geometry.faces)


def _build_and_use_ours(geometry: Geometry) -> oc.Mesh:
    """Include what a mesh works out on first need: its vertex tree, and whether it is solid."""
    mesh = _build_ours(geometry)
    oc.vertex_ray_hits(mesh, mesh.at(oc.transform([0.1 * geometry.size, 0, 0])), limit=0)
    _ = mesh.solid
    return mesh


_BUILDERS: dict[str, Callable[[Geometry], Any]] = {
    OURS: _build_ours,
    _USED: _build_and_use_ours,
    "embreex": embreex.Scene,
    fcpw.NAME: fcpw.build,
    "Coal": coal.build,
    "python-fcl": fcl.build,
}


def run(effort: Effort) -> Iterator[Table]:
    names = meshes.available(_MESHES, effort)
    geometries = [meshes.load(name) for name in names]
    # A process for each library, so that none fills holes that another has left in the heap.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context, max_tasks_per_child=1) as pool:
        columns = list(pool.map(_measure, _BUILDERS, [geometries] * len(_BUILDERS)))
    table = Table("Bytes per triangle", ["Mesh (triangles)", *_BUILDERS])
    for name, *sizes in zip(names, *columns, strict=True):
        table.rows.append([meshes.label(name), *(f"{size:.0f}" for size in sizes)])
    table.rows.append(["Geometric mean", *(f"**{geometric_mean(c):.0f}**" for c in columns)])
    by_library = {
        library: dict(zip(names, column, strict=True))
        for library, column in zip(_BUILDERS, columns, strict=True)
    }
    table.series["memory, as built"] = by_library.pop(OURS)
    table.series["memory"] = by_library.pop(_USED)
    table.series["memory, smallest peer"] = {
        name: min(sizes[name] for sizes in by_library.values()) for name in names
    }
    yield table


def _measure(library: str, geometries: list[Geometry]) -> list[float]:
    build = _BUILDERS[library]
    oc.set_threads(1)
    kept = [build(geometries[-1])]  # pays what a library pays only once
    sizes = []
    for geometry in geometries:
        copies = -(-_TRIANGLES // len(geometry.faces))
        before = resident_bytes()
        kept += [build(geometry) for _ in range(copies)]
        sizes.append((resident_bytes() - before) / (copies * len(geometry.faces)))
    return sizes
