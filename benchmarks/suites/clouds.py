"""Point clouds: memory and time to build, and what queries cost against them.

The points are float32 samples of the surfaces in the robots' cell, with 1 mm of noise. "Kept" is
the growth in resident memory once the cloud has been queried, and "peak" the most while it was
built. A ball of 1,280 triangles and 10 cm radius is put at random places in the cell, and the UR5
at random configurations, with its fixed links left out. Times are for one pose. A few of the
answers are checked against the distance of every point.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import octcollide as oc

from ..resident import peak_growth, resident_bytes
from ..tables import Table, duration
from ..timing import Effort, best_time, timed
from ..work import robots
from ..work.meshes import Floats

PEERS = ()

_SIZES = (100_000, 1_000_000, 10_000_000)
_NOISE, _RADIUS = 1e-3, 0.1
_POSES, _CHECKED_POSES = 400, 5


def run(effort: Effort) -> Iterator[Table]:
    cell = robots.scene_of(robots.UR5.cell())
    builds = Table("Building a cloud", ["Points", "Time", "Bytes a point, kept", "At the peak"])
    header = ["Ball, `collides`", "Ball, `distance`", "UR5, `collides`", "UR5, `distance`"]
    queries = Table("Time for one pose", ["Obstacle", *header])
    queries.rows.append(["The cell's boxes", *_query_times(cell, effort)])
    for size in _SIZES if effort.large_meshes else _SIZES[:1]:
        points = _scan(cell.merged(), size)
        before = resident_bytes()
        peak, (seconds, cloud) = peak_growth(timed(oc.Mesh.from_points, points))
        queries.rows.append([f"{size:,} points", *_query_times(cloud, effort, cloud.vertices)])
        kept = resident_bytes() - before
        sizes = f"{kept / size:.0f}", f"{peak / size:.0f}"
        builds.rows.append([f"{size:,}", duration(seconds), *sizes])
        del cloud
    yield builds
    yield queries


def _scan(mesh: oc.Mesh, count: int) -> Any:
    rng = np.random.default_rng(0)
    a, b, c = mesh.vertices[mesh.faces].swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    counts = rng.multinomial(count, areas / areas.sum())
    points = np.concatenate(
        [
            rng.dirichlet([1, 1, 1], share) @ corners + rng.normal(0, _NOISE, (share, 3))
            for share, corners in zip(counts, mesh.vertices[mesh.faces], strict=True)
        ],
        dtype=np.float32,
    )
    return points[rng.permutation(count)]


def _query_times(obstacle: oc.Target, effort: Effort, points: Floats | None = None) -> list[str]:
    robot, count = robots.UR5.robot, effort.batch(_POSES)
    q, fixed = robots.UR5.configurations(count), [(link, "*") for link in robots.UR5.fixed_links()]
    centers = np.random.default_rng(1).uniform([-1, -1, 0], 1, (count, 3))
    balls = oc.Mesh(*oc.shapes.sphere(_RADIUS, 3)).at(oc.transform(centers))
    gaps = oc.distance(balls, obstacle).distance
    reach = robot.distance(q, obstacle, ignore=fixed).distance

    def wrong_gaps(found: oc.Distance) -> str | None:
        if points is None:
            return None
        nearest = [np.linalg.norm(points - each, axis=1).min() for each in centers[:_CHECKED_POSES]]
        expected = np.maximum(np.subtract(nearest, _RADIUS), 0)
        is_right = np.allclose(found.distance[:_CHECKED_POSES], expected, atol=0.01 * _RADIUS)
        return None if is_right else "the distances are not those of the nearest points"

    def differs(expected: Any, found: Any) -> str | None:
        return None if np.array_equal(expected, found) else "collides and distance disagree"

    jobs: list[tuple[Any, Callable[[Any], str | None]]] = [
        (timed(oc.collides, balls, obstacle), partial(differs, gaps == 0)),
        (timed(oc.distance, balls, obstacle), wrong_gaps),
        (timed(robot.collides, q, obstacle, ignore=fixed), partial(differs, reach == 0)),
        (
            timed(robot.distance, q, obstacle, ignore=fixed),
            lambda found: differs(robot.collides(q, obstacle, ignore=fixed), found.distance == 0),
        ),
    ]
    return [duration(best_time("a cloud", *job, effort.rounds) / count) for job in jobs]
