"""Exact yes or no for a stack of poses, against Coal and python-fcl.

`collides(a, b)`, with a stack of poses in one call. Verdicts must be equal. Far poses measure
little but the cost of a call.

The peers are Coal and python-fcl, with their OBBRSS trees. They take one pose per call, so their
time includes a Python loop; their transforms, requests and results are made beforehand. Coal runs
with `break_distance = 0`, and neither is asked for contact points or depths.

The peers see only surfaces. octcollide's meshes keep their default solidity, so its time includes
making sure that neither mesh is buried in the other. The exception is the hall, which has
`solid=False`: all its poses are inside it.
"""

from collections.abc import Iterator

import octcollide as oc

from ..answers import verdict_difference
from ..peers import coal, fcl
from ..tables import PoseComparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, pairs, poses

PEERS = (coal, fcl)


def run(effort: Effort) -> Iterator[Table]:
    comparison = PoseComparison("collides", "Yes or no, against the faster of Coal and python-fcl")
    for pair in pairs.available(effort):
        stacks = poses.classified(pair, effort)
        moving, fixed = meshes.build(pair.moving_name), meshes.build(pair.fixed_name)
        peers = {peer.version(): peer.Pair(pair.moving, pair.fixed) for peer in PEERS}
        results = {
            pose_class: race(
                f"{pair.name}, {pose_class}",
                timed(oc.collides, moving.at(stack), fixed),
                {name: timed(peer.verdicts, peer.prepare(stack)) for name, peer in peers.items()},
                difference=verdict_difference,
                rounds=effort.rounds,
            )
            for pose_class, stack in stacks.items()
        }
        comparison.add(pair.name, results, len(stacks["near"]))
    yield comparison.table()
