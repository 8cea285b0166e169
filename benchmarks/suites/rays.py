"""First hits of rays against Embree and FCPW, and the rays that each lets through a closed mesh.

`raycast` against the first hit of Embree and of FCPW, with its distance, face and normal. The rays
start in and around the mesh and head for random points of its bounding box, in no order. Distances
must agree to 0.1%, which is what float32 keeps on slivers, for all but one ray in 5,000. FCPW
rounds more on the tilted bore, and is allowed one in 1,000.

A ray from inside a closed mesh must hit it. The second table counts those that slip out between
faces. In the first, embreex runs without Embree's slower robust mode.

FCPW gets its vectorised BVH, by the better of two surface-area heuristics, and its queries in its
own lists. Reading its results into arrays is not timed. Its inputs are scaled by 1,024, or its rays
slip through the smallest faces.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import octcollide as oc

from ..peers import embreex, fcpw, open3d
from ..tables import Comparison, Table
from ..timing import OURS, Effort, race, timed
from ..work import meshes, probes
from ..work.meshes import Floats, Geometry

PEERS = (open3d, embreex, fcpw)

_TIMED_RAYS = 100_000
_SEAM_RAYS = 250_000
_CLOSED_MESHES = ("nefertiti", "fandisk", "spot", "ball")


def run(effort: Effort) -> Iterator[Table]:
    yield _speed(effort)
    yield _leaks(effort)


def _speed(effort: Effort) -> Table:
    comparison = Comparison("rays, first hit", "First hit: time per ray", "Mesh (triangles)")
    for name in meshes.available(meshes.PROBED, effort):
        geometry = meshes.load(name)
        mesh = oc.Mesh(geometry.vertices, geometry.faces)
        count = effort.batch(meshes.probe_count(name, _TIMED_RAYS))
        rays = probes.scattered_rays(geometry, count)
        embree = {
            peer: timed(scene.first_hits, scene.prepare(*rays))
            for peer, scene in _scenes(geometry).items()
        }
        fcpw_trees = fcpw.Trees(geometry).first_hits(*rays)
        checks = dict.fromkeys(embree, partial(_difference, one_in=5000))
        checks |= dict.fromkeys(fcpw_trees, partial(_difference, one_in=1000))
        result = race(
            name,
            timed(oc.raycast, mesh, *rays),
            embree | fcpw_trees,
            difference=checks,
            rounds=effort.rounds,
        )
        comparison.add(name, meshes.triangles(name), result, count)
    return comparison.table()


def _difference(hits: oc.RayHits, theirs: Floats, *, one_in: int) -> str | None:
    """Allow for float32, which keeps three digits on slivers and misjudges the odd edge."""
    ours = np.asarray(hits.distance)
    wrong = np.flatnonzero(~np.isclose(ours, theirs, rtol=1e-3, atol=1e-5))
    if len(wrong) > len(ours) / one_in:
        first = wrong[0]
        return f"{len(wrong)} rays differ; ray {first} hits at {ours[first]}, not {theirs[first]}"
    return None


def _leaks(effort: Effort) -> Table:
    count = effort.batch(_SEAM_RAYS)
    table = Table(
        f"Leaks: of {count:,} rays from inside at edges and vertices, those that hit nothing",
        ["Mesh (triangles)", OURS, "Open3D", "embreex", "embreex, robust", fcpw.NAME],
    )
    for name in meshes.available(_CLOSED_MESHES, effort):
        geometry = meshes.load(name)
        origins = np.resize(_points_inside(geometry), (count, 3))
        rays = origins, probes.points_on_seams(geometry, count) - origins
        distances = [oc.raycast(oc.Mesh(geometry.vertices, geometry.faces), *rays).distance]
        for scene in (*_scenes(geometry).values(), embreex.Scene(geometry, robust=True)):
            distances.append(scene.first_hits(scene.prepare(*rays)))
        side, *_ = fcpw.Trees(geometry).first_hits(origins, probes.unit(rays[1])).values()
        distances.append(side()[1])
        leaks = [int(np.isinf(each).sum()) for each in distances]
        table.rows.append([meshes.label(name), *(f"{each:,}" for each in leaks)])
        table.series.setdefault("leaks", {})[name] = leaks[0]
        table.series.setdefault("leaks, best peer", {})[name] = min(leaks[1:])
    return table


def _scenes(geometry: Geometry) -> dict[str, open3d.Scene | embreex.Scene]:
    return {"Open3D": open3d.Scene(geometry), "embreex": embreex.Scene(geometry)}


def _points_inside(geometry: Geometry) -> Floats:
    low, high = geometry.vertices.min(axis=0), geometry.vertices.max(axis=0)
    points = np.random.default_rng(0).uniform(low, high, (5000, 3)).astype(np.float32).astype(float)
    return points[open3d.Scene(geometry).signed_distances(points) < -0.01 * geometry.size]
