"""Build, memory and the main queries on one shape, from 10,000 to 10 million triangles.

octcollide alone, on the bumpy ball at seven resolutions from 10,000 to 10 million triangles. It
needs about 2 GB of memory. The probes and poses are the same at every size, and are made as in the
other suites; the two meshes of a pose are the same ball. Spheres and capsules have a radius of 1%
of the diagonal, so they touch more faces as the mesh gets finer. The few poses of a batch stay in
the processor's cache from round to round. Memory is measured as in the suite `memory`.

Answers are checked against the ball's formula, or against Open3D and Coal on the coarsest ball, to
within the error of flat faces. Pushes are checked only for a plausible length, and vertex-ray
counts only for being zero or not. "Exponent" is the k for which the cost grows as triangles to the
power k, from the first column to the last: 1 is in proportion, and 0 is no growth.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import log
from typing import Any, TypeAlias

import numpy as np

import octcollide as oc

from ..answers import verdict_difference
from ..charts import Chart, Panel
from ..peers import coal, open3d
from ..resident import resident_bytes
from ..tables import Table, duration
from ..timing import Effort, Side, best_time, timed
from ..work import bumpy
from ..work.bumpy_queries import Poses, Probes
from ..work.meshes import Geometry

PEERS = (open3d, coal)

_TRIANGLES = (10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000, 10_000_000)
_QUICK_TRIANGLES = _TRIANGLES[:3]
# Smaller meshes are copied up to this many, so that whole pages are a small part of their memory.
_TRIANGLES_WEIGHED = 300_000

# The title and unit of each of the chart's panels.
_BUILD = "Build", "s"
_MEMORY = "Memory per triangle", "B"
_PROBES = "Time per ray, point or shape", "s"
_PAIRS = "Time per pose of two such meshes", "s"

# A call's name, the call, its number of items, and a check that says what is wrong with its answer.
Job: TypeAlias = tuple[str, Side, int, Callable[[Any], str | None]]
Costs: TypeAlias = dict[str, float]


def run(effort: Effort) -> Iterator[Table | Chart]:
    probes, poses = Probes(effort), Poses(effort)
    sizes, columns = [], []
    for triangles in _TRIANGLES if effort.large_meshes else _QUICK_TRIANGLES:
        geometry = Geometry.rounded(*bumpy.ball(triangles))
        sizes.append(len(geometry.faces))
        columns.append(_measure(geometry, probes, poses, effort))
    panels = [
        Panel(*panel, {name: [column[panel][name] for column in columns] for name in costs})
        for panel, costs in columns[0].items()
    ]
    yield Chart("growth.svg", "The table below, on logarithmic axes", sizes, panels)
    yield _table(sizes, panels)


def _measure(
    geometry: Geometry, probes: Probes, poses: Poses, effort: Effort
) -> dict[tuple[str, str], Costs]:
    def times(jobs: Iterator[Job]) -> Costs:
        return {
            name: best_time(f"{name}, {size:,} triangles", side, check, effort.rounds) / items
            for name, side, items, check in jobs
        }

    size = len(geometry.faces)
    build = timed(oc.Mesh, geometry.vertices, geometry.faces)
    # Millions of triangles take seconds, which evens out the noise.
    build_time = min(build()[0] for _ in range(effort.rounds if size < 2_000_000 else 2))
    mesh, memory = _weighed_mesh(geometry)
    error = bumpy.flatness_error(geometry.vertices, geometry.faces)
    return {
        _BUILD: {"Mesh(...)": build_time},
        _MEMORY: memory,
        _PROBES: times(_probe_jobs(mesh, probes, error)),
        _PAIRS: times(_pair_jobs(mesh, poses, error)),
    }


def _weighed_mesh(geometry: Geometry) -> tuple[oc.Mesh, Costs]:
    """Make a mesh, with all that it works out on first need, and find its bytes per triangle."""
    copies = -(-_TRIANGLES_WEIGHED // len(geometry.faces))
    before = resident_bytes()
    kept = [oc.Mesh(geometry.vertices, geometry.faces) for _ in range(copies)]
    built = resident_bytes() - before
    for mesh in kept:
        oc.vertex_ray_hits(mesh, mesh.at(oc.transform([0.1, 0, 0])), limit=0)
        _ = mesh.solid
    used = resident_bytes() - before
    triangles = copies * len(geometry.faces)
    return kept[0], {"Memory, as built": built / triangles, "Memory, after use": used / triangles}


def _probe_jobs(mesh: oc.Mesh, probes: Probes, error: float) -> Iterator[Job]:
    def job(name: str, check: Callable[..., str | None], query: Any, *arguments: Any) -> Job:
        return name, timed(query, mesh, *arguments), len(arguments[0]), partial(check, error=error)

    yield job("raycast", probes.wrong_hits, oc.raycast, *probes.rays)
    yield job("contains", probes.wrong_inside, oc.contains, probes.box_points)
    for where, points in ("near", probes.near_points), ("through the box", probes.box_points):
        check = partial(probes.wrong_closest, points)
        yield job(f"closest_points, {where}", check, oc.closest_points, points)
    starts, ends, radius = probes.shapes.starts, probes.shapes.ends, probes.shapes.radius
    yield job("collide_spheres", probes.wrong_pushes, oc.collide_spheres, starts, radius)
    yield job("collide_capsules", probes.wrong_pushes, oc.collide_capsules, starts, ends, radius)


def _pair_jobs(mesh: oc.Mesh, poses: Poses, error: float) -> Iterator[Job]:
    def counts(a: oc.Body, b: oc.Mesh) -> Any:
        return oc.vertex_ray_hits(a, b, limit=0).count

    # A ball's vertex rays stay inside it, so they hit nothing at a near pose.
    queries: Any = {
        "collides": oc.collides,
        "vertex_ray_collides": oc.vertex_ray_collides,
        "vertex-ray counts": counts,
    }
    for name, query in queries.items():
        for pose_class, stack in ("colliding", poses.colliding), ("near", poses.near):
            check = partial(verdict_difference, np.full(len(stack), pose_class == "colliding"))
            yield f"{name}, {pose_class}", timed(query, mesh.at(stack), mesh), len(stack), check
    side = timed(oc.distance, mesh.at(poses.near), mesh)
    yield "distance, near", side, len(poses.near), partial(poses.wrong_gaps, error=error)


def _table(sizes: list[int], panels: list[Panel]) -> Table:
    """Show every other size, which is the powers of ten."""
    header = ["Triangles", *(f"{size:,}" for size in sizes[::2]), "Exponent"]
    table = Table("Time per build, probe or pose, and bytes per triangle", header)
    for panel in panels:
        show = duration if panel.unit == "s" else "{:.0f}".format
        for name, values in panel.lines.items():
            exponent = log(values[-1] / values[0], sizes[-1] / sizes[0])
            table.rows.append([name, *map(show, values[::2]), f"{exponent:z.2f}"])
            table.series[f"growth, {name}"] = dict(zip(map(str, sizes), values, strict=True))
    return table
