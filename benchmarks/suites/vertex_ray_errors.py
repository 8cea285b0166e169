"""How often vertex rays miss a collision or raise a false alarm, as judged by `collides`.

The verdicts of `vertex_ray_collides` on the real meshes, judged by `collides`, for which a buried
mesh collides. "Default" is the default options, and "three.js" is `center="origin", side="front"`,
the method as usually written there. The origin of a scan or CAD part is the middle of its bounding
box; the robot links and the level keep their files' origins.

Misses are a share of the colliding poses, and false alarms of the free ones. The rates depend on
the poses, so there are two sets. A random pose turns the first mesh at random, and puts its centre
between 0 and 1 of its diagonals from a random vertex of the second; many such collisions are deep.
The colliding and near poses are those of the timings, just either side of first contact.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import octcollide as oc

from ..peers import coal
from ..tables import Table, share
from ..timing import Effort
from ..work import meshes, pairs, poses
from ..work.meshes import Floats
from ..work.scatter import scattered_poses

PEERS = (coal,)

_SCATTERED_POSES = 5000
_OPTIONS: dict[str, dict[str, Any]] = {
    "default": {},
    "three.js": {"center": "origin", "side": "front"},
}


def run(effort: Effort) -> Iterator[Table]:
    available = pairs.available(effort)
    chosen = [pair for pair in available if meshes.is_real(pair.fixed_name)] or available
    count = effort.batch(_SCATTERED_POSES)
    yield _errors("Random poses", {pair: scattered_poses(pair, count) for pair in chosen})
    yield _errors("Colliding and near poses", {pair: _close_poses(pair, effort) for pair in chosen})


def _close_poses(pair: pairs.Pair, effort: Effort) -> Floats:
    stacks = poses.classified(pair, effort)
    return np.concatenate([stacks["colliding"], stacks["near"]])


def _errors(title: str, stacks: Mapping[pairs.Pair, Floats]) -> Table:
    header = ["Pair", "Colliding", *(f"Missed, {name}" for name in _OPTIONS)]
    header += ["Free", *(f"False alarms, {name}" for name in _OPTIONS)]
    tallies = {pair.name: _tally(pair, stack) for pair, stack in stacks.items()}
    tallies["All"] = np.sum(list(tallies.values()), axis=0).tolist()
    table = Table(f"{title}: wrong verdicts of vertex rays", header)
    for name, tally in tallies.items():
        row = [name]
        for total, *wrong in tally:
            row += [f"{total:,}", *(share(each, total) for each in wrong)]
        table.rows.append(row)
    return table


def _tally(pair: pairs.Pair, stack: Floats) -> list[list[int]]:
    """For the colliding poses and then the free: how many, and how many each option gets wrong."""
    body, fixed = meshes.build(pair.moving_name).at(stack), meshes.build(pair.fixed_name)
    truth = np.asarray(oc.collides(body, fixed))
    wrong = [oc.vertex_ray_collides(body, fixed, **each) != truth for each in _OPTIONS.values()]
    return [
        [int(group.sum()), *(int(np.sum(each & group)) for each in wrong)]
        for group in (truth, ~truth)
    ]
