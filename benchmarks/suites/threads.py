"""Two threads against one, for large batches, a large build and one pose of large meshes.

The same call after `set_threads(1)` and `set_threads(2)`. The results must be equal. A single pose
has no batch to share out, so it has a table of its own.
"""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

import octcollide as oc

from ..tables import Table, duration, mean_ratio, ratio
from ..timing import Effort, Side, race, timed
from ..work import meshes, pairs, poses, probes

PEERS = ()

_RAYS = 500_000
_SHAPES = 200_000
_POSES = 1000


def run(effort: Effort) -> Iterator[Table]:
    yield _table("threads", "Large batches and a build: time per call", _batches(effort), effort)
    name, geometry, mesh = _first_available(effort, "subdivided bunny", "bunny", "torus")
    title = f"One pose of two copies of the {meshes.label(name)}: time per call"
    yield _table("threads, one pose", title, _single_poses(mesh, geometry.size), effort)


def _table(series: str, title: str, jobs: Iterator[tuple[str, Side]], effort: Effort) -> Table:
    table = Table(title, ["Work", "One thread", "Two threads", "Speed-up"])
    speedups = table.series[series] = {}
    for name, job in jobs:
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
        speedups[name] = result.speedup
        table.series.setdefault(f"{series}, seconds on two", {})[name] = result.ours
    table.rows.append(["Geometric mean", "", "", mean_ratio(speedups.values())])
    return table


def _batches(effort: Effort) -> Iterator[tuple[str, Side]]:
    name, geometry, mesh = _first_available(effort, "bunny", "torus")
    count = effort.batch(_RAYS)
    rays = probes.scattered_rays(geometry, count)
    yield f"{count:,} rays, {name}", timed(oc.raycast, mesh, *rays)

    name, geometry, mesh = _first_available(effort, "level", "generated level")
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

    name, geometry, _ = _first_available(effort, "subdivided bunny", "bunny", "torus")
    yield f"Build, {name}", timed(oc.Mesh, geometry.vertices, geometry.faces)


def _single_poses(mesh: oc.Mesh, diagonal: float) -> Iterator[tuple[str, Side]]:
    apart, sunk = (
        mesh.at(oc.transform([shift * diagonal, 0, 0], rotation=meshes.TILT)) for shift in (1, 0.1)
    )
    yield "Distance, apart", timed(oc.distance, apart, mesh)
    yield "Intersections, deep in each other", timed(oc.intersections, sunk, mesh)
    yield "Vertex-ray counts, deep in each other", timed(oc.vertex_ray_hits, sunk, mesh, limit=0)


def _first_available(effort: Effort, *names: str) -> tuple[str, meshes.Geometry, oc.Mesh]:
    name = meshes.available(names, effort)[0]
    geometry = meshes.load(name)
    return name, geometry, oc.Mesh(geometry.vertices, geometry.faces)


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
