"""Vertex-ray counts against three.js's Raycaster with three-mesh-bvh.

`Raycaster` runs on three-mesh-bvh, with the SAH build, `firstHitOnly` and `far` set to the centre.
Counts must be equal.

As in the suite `vertex_rays`, the peer casts every ray, and large meshes get few poses.
"""

from collections.abc import Iterator

import octcollide as oc

from ..peers import threejs
from ..tables import PoseComparison, Table
from ..timing import Effort, race, timed
from ..work import pairs, vertex_rays

PEERS = (threejs,)

_RAYS_PER_CLASS = 300_000


def run(effort: Effort) -> Iterator[Table]:
    counts = PoseComparison("three.js's vertex rays", "Counts, against three.js")
    with threejs.start() as node:
        for pair in pairs.available(effort):
            moving = oc.Mesh(pair.moving.vertices, pair.moving.faces)
            fixed = oc.Mesh(pair.fixed.vertices, pair.fixed.faces)
            stacks = vertex_rays.poses_within(pair, effort, rays=_RAYS_PER_CLASS, fewest=4)
            results = {
                pose_class: race(
                    f"{pair.name}, {pose_class}",
                    timed(
                        lambda a, b: oc.vertex_ray_hits(a, b, limit=0).count,
                        moving.at(poses),
                        fixed,
                    ),
                    {"three.js": node.vertex_ray_counts(pair.moving, pair.fixed, poses)},
                    difference=vertex_rays.count_difference,
                    rounds=effort.rounds,
                )
                for pose_class, poses in stacks.items()
            }
            counts.add(pair.name, results, len(stacks["near"]))
    yield counts.table()
