"""Moving a small mesh and testing it, one pose per call, against python-fcl.

`collides(mesh.at(matrix), other)` in a Python loop, against python-fcl's `setTransform` and
`collide`, on meshes of up to 10,000 faces. Both times include moving the body. python-fcl's
`Transform` objects are made beforehand, whereas `at` checks and copies its matrix within the
timing. Verdicts must be equal.
"""

from collections.abc import Iterator
from typing import Any

import octcollide as oc

from ..answers import verdict_difference
from ..peers import fcl
from ..tables import PoseComparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, pairs, poses
from ..work.meshes import Floats

PEERS = (fcl,)

_TINY_PAIRS = (pairs.Pair("cube", "cube"), pairs.Pair("coarse ball", "coarse ball"))
_MOST_FACES = 10_000


def run(effort: Effort) -> Iterator[Table]:
    same = PoseComparison("one matrix a call", "Move and test, both from the same NumPy matrix")
    ready = PoseComparison(
        "one pose a call", "The same, with python-fcl's Transform made beforehand"
    )
    for pair in (*_TINY_PAIRS, *pairs.available(effort)):
        if max(len(pair.moving.faces), len(pair.fixed.faces)) > _MOST_FACES:
            continue
        stacks = poses.classified(pair, effort)
        moving, fixed = meshes.build(pair.moving_name), meshes.build(pair.fixed_name)
        peer = fcl.Pair(pair.moving, pair.fixed)
        for comparison, verdicts, prepare in (
            (same, peer.verdicts_from_matrices, list),
            (ready, peer.verdicts_while_moving, fcl.transforms),
        ):
            results = {
                pose_class: race(
                    f"{pair.name}, {pose_class}",
                    timed(_verdicts_while_moving, moving, fixed, list(stack)),
                    {"python-fcl": timed(verdicts, prepare(stack))},
                    difference=verdict_difference,
                    rounds=effort.rounds,
                )
                for pose_class, stack in stacks.items()
            }
            comparison.add(pair.name, results, len(stacks["near"]))
    yield same.table()
    yield ready.table()


def _verdicts_while_moving(moving: oc.Mesh, fixed: oc.Mesh, matrices: list[Floats]) -> list[Any]:
    return [oc.collides(moving.at(matrix), fixed) for matrix in matrices]
