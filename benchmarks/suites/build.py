"""From arrays to a mesh that is ready for queries, against Coal, python-fcl and FCPW.

`Mesh(vertices, faces)` against the OBBRSS trees of Coal and python-fcl, from the same arrays.
FCPW's tree serves rays and points, not pairs of meshes; it is built by surface area alone. Embree's
build is not timed. The million-triangle case gets two rounds. Two things are worked out on first
need, and are in no suite's times: whether a mesh is solid, and the tree of its vertices that vertex
rays use.
"""

from collections.abc import Iterator
from typing import Any

import octcollide as oc

from ..peers import coal, fcl, fcpw
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes

PEERS = (coal, fcl, fcpw)


def run(effort: Effort) -> Iterator[Table]:
    comparison = Comparison("build", "Time to build", "Mesh (triangles)")
    for name in meshes.available(["bunny", "subdivided bunny"], effort) or ["torus"]:
        geometry = meshes.load(name)
        result = race(
            name,
            timed(oc.Mesh, geometry.vertices, geometry.faces),
            {
                "Coal": timed(coal.build, geometry),
                "python-fcl": timed(fcl.build, geometry),
                fcpw.NAME: timed(fcpw.build_from, *fcpw.own_arrays(geometry)),
            },
            difference=_difference,
            # The peers take seconds for a million triangles, which evens out the noise.
            rounds=effort.rounds if len(geometry.faces) < 500_000 else 2,
        )
        comparison.add(name, meshes.triangles(name), result)
    yield comparison.table()


def _difference(ours: oc.Mesh, model: Any) -> str | None:
    if fcpw.is_scene(model):
        return None  # it does not tell its size; the suites that query it check its answers
    held = (coal if hasattr(model, "num_tris") else fcl).triangle_count(model)
    return None if held == len(ours.faces) else f"{len(ours.faces)} triangles, not {held}"
