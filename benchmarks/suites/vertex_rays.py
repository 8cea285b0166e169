"""Vertex rays, as counts and as yes or no, against the same rays on Embree."""

from collections.abc import Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import octcollide as oc

from ..answers import verdict_difference
from ..peers import embreex, open3d
from ..tables import PoseComparison, Table
from ..timing import Effort, Side, race, timed
from ..work import pairs, vertex_rays
from ..work.meshes import Floats

PEERS = (open3d, embreex)

_RAYS_PER_CLASS = 1_500_000
# Embree works in float32, and loses the odd ray at an edge.
_SLACK = 2

Scene: TypeAlias = open3d.Scene | embreex.Scene
# A scene, and the origins and directions (N, V, 3) of the rays that are cast at it in its frame.
Volley: TypeAlias = tuple[Scene, Floats, Floats]


def run(effort: Effort) -> Iterator[Table]:
    counts = PoseComparison("vertex-ray counts", "Counts, against Embree")
    verdicts = PoseComparison("vertex-ray verdicts", "Yes or no, against Embree")
    for pair in pairs.available(effort):
        moving, fixed = (oc.Mesh(each.vertices, each.faces) for each in (pair.moving, pair.fixed))
        scenes = {
            peer.version(): (peer.Scene(pair.moving), peer.Scene(pair.fixed)) for peer in PEERS
        }
        counted, decided = {}, {}
        stacks = vertex_rays.poses_within(pair, effort, rays=_RAYS_PER_CLASS, fewest=8)
        for pose_class, poses in stacks.items():
            outward = vertex_rays.segments(pair.moving, poses)
            inward = vertex_rays.segments(pair.fixed, np.asarray(np.linalg.inv(poses), float))
            counting, stopping = {}, {}
            for name, (moving_scene, fixed_scene) in scenes.items():
                volleys = [(fixed_scene, *outward), (moving_scene, *inward)]
                counting[name] = _counting(volleys)
                stopping[f"{name}, stopping early"] = _stopping_early(volleys)
            body = moving.at(poses)
            case = f"{pair.name}, {pose_class}"
            counted[pose_class] = race(
                case,
                timed(lambda a, b: oc.vertex_ray_hits(a, b, limit=0).count, body, fixed),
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
    yield counts.table()
    yield verdicts.table()


def _counting(volleys: list[Volley]) -> Side:
    """One occlusion query per volley, for all poses."""
    poses = len(volleys[0][1])
    batches = [
        (scene, scene.prepare(origins.reshape(-1, 3), directions.reshape(-1, 3)))
        for scene, origins, directions in volleys
    ]

    def count() -> NDArray[np.int64]:
        counts = np.zeros(poses, np.int64)
        for scene, rays in batches:
            # Several times faster than count_nonzero along an axis.
            counts += list(map(np.count_nonzero, scene.blocked(rays).reshape(poses, -1)))
        return counts

    return timed(count)


def _stopping_early(volleys: list[Volley]) -> Side:
    """Per pose: every 64th ray, the rest of every 8th, then all others, until one is blocked."""
    poses = len(volleys[0][1])
    batches: list[list[tuple[Scene, Any]]] = [[] for _ in range(poses)]
    for stage in range(3):
        for scene, origins, directions in volleys:
            vertices = np.arange(origins.shape[1])
            chosen = np.select([vertices % 64 == 0, vertices % 8 == 0], [0, 1], 2) == stage
            for pose in range(poses):
                rays = scene.prepare(origins[pose, chosen], directions[pose, chosen])
                batches[pose].append((scene, rays))
    return timed(
        lambda: [any(scene.blocked(rays).any() for scene, rays in pose) for pose in batches]
    )
