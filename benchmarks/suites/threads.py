"""Two threads against one, for large batches and a large build."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

import octcollide as oc

from ..tables import Table, duration, mean_speedup, ratio
from ..timing import Effort, Side, race, timed
from ..work import meshes, pairs, poses, probes

PEERS = ()

_RAYS = 500_000
_SHAPES = 200_000
_POSES = 1000


def run(effort: Effort) -> Iterator[Table]:
    table = Table("Time per call", ["Work", "One thread", "Two threads", "Speed-up"])
    results = []
    for name, job in _jobs(effort):
        result = race(
            name,
            _on_threads(2, job),
            {"one thread": _on_threads(1, job)},
            difference=_difference,
            rounds=effort.rounds + 1,
        )
        table.rows.append(
            [name, duration(result.peer), duration(result.ours), ratio(result.speedup)]
        )
        results.append(result)
    table.rows.append(["Geometric mean", "", "", mean_speedup(results)])
    yield table


def _jobs(effort: Effort) -> Iterator[tuple[str, Side]]:
    def first_available(*names: str) -> tuple[str, meshes.Geometry, oc.Mesh]:
        name = meshes.available(names, effort)[0]
        geometry = meshes.load(name)
        return name, geometry, oc.Mesh(geometry.vertices, geometry.faces)

    name, geometry, mesh = first_available("bunny", "torus")
    count = effort.batch(_RAYS)
    rays = probes.scattered_rays(geometry, count)
    yield f"{count:,} rays, {name}", timed(oc.raycast, mesh, *rays)

    name, geometry, mesh = first_available("level", "generated level")
    count = effort.batch(_SHAPES)
    shapes = probes.touching_shapes(geometry, 0.35, count)
    starts, ends, radius = shapes.starts, shapes.ends, shapes.radius
    yield f"{count:,} spheres, {name}", timed(oc.collide_spheres, mesh, starts, radius)
    yield f"{count:,} capsules, {name}", timed(oc.collide_capsules, mesh, starts, ends, radius)

    pair = pairs.available(effort)[0]
    moving, fixed = (oc.Mesh(each.vertices, each.faces) for each in (pair.moving, pair.fixed))
    count = effort.batch(_POSES)
    body = moving.at(np.resize(poses.classified(pair, effort)["colliding"], (count, 4, 4)))
    job = timed(oc.vertex_ray_hits, body, fixed, limit=0)
    yield f"Vertex-ray counts at {count:,} colliding poses, {pair.name}", job

    name, geometry, _ = first_available("subdivided bunny", "bunny", "torus")
    yield f"Build, {name}", timed(oc.Mesh, geometry.vertices, geometry.faces)


def _on_threads(count: int, job: Side) -> Side:
    def side() -> tuple[float, Any]:
        oc.set_threads(count)
        return job()

    return side


def _difference(two: Any, one: Any) -> str | None:
    if isinstance(one, oc.Mesh):
        same = np.array_equal(one.octree.boxes(), two.octree.boxes())
        return None if same else "the trees differ"
    for field in dataclasses.fields(one):
        if not np.array_equal(getattr(one, field.name), getattr(two, field.name), equal_nan=True):
            return f"`{field.name}` differs"
    return None
