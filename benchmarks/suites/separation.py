"""The move that frees two parts: its time, and its length beside the depth and a brute force.

The real pairs are all those of closed parts that `check` finds to clash. After each move `check`
must find no clash. Trees and insides are built beforehand, as they are after a `check`. The brute
force is the least move along 200 evenly spread directions, each found by `separation` itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import octcollide as oc
from octcollide import shapes

from ..environment import data_folder
from ..tables import Table, duration, ratio
from ..timing import Effort, best_time, timed
from ..work import assemblies, meshes

PEERS = ()

_DIRECTIONS = 200
_CLASHES = ("duplicate", "contained", "overlap")


class _Measured(NamedTuple):
    seconds: float
    over_depth: float
    over_brute_force: float


def run(effort: Effort) -> Iterator[Table]:
    if data_folder():
        yield _real_table(effort)
    yield _hard_table(effort)


def _real_table(effort: Effort) -> Table:
    header = ["Assembly", "Pairs", "Median time", "Worst time"]
    header += ["Move / depth, median", "Most", "Move / brute force, median", "Most"]
    table = Table("`separation` of the clashing pairs of real assemblies", header)
    groups = {
        name: [_measure(name, a, b, effort) for a, b in _clashing_pairs(path)]
        for name, path in assemblies.FILES.items()
    }
    groups["All"] = [pair for group in groups.values() for pair in group]
    for name, group in groups.items():
        seconds, *ratios = np.transpose(group)
        times = [duration(float(of(seconds))) for of in (np.median, np.max)]
        lengths = [ratio(float(of(each))) for each in ratios for of in (np.median, np.max)]
        table.rows.append([name, str(len(group)), *times, *lengths])
        table.series.setdefault("separation, median", {})[name] = float(np.median(seconds))
    return table


def _hard_table(effort: Effort) -> Table:
    header = ["Pair", "Triangles", "Time", "Move / depth", "Move / brute force"]
    table = Table("`separation` of generated pairs", header)
    ball, ring = shapes.sphere(1, 5), shapes.torus(1, 0.3)
    bush, pin = shapes.tube(0.5, 2, 1, 256), shapes.cylinder(0.5, 4, 256)
    pairs = {
        "a ball and its copy": (ball, ball),
        "a ring and its copy": (ring, ring),
        "a pin too thick for its bore": (shapes.cylinder(0.51, 2, 256), bush),
        "a pin off centre in an exact bore": ((pin[0] + [0.03, 0.04, 0], pin[1]), bush),
    }
    tilt = oc.transform(rotation=meshes.TILT)
    for name, pair in pairs.items():
        a, b = (oc.Mesh(*shape).at(tilt) for shape in pair)
        seconds, *ratios = _measure(name, a, b, effort)
        faces = f"{len(a.mesh.faces):,} and {len(b.mesh.faces):,}"
        table.rows.append([name, faces, duration(seconds), *map(ratio, ratios)])
        table.series.setdefault("separation", {})[name] = seconds
    return table


def _clashing_pairs(path: str) -> Iterator[tuple[oc.Body, oc.Body]]:
    scene = oc.load_scene(assemblies.path_of(path))
    for finding in oc.check(scene, progress=False):
        a, b = scene[finding.a].body, scene[finding.b].body
        if finding.kind in _CLASHES and a.mesh.closed and b.mesh.closed:
            yield a, b


def _measure(name: str, a: oc.Body, b: oc.Body, effort: Effort) -> _Measured:
    def problem(found: oc.Separation) -> str | None:
        moved = a.mesh.at(oc.transform(found.move) @ a.matrix)
        return None if oc.check(moved, b, progress=False).ok else "the move leaves a clash"

    depth, distance = oc.penetration(a, b).depth, oc.separation(a, b).distance
    seconds = best_time(name, timed(oc.separation, a, b), problem, effort.rounds)
    directions = _spread_directions(effort.batch(_DIRECTIONS))
    brute_force = oc.separation(a, b, direction=directions).distance.min()
    return _Measured(seconds, distance / depth, distance / brute_force)


def _spread_directions(count: int) -> meshes.Floats:
    """Give points of a Fibonacci spiral on the unit sphere."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    angles, radii = np.pi * (3 - 5**0.5) * np.arange(count), np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])
