"""How the time grows on shapes that axis-aligned boxes fit badly.

octcollide alone, with each input at three sizes:

- `check` of cubes 0.2 wide with one pipe, 100 long and turned at random, for each 100 of them. The
  space grows with their number. Every cube that a pipe's axis passes through must be reported.
- `check` of a bundle of parallel diagonal pipes, which must find nothing.
- `check` of cubes in pairs, in groups of ten, with a rule for each 25 of them: patterns that start
  with `*`, tolerances of many sizes, groups, and clearances as wide as the scene. It must find the
  clashes that no rule accepts, and the gaps that a rule asks about.
- One sphere of radius 0.3 dropped on a flat unit terrain, which must stop at that height.
- `penetration` of an open fan against its copy, which must give no positive depth.
- `self_intersections` of a cylinder whose caps are fans, which must find none.
- `self_intersections` of a flat sheet, whose faces all share a plane. It must find none.
- Moving one cube of a scene and casting a ray at it, which must hit it. The time is the mean over
  as many moves as an eighth of the cubes, each of another cube, so it includes the rebuilds.
- Filling a `CollisionManager` with cubes, each tried at random places until it is free. No two may
  then collide.

"Exponent" is the k for which the time grows as the size to the power k: 1 is in proportion, and 0
is no growth.
"""

from collections.abc import Callable, Iterator
from math import isclose, isqrt, log
from typing import Any, TypeAlias

import numpy as np

import octcollide as oc
from octcollide.collision import CollisionManager

from ..tables import Table, duration
from ..timing import Effort, Side, best_time, timed

PEERS = ()

# A call, and a check that says what is wrong with its answer.
Job: TypeAlias = tuple[Side, Callable[[Any], str | None]]


def run(effort: Effort) -> Iterator[Table]:
    cases = {
        "check, cubes among diagonal pipes": (_cubes_and_pipes, (1_000, 10_000, 100_000)),
        "check, pipes in a diagonal bundle": (_bundle, (200, 2_000, 20_000)),
        "check, parts with a rule for each 25": (_ruled, (1_000, 10_000, 100_000)),
        "sweep_spheres, faces of a terrain": (_terrain, (100_000, 1_000_000, 10_000_000)),
        "penetration, faces of an open fan": (_fan, (128, 256, 510)),
        "self_intersections, faces of a cylinder": (_cylinder, (2_000, 8_000, 32_000)),
        "self_intersections, faces of a flat sheet": (_sheet, (2_000, 20_000, 200_000)),
        "move one and raycast, objects of a scene": (_moves, (1_000, 10_000, 100_000)),
        "CollisionManager, objects placed where free": (_placing, (300, 3_000, 30_000)),
    }
    header = ["Call, and what is counted", "Sizes", "Small", "Medium", "Large", "Exponent"]
    table = Table("Time per call on awkward shapes", header)
    for name, (job_at, full_sizes) in cases.items():
        sizes = [effort.batch(size) for size in full_sizes]
        times = [best_time(f"{name}, {size:,}", *job_at(size), effort.rounds) for size in sizes]
        exponent = log(times[-1] / times[0], sizes[-1] / sizes[0])
        shown = " / ".join(f"{size:,}" for size in sizes)
        table.rows.append([name, shown, *map(duration, times), f"{exponent:z.2f}"])
        table.series[f"awkward growth, {name}"] = dict(zip(map(str, sizes), times, strict=True))
    yield table


def _add_copies(scene: oc.Scene, name: str, mesh: oc.Mesh, matrices: Any) -> None:
    for number, matrix in enumerate(matrices):
        scene.add(f"{name} {number}", mesh, matrix)


def _pipe() -> oc.Mesh:
    return oc.Mesh(*oc.shapes.cylinder(0.1, 100, 12))


def _cubes_and_pipes(count: int) -> Job:
    rng = np.random.default_rng(0)
    side = 100 * (count / 100_000) ** (1 / 3)
    centers = rng.uniform(0, side, (count, 3))
    pipes = oc.transform(
        rng.uniform(0, side, (count // 100, 3)), quaternion_xyzw=rng.normal(size=(count // 100, 4))
    )
    scene = oc.Scene()
    _add_copies(scene, "cube", oc.Mesh(*oc.shapes.box(-0.1, 0.1)), oc.transform(centers))
    _add_copies(scene, "pipe", _pipe(), pipes)

    pierced = set()
    for number, matrix in enumerate(pipes):
        x, y, z = ((centers - matrix[:3, 3]) @ matrix[:3, :3]).T
        cubes = np.flatnonzero((np.hypot(x, y) < 0.1) & (abs(z) < 50))
        pierced |= {frozenset([f"cube {cube}", f"pipe {number}"]) for cube in cubes}

    def problem(report: oc.Report) -> str | None:
        missed = pierced - {frozenset([finding.a, finding.b]) for finding in report}
        return f"{len(missed)} pierced cubes are not reported" if missed else None

    return timed(oc.check, scene, progress=False), problem


def _bundle(count: int) -> Job:
    rows, columns = np.divmod(np.arange(count), isqrt(count))
    places = oc.transform(0.25 * np.column_stack([rows, columns, np.zeros(count)]))
    scene = oc.Scene()
    _add_copies(scene, "pipe", _pipe(), oc.transform(quaternion_xyzw=[1, -1, 0, 3]) @ places)
    return timed(oc.check, scene, progress=False), _unless_empty


def _unit_square(faces: int) -> oc.Mesh:
    side = isqrt(faces // 2) + 1
    vertices = np.indices((side, side, 1)).reshape(3, -1).T / (side - 1)
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    steps = np.array([0, side, side + 1, 0, side + 1, 1], np.int32)
    return oc.Mesh(vertices, (corners + steps).reshape(-1, 3))


def _ruled(count: int) -> Job:
    cube, scene, groups = oc.Mesh(*oc.shapes.box(0, 1)), oc.Scene(), count // 10
    side = isqrt(groups) + 1
    for i in range(groups):
        group = scene.add(f"unit {i}", matrix=oc.transform([i % side * 3, i // side * 3, 0]))
        for k in range(10):  # Only the first two overlap.
            place = oc.transform([0, 0, 2 * k - 1.1 * (k == 1)])
            scene.add(f"cube {k} of unit {i}.", cube, place, parent=group)
    rules, ruled = [], range(0, groups - 9, 10)
    for i in ruled:
        rules += [
            oc.Rule(f"* of unit {i}.", tolerance=0.11 + i / groups / 4),
            oc.Rule(f"cube 0 of unit {i + 1}.", "cube 1 *", tolerance=0.2),
            oc.Rule(f"unit {i + 2}", within=True, ignore=True),
            oc.Rule(
                f"cube 9 of unit {i + 3}.", f"cube 9 of unit {groups - 1 - i}.", clearance=9 * side
            ),
        ]
    expected = groups - 3 * len(ruled), len(ruled)

    def fault(report: oc.Report) -> str | None:
        found = len(report.clashes), int((report.kind == "near").sum())
        return None if found == expected else f"the clashes and gaps are {found}, not {expected}"

    return timed(oc.check, scene, rules=rules, progress=False), fault


def _terrain(faces: int) -> Job:
    drop = timed(oc.sweep_spheres, _unit_square(faces), [0.5, 0.5, 1], 0.3, [0, 0, -1])
    return drop, lambda hit: None if isclose(hit.time, 0.7) else f"it stops at time {hit.time}"


def _fan(faces: int) -> Job:
    angles = np.linspace(0, 1.9 * np.pi, faces + 1)
    vertices = np.vstack([[0, 0, 0], np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])])
    first = np.arange(1, faces + 1)
    fan = oc.Mesh(vertices, np.column_stack([0 * first, first, first + 1]))
    overlap = timed(oc.penetration, fan, fan.at(np.eye(4)))
    return overlap, lambda found: f"the depth is {found.depth}" if found.depth > 0 else None


def _cylinder(faces: int) -> Job:
    mesh = oc.Mesh(*oc.shapes.cylinder(segments=faces // 4))
    return timed(oc.self_intersections, mesh), _unless_empty


def _sheet(faces: int) -> Job:
    return timed(oc.self_intersections, _unit_square(faces)), _unless_empty


def _moves(count: int) -> Job:
    rng = np.random.default_rng(0)
    side = count ** (1 / 3)
    scene = oc.Scene()
    cube = oc.Mesh(*oc.shapes.box(-0.001, 0.001))  # so small that none lands in another
    _add_copies(scene, "cube", cube, oc.transform(rng.uniform(0, side, (count, 3))))
    parts = [scene[name] for name in scene.names]
    oc.raycast(scene, [0, 0, 0], [0, 0, 1])

    def move_and_cast(numbers: Any, matrices: Any) -> int:
        misses = 0
        for number, matrix in zip(numbers, matrices, strict=True):
            parts[number].matrix = matrix
            misses += oc.raycast(scene, matrix[:3, 3], [0, 0, 1]).object != number
        return misses

    def mean_move() -> tuple[float, int]:
        numbers = rng.permutation(count)[: count // 8].tolist()
        matrices = oc.transform(rng.uniform(0, side, (len(numbers), 3)))
        seconds, misses = timed(move_and_cast, numbers, matrices)()
        return seconds / len(numbers), misses

    return mean_move, lambda misses: f"{misses} rays miss the moved cube" if misses else None


def _placing(count: int) -> Job:
    cube = oc.Mesh(*oc.shapes.box(0, 1))
    side = (50 * count) ** (1 / 3)
    places = oc.transform(np.random.default_rng(0).uniform(0, side, (2 * count, 3)))

    def fill() -> CollisionManager:
        manager = CollisionManager()
        free = (place for place in places if not manager.in_collision_single(cube, place))
        for number in range(count):
            manager.add_object(number, cube, next(free))
        return manager

    return timed(fill), lambda manager: "cubes collide" if manager.in_collision_internal() else None


def _unless_empty(answer: Any) -> str | None:
    return f"{len(answer)} are found, not none" if len(answer) else None
