"""The least distance for a stack of poses, against Coal and python-fcl.

`distance(a, b)`, with a stack of poses in one call. Distances must agree to 1e-9. From far along
the bore's axis, hundreds of faces are equally near, so those pairs get few poses.

The peers are set up as in the suite `collides`, and see only surfaces.
"""

from collections.abc import Iterator
from functools import partial

import octcollide as oc

from ..answers import distance_difference
from ..peers import coal, fcl
from ..tables import PoseComparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, pairs, poses

PEERS = (coal, fcl)

_POSES = 16
# A far pose of these takes every side tens of milliseconds.
_FEWER_POSES = {"shaft, bore": 4, "tilted shaft, tilted bore": 4}
_TOLERANCE = 1e-9


def run(effort: Effort) -> Iterator[Table]:
    comparison = PoseComparison("distance", "Distance, against the faster of Coal and python-fcl")
    for pair in pairs.available(effort):
        most = _FEWER_POSES.get(pair.name, _POSES)
        stacks = {name: stack[:most] for name, stack in poses.classified(pair, effort).items()}
        moving, fixed = meshes.build(pair.moving_name), meshes.build(pair.fixed_name)
        peers = {peer.version(): peer.Pair(pair.moving, pair.fixed) for peer in PEERS}
        results = {
            pose_class: race(
                f"{pair.name}, {pose_class}",
                timed(lambda a, b: oc.distance(a, b).distance, moving.at(stack), fixed),
                {name: timed(peer.distances, peer.prepare(stack)) for name, peer in peers.items()},
                difference=partial(distance_difference, tolerance=_TOLERANCE),
                rounds=effort.rounds,
            )
            for pose_class, stack in stacks.items()
        }
        comparison.add(pair.name, results, len(stacks["near"]))
    yield comparison.table()
