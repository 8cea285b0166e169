"""The clash report of an assembly against trimesh's contacts, each side building its own trees.

`check(load_scene(scene))` against trimesh's `scene_to_collision(scene)` and
`in_collision_internal(return_data=True)`. Both start from a `trimesh.Scene` that is already read,
at its own scale and precision, and building the trees is timed on both sides. trimesh keeps its
cached convexity tests from round to round. Without the real files, the generated gearbox runs
instead.

octcollide gives each pair's kind and depth; trimesh gives a contact for each pair of triangles,
with the depth of those two. Every pair that trimesh finds must be in the report, and trimesh must
find every `overlap`. It misses buried parts, and rounding decides whether it sees mating faces.
"""

from collections.abc import Iterator
from typing import Any

import trimesh

import octcollide as oc
from octcollide import samples

from ..environment import data_folder
from ..peers import fcl
from ..peers import trimesh as peer
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import assemblies

PEERS = (peer, fcl)


def run(effort: Effort) -> Iterator[Table]:
    comparison = Comparison(
        "check", "Time per assembly, set-up included", "Assembly (parts, triangles)"
    )
    for name, scene in _scenes():
        result = race(
            name,
            timed(_check, scene),
            {"trimesh": timed(peer.contacts, scene)},
            difference=_difference,
            rounds=effort.rounds,
        )
        parts = [scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry]
        comparison.add(name, f"{len(parts)}, {sum(len(p.faces) for p in parts):,}", result)
    yield comparison.table()


def _scenes() -> Iterator[tuple[str, trimesh.Scene]]:
    if data_folder() is None:
        yield "gearbox", samples.gearbox().to_trimesh()
        return
    for name, file in assemblies.FILES.items():
        yield name, trimesh.load_scene(assemblies.path_of(file))


def _check(scene: trimesh.Scene) -> oc.Report:
    return oc.check(oc.load_scene(scene), progress=False)


def _difference(report: oc.Report, contacts: list[Any]) -> str | None:
    """Rounding decides whether trimesh sees mating faces, and it misses buried parts."""
    theirs = {frozenset(contact.names) for contact in contacts}
    kinds = {frozenset((finding.a, finding.b)): finding.kind for finding in report}
    if unlisted := theirs - kinds.keys():
        return f"only trimesh finds {[sorted(pair) for pair in unlisted]}"
    if unseen := {pair for pair, kind in kinds.items() if kind == "overlap"} - theirs:
        return f"only octcollide finds {[sorted(pair) for pair in unseen]}"
    return None
