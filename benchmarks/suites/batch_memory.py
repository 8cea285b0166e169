"""The peak memory of a batch beside the size of its output, and the same at ten times the size.

The most that one call adds to the process's resident memory at any moment, beside the size of the
arrays that it returns. The inputs exist beforehand. The poses are random ones of two cubes, and the
points fill the box of the coarse ball. The suite needs Linux.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import octcollide as oc

from ..resident import output_and_peak
from ..tables import Table, megabytes
from ..timing import Effort
from ..work import meshes, pairs, probes
from ..work.scatter import scattered_poses

PEERS = ()

_POSES = 20_000
_POINTS = 100_000
# The meshes are small so that the large batches take seconds.
_PAIR = pairs.Pair("cube", "cube")
_PROBED = "coarse ball"

Jobs: TypeAlias = dict[str, Callable[[], Any]]


def run(effort: Effort) -> Iterator[Table]:
    table = Table(
        "Memory of one call", ["Call", "Batch", "Output", "Peak", "Output at 10x", "Peak at 10x"]
    )
    for make_jobs, size, unit in ((_pair_jobs, _POSES, "poses"), (_point_jobs, _POINTS, "points")):
        count = effort.batch(size)
        usual, tenfold = make_jobs(count), make_jobs(10 * count)
        for name, warm_up in make_jobs(100).items():
            warm_up()  # loads the query's code, which would count as resident
            sizes = *output_and_peak(usual[name]), *output_and_peak(tenfold[name])
            table.rows.append([f"`{name}`", f"{count:,} {unit}", *map(megabytes, sizes)])
    yield table


def _pair_jobs(count: int) -> Jobs:
    moving, fixed = meshes.build(_PAIR.moving_name), meshes.build(_PAIR.fixed_name)
    poses = scattered_poses(_PAIR, count)
    body = moving.at(poses)
    queries: Any = oc.collides, oc.distance, oc.intersections
    jobs: Jobs = {query.__name__: partial(query, body, fixed) for query in queries}
    return {"Mesh.at": partial(moving.at, poses), **jobs}


def _point_jobs(count: int) -> Jobs:
    mesh = meshes.build(_PROBED)
    points = probes.points_through_box(meshes.load(_PROBED), count)
    queries: Any = oc.closest_points, oc.contains, oc.signed_distance
    return {query.__name__: partial(query, mesh, points) for query in queries}
