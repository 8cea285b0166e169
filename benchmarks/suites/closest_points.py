"""The closest point of a mesh, from near it and from all over its box, against Open3D and FCPW.

`closest_points` against Open3D's `compute_closest_points` and FCPW's `find_closest_points`, which
are handed their points in float32. Near points lie within 1% of the diagonal from a random face;
the others are spread evenly through the bounding box. For the hall, the diagonal and the box are
the torus's.

A peer's point may never be nearer than octcollide's by more than 1e-5. It may be farther by up to
1e-3, because on long thin faces Open3D does not always find the nearest.

FCPW is set up as in the suite `rays`.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import octcollide as oc

from ..answers import distance_difference
from ..peers import fcpw, open3d
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, probes
from ..work.meshes import Floats

PEERS = (open3d, fcpw)

_POINTS = 10_000
# The peers work in float32. On slivers they can also settle for a point that is not the nearest.
_ROUNDING = 1e-5
_SLIVER_ERROR = 1e-3


def run(effort: Effort) -> Iterator[Table]:
    near = Comparison(
        "closest points, near the surface", "Near the surface: time per point", "Mesh (triangles)"
    )
    spread = Comparison(
        "closest points, through the box", "Through the box: time per point", "Mesh (triangles)"
    )
    kinds = (near, probes.points_near_surface), (spread, probes.points_through_box)
    for name in meshes.available(meshes.PROBED, effort):
        geometry, mesh = meshes.load(name), meshes.build(name)
        scene, trees = open3d.Scene(geometry), fcpw.Trees(geometry)
        count = effort.batch(meshes.probe_count(name, _POINTS))
        for comparison, make_points in kinds:
            points = make_points(geometry, count)
            result = race(
                f"{name}, {make_points.__name__}",
                timed(oc.closest_points, mesh, points),
                {"Open3D": timed(scene.closest_points, scene.prepare_points(points))}
                | trees.closest_points(points),
                difference=partial(_difference, points),
                rounds=effort.rounds,
            )
            comparison.add(name, meshes.triangles(name), result, count)
    yield near.table()
    yield spread.table()


def _difference(points: Floats, ours: Any, theirs: Floats) -> str | None:
    """Compare how far the two answers are from the query, since equally near points may differ."""
    our_distance = np.linalg.norm(ours.point - points, axis=1)
    their_distance = np.linalg.norm(theirs - points, axis=1)
    if len(wrong := np.flatnonzero(their_distance < our_distance - _ROUNDING)):
        return f"they find nearer points for {wrong}"
    return distance_difference(our_distance, their_distance, tolerance=_SLIVER_ERROR)
