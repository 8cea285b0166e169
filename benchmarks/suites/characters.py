"""A walker's step, against five sub-steps of three.js's `capsuleIntersect`.

1,000 walkers of radius 0.35 roam at 0.1 a step, turning and jumping at random, with a step height
and a snap of 0.3. After 100 steps, the next is timed: one `move_capsules`, against the five moves
and push-outs a frame of three.js's own `games_fps` example, on an `Octree` built three ways (shown
as triangles per leaf / most levels). Those neither step, snap nor rule out tunnelling. Walkers that
touch nothing must travel alike. The rough terrain, whose faces are small beside a walker, is the
hard case.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

import octcollide as oc

from ..peers import threejs
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes
from ..work.meshes import Floats, Geometry
from .push_out import build_octrees

PEERS = (threejs,)

_WALKERS, _RADIUS, _SPEED, _SUBSTEPS = 1000, 0.35, 0.1, 5
_AXIS = np.array([0, 0.65, 0])


def run(effort: Effort) -> Iterator[Table]:
    comparison = Comparison("walkers", "Time per step of a walker", "Level (triangles)")
    levels = {name: meshes.load(name) for name in meshes.available(["level"], effort)}
    levels |= {"generated level": Geometry.rounded(*oc.shapes.level()), "rough terrain": _terrain()}
    with threejs.start() as node:
        for name, geometry in levels.items():
            level = oc.Mesh(geometry.vertices, geometry.faces)
            starts, moves = _roaming(level, effort.batch(_WALKERS))
            peers = {
                label: node.capsule_steps(octree, starts, _AXIS, _RADIUS, moves, _SUBSTEPS)
                for label, octree in build_octrees(node, geometry).items()
            }
            result = race(
                f"move_capsules on {name}",
                timed(_step, level, starts, starts + _AXIS, moves),
                peers,
                difference=partial(_difference, moves),
                rounds=effort.rounds,
            )
            comparison.add(name, len(geometry.faces), result, len(starts))
    yield comparison.table()


def _step(level: oc.Mesh, starts: Floats, ends: Floats, moves: Floats) -> oc.CapsuleMoves:
    return oc.move_capsules(level, starts, ends, _RADIUS, moves, up="y", step_height=0.3, snap=0.3)


def _terrain(side: int = 100) -> Geometry:
    """Make hills 20 across, with bumps of about a tenth of a walker's radius."""
    x, z = np.meshgrid(*[np.linspace(-10, 10, side)] * 2, indexing="ij")
    y = np.sin(x / 2) * np.cos(z / 3) + np.random.default_rng(0).normal(0, _RADIUS / 10, x.shape)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    faces = corner + np.array([[0, 1, side + 1], [0, side + 1, side]])
    return Geometry.rounded(np.stack([x, y, z], -1).reshape(-1, 3), faces.reshape(-1, 3))


def _roaming(level: oc.Mesh, count: int) -> tuple[Floats, Floats]:
    """Give where walkers have got to and their next moves, less those that fell off the level."""
    rng, down = np.random.default_rng(0), [0, -1, 0]
    starts = rng.uniform(*level.bounds, (20 * count, 3))
    is_free = ~oc.collide_capsules(level, starts, starts + _AXIS, _RADIUS).hit
    starts = starts[is_free & oc.raycast_any(level, starts, down, side="front")][:count]
    headings, moves = rng.uniform(0, 7, len(starts)), np.zeros(starts.shape)
    for _ in range(100):
        walk = _step(level, starts, starts + _AXIS, moves)
        starts = starts + walk.move
        headings += rng.uniform(0, 7, len(starts)) * (rng.random(len(starts)) < 0.02)
        jumps = 0.2 * (rng.random(len(starts)) < 0.005)
        rises = np.where(walk.grounded, jumps, moves[:, 1]) - 0.01
        moves = np.column_stack([_SPEED * np.cos(headings), rises, _SPEED * np.sin(headings)])
    is_over_level = oc.raycast_any(level, starts, down)
    return starts[is_over_level], moves[is_over_level]


def _difference(moves: Floats, ours: oc.CapsuleMoves, flat: Floats) -> str | None:
    is_free = ~ours.hit & ~ours.grounded
    if not (ours.resolved.all() and ours.grounded.mean() > 0.5):
        return "the walkers are not walking"
    errors = np.abs([ours.move - moves, flat.reshape(-1, 3) - moves]).max(axis=(0, 2))[is_free]
    # three.js now and then pushes a capsule that touches nothing.
    return None if np.mean(errors > 1e-9) <= 0.05 else "free walkers travel differently"
