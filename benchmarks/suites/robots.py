"""Robots among seven boxes, against Pinocchio with Coal.

Both sides load the same URDF and SRDF, and test the robot's own pairs and every link against every
box. Configurations are drawn evenly within the limits. Most that collide are found out early, so
the free ones among them are also timed apart. Verdicts must be equal, but for a link that is wholly
inside another, which Coal does not see.

Pinocchio has Coal's box primitives, computes no contacts and stops at the first collision. It runs
with each of three broad phases in a Python loop, and through its batch call with one thread.

`distance` is to the boxes alone, at free configurations, against `computeDistances`, which has no
broad phase. Distances must agree to 1e-6, the tolerance of Coal's GJK. An arm's base stands just
over the table and is mostly the nearest link, which lets octcollide cull all the others. So the
links that move are also timed alone.

`sweep` proves steps of 2 rad free. Pinocchio only samples them, both ends included, at a Euclidean
spacing of 0.5% of the joints' summed ranges. Its samples are made outside the timing. To glide, the
UR5 turns 2 rad about its base, with its highest point just under a ceiling.

Memory is measured as in the suite `batch_memory`, and needs Linux.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from math import ceil
from typing import Any

import numpy as np

import octcollide as oc

from ..answers import distance_difference, verdict_difference
from ..peers import pinocchio
from ..resident import output_and_peak
from ..tables import Comparison, Table, megabytes
from ..timing import Effort, Result, Side, race, timed
from ..work.meshes import Floats
from ..work.robots import PANDA, TALOS, UR5, Box, Model, scene_of

PEERS = (pinocchio,)

_CONFIGURATIONS = {UR5: 2_000, PANDA: 2_000, TALOS: 240}
_DISTANCES = {UR5: 48, PANDA: 48, TALOS: 8}
_TOLERANCE = 1e-6
_SPACING = 0.005
_GAPS = (10e-3, 1e-3, 0.2e-3)
_GLIDE = np.array([[-1, -1, 1.5, 0, 0, 0]]), np.array([[1, -1, 1.5, 0, 0, 0]])
_MANY = 1_000_000


def run(effort: Effort) -> Iterator[Table]:
    yield from _collides(effort)
    yield _distance(effort)
    yield _free_steps(effort)
    yield _gliding(effort)
    yield _memory(effort)


def _sides(ways: Mapping[str, pinocchio.Way], q: Floats) -> dict[str, Side]:
    return {f"Pinocchio, {name}": timed(way, q) for name, way in ways.items()}


def _collides(effort: Effort) -> Iterator[Table]:
    title = "`robot.collides`, {}: time per configuration"
    batches = Comparison("robot.collides, batches", title.format("in batches"), "Robot")
    singles = Comparison("robot.collides, one a call", title.format("one a call"), "Robot")
    for model, count in _CONFIGURATIONS.items():
        robot, scene, peer = (
            model.robot,
            scene_of(model.cell()),
            pinocchio.Cell(model, model.cell()),
        )
        drawn = model.configurations(effort.batch(count))
        hits = robot.collides(drawn, scene)
        for case, q, size in (
            (model.name, drawn, f"{len(drawn):,}, of which {hits.mean():.0%} collide"),
            (f"{model.name}, free", drawn[~hits], f"{np.sum(~hits):,}"),
        ):
            for comparison, ours, ways in (
                (batches, timed(robot.collides, q, scene), peer.ways()),
                (singles, timed(_one_a_call, robot, q, scene), peer.single_ways()),
            ):
                sides = _sides(ways, peer.prepare(q))
                result = race(
                    case,
                    ours,
                    sides,
                    difference=partial(_difference, robot, q, scene),
                    rounds=effort.rounds,
                )
                comparison.add(case, size, result, len(q))
    yield batches.table()
    yield singles.table()


def _difference(robot: oc.Robot, q: Floats, scene: oc.Scene, ours: Any, theirs: Any) -> str | None:
    surfaces_meet = np.array(ours)
    for row in np.flatnonzero(surfaces_meet & ~np.array(theirs)):
        placed, pairs = robot.at(q[row]), robot.near_pairs(q[row], scene, max_distance=0)
        parts = [*(placed[name] for name in robot.names), *(scene[name] for name in scene.names)]
        surfaces_meet[row] = not len(pairs.pose) or any(
            len(oc.intersections(parts[a], parts[b]).face_a)
            for a, b in zip(pairs.object_a, pairs.object_b, strict=True)
        )
    return verdict_difference(surfaces_meet, theirs)


def _one_a_call(robot: oc.Robot, q: Floats, scene: oc.Scene) -> list[Any]:
    return [robot.collides(row, scene) for row in q]


def _distance(effort: Effort) -> Table:
    title = "`robot.distance` to the boxes: time per configuration"
    comparison = Comparison("robot.distance", title, "Robot")
    for model, count in _DISTANCES.items():
        robot, scene = model.robot, scene_of(model.cell())
        drawn = model.configurations(_CONFIGURATIONS[model])
        q = drawn[~robot.collides(drawn, scene)][: effort.batch(count)]
        fixed = [(link, "*") for link in model.fixed_links()]
        for case, ignore in (model.name, ()), (f"{model.name}, moving links", fixed):
            peer = pinocchio.Cell(model, model.cell(), self_pairs=False, fixed_links=not ignore)
            result = race(
                case,
                timed(robot.distance, q, scene, self_pairs=False, ignore=ignore),
                {"Pinocchio": timed(peer.distances, peer.prepare(q))},
                difference=lambda a, b: distance_difference(a.distance, b, tolerance=_TOLERANCE),
                rounds=effort.rounds,
            )
            comparison.add(case, str(len(q)), result, len(q))
    return comparison.table()


def _free_steps(effort: Effort) -> Table:
    title = "`robot.sweep`, a proof against sampling: time per free step of 2 rad"
    comparison = Comparison("robot.sweep, free steps", title, "Robot")
    for model in (UR5, PANDA):
        start, end = model.free_steps()
        comparison.add(model.name, *_race_steps(model, model.cell(), start, end, effort))
    return comparison.table()


def _gliding(effort: Effort) -> Table:
    title = "`robot.sweep`, the UR5 gliding under a ceiling: time per step of 2 rad"
    comparison = Comparison("robot.sweep, gliding", title, "Gap")
    high = _ceiling(2)
    top = 2 - UR5.robot.distance(_GLIDE[0][0], scene_of(high), self_pairs=False).distance
    for gap in _GAPS:
        comparison.add(
            f"{1000 * gap:g} mm", *_race_steps(UR5, _ceiling(top + gap), *_GLIDE, effort)
        )
    return comparison.table()


def _ceiling(height: float) -> list[Box]:
    return [Box("ceiling", np.array([3, 3, 0.04]), oc.transform([0, 0, height + 0.02]))]


def _race_steps(
    model: Model, boxes: list[Box], start: Floats, end: Floats, effort: Effort
) -> tuple[str, Result]:
    """Give the number of samples in words, and the times for one step."""
    spacing = _SPACING * np.ptp(model.robot.limits, axis=1).sum()
    samples = np.concatenate(
        [
            np.linspace(a, b, ceil(np.linalg.norm(b - a) / spacing) + 1)
            for a, b in zip(start, end, strict=True)
        ]
    )
    peer = pinocchio.Cell(model, boxes)
    result = race(
        f"{model.name}, steps",
        timed(model.robot.sweep, start, end, scene_of(boxes)),
        _sides(peer.ways(), peer.prepare(samples)),
        difference=_unless_all_free,
        rounds=effort.rounds,
    )
    return f"{len(samples) / len(start):.0f} samples a step", result.per(len(start))


def _unless_all_free(ours: oc.Sweep, theirs: Any) -> str | None:
    hits, samples = np.count_nonzero(ours.hit), np.count_nonzero(theirs)
    return f"{hits} steps and {samples} samples collide, not none" if hits or samples else None


def _memory(effort: Effort) -> Table:
    table = Table("Memory of one call for the UR5", ["Call", "Configurations", "Output", "Peak"])
    robot, scene = UR5.robot, scene_of(UR5.cell())
    near = partial(robot.distance, max_distance=0.01, self_pairs=False)
    for name, query in (("`collides`", robot.collides), ("`distance`, up to 10 mm", near)):
        for count in (effort.batch(_MANY) // 10, effort.batch(_MANY)):
            sizes = output_and_peak(partial(query, UR5.configurations(count), scene))
            table.rows.append([name, f"{count:,}", *map(megabytes, sizes)])
    return table
