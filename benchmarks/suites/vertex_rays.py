"""Vertex rays, as counts and as yes or no, against the same rays on Embree.

`vertex_ray_hits(a, b, limit=0).count` and `vertex_ray_collides(a, b)`, with a stack of poses in one
call. The peers cast every vertex's ray, whereas octcollide skips those that cannot hit. Far poses
therefore show only that difference, which a bounding-box test in front of a peer would mostly
remove. Large meshes get few poses, to bound the peers' time. Those rows are the roughest, and
somewhat favour octcollide, whose short runs stay in the processor's cache.

Embree runs through Open3D and through embreex. It is handed the rays ready made, in float32 and in
the struck mesh's frame, and uses its any-hit query; octcollide's time includes making the rays. For
yes or no, Embree may also try a sample of a pose's rays first and stop at a hit. Verdicts must be
equal, and counts within two rays a pose.

Colliding poses are just past first contact, where few rays hit. Deep overlap is timed apart: random
rotations, with the centres within 0.35 diagonals, of the pairs whose meshes are of like size.
Thin meshes miss each other at some of those poses.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import octcollide as oc

from ..answers import verdict_difference
from ..peers import embreex, open3d
from ..tables import Comparison, PoseComparison, Table
from ..timing import Effort, Side, race, timed
from ..work import pairs, vertex_rays
from ..work.meshes import Floats
from ..work.scatter import overlapping_poses

PEERS = (open3d, embreex)

_RAYS_PER_CLASS = 1_500_000
# Embree works in float32, and loses the odd ray at an edge.
_SLACK = 2
# A mesh at the centre of one that is much larger, such as a level, need not overlap it.
_MOST_SIZE_RATIO = 3

Scene: TypeAlias = open3d.Scene | embreex.Scene
# A scene, and the origins and directions (N, V, 3) of the rays that are cast at it in its frame.
RaySet: TypeAlias = tuple[Scene, Floats, Floats]


def run(effort: Effort) -> Iterator[Table]:
    counts = PoseComparison("vertex-ray counts", "Counts, against Embree")
    verdicts = PoseComparison("vertex-ray verdicts", "Yes or no, against Embree")
    deep = Comparison(
        "vertex-ray counts, deep overlap", "Counts in deep overlap: time per pose", "Pair (poses)"
    )
    for pair in pairs.available(effort):
        moving, fixed = (oc.Mesh(each.vertices, each.faces) for each in (pair.moving, pair.fixed))
        scenes = {
            peer.version(): (peer.Scene(pair.moving), peer.Scene(pair.fixed)) for peer in PEERS
        }
        counted, decided = {}, {}
        stacks = vertex_rays.poses_within(pair, effort, rays=_RAYS_PER_CLASS, fewest=8)
        for pose_class, poses in stacks.items():
            counting, stopping = {}, {}
            for name, ray_sets in _ray_sets(pair, scenes, poses).items():
                counting[name] = _counting(ray_sets)
                stopping[f"{name}, stopping early"] = _stopping_early(ray_sets)
            body = moving.at(poses)
            case = f"{pair.name}, {pose_class}"
            counted[pose_class] = race(
                case,
                timed(_counts, body, fixed),
                counting,
                difference=partial(vertex_rays.count_difference, slack=_SLACK),
                rounds=effort.rounds,
            )
            # Where no pose can stop early, the whole batch in one call is the faster way.
            decided[pose_class] = race(
                case,
                timed(oc.vertex_ray_collides, body, fixed),
                counting | stopping,
                difference=verdict_difference,
                rounds=effort.rounds,
            )
        counts.add(pair.name, counted, len(poses))
        verdicts.add(pair.name, decided, len(poses))
        if pair.fixed.size < _MOST_SIZE_RATIO * pair.moving.size:
            poses = overlapping_poses(pair, len(poses))
            ray_sets_by_peer = _ray_sets(pair, scenes, poses)
            result = race(
                f"{pair.name}, deep overlap",
                timed(_counts, moving.at(poses), fixed),
                {name: _counting(ray_sets) for name, ray_sets in ray_sets_by_peer.items()},
                difference=partial(vertex_rays.count_difference, slack=_SLACK),
                rounds=effort.rounds,
            )
            deep.add(pair.name, str(len(poses)), result, len(poses))
    yield counts.table()
    yield deep.table()
    yield verdicts.table()


def _counts(a: oc.Body, b: oc.Mesh) -> NDArray[np.int64]:
    return oc.vertex_ray_hits(a, b, limit=0).count


def _ray_sets(
    pair: pairs.Pair, scenes: dict[str, tuple[Scene, Scene]], poses: Floats
) -> dict[str, list[RaySet]]:
    """For each peer, the moving mesh's rays at the fixed one, and the fixed one's at it."""
    outward = vertex_rays.segments(pair.moving, poses)
    inward = vertex_rays.segments(pair.fixed, np.asarray(np.linalg.inv(poses), float))
    return {
        name: [(fixed_scene, *outward), (moving_scene, *inward)]
        for name, (moving_scene, fixed_scene) in scenes.items()
    }


def _counting(ray_sets: list[RaySet]) -> Side:
    """One occlusion query per ray set, for all poses."""
    poses = len(ray_sets[0][1])
    batches = [
        (scene, scene.prepare(origins.reshape(-1, 3), directions.reshape(-1, 3)))
        for scene, origins, directions in ray_sets
    ]

    def count() -> NDArray[np.int64]:
        counts = np.zeros(poses, np.int64)
        for scene, rays in batches:
            # Several times faster than count_nonzero along an axis.
            counts += list(map(np.count_nonzero, scene.blocked(rays).reshape(poses, -1)))
        return counts

    return timed(count)


def _stopping_early(ray_sets: list[RaySet]) -> Side:
    """Per pose: every 64th ray, the rest of every 8th, then all others, until one is blocked."""
    poses = len(ray_sets[0][1])
    batches: list[list[tuple[Scene, Any]]] = [[] for _ in range(poses)]
    for stage in range(3):
        for scene, origins, directions in ray_sets:
            vertices = np.arange(origins.shape[1])
            chosen = np.select([vertices % 64 == 0, vertices % 8 == 0], [0, 1], 2) == stage
            for pose in range(poses):
                rays = scene.prepare(origins[pose, chosen], directions[pose, chosen])
                batches[pose].append((scene, rays))
    return timed(
        lambda: [any(scene.blocked(rays).any() for scene, rays in pose) for pose in batches]
    )
