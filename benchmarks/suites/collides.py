"""Exact yes or no for a stack of poses, against Coal and python-fcl."""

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
