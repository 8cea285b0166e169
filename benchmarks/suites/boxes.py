"""Pushing out boxes that touch a mesh, against three.js's Octree.

`collide_boxes` against `Octree.boxIntersect`, on the meshes and octrees of the suite for spheres.
The boxes are along the axes, since three.js has no others. A cube's half size is the spheres'
radius, and a plank's half sizes are 3, 1/4 and 1 times that. They are sunk by 5 to 95% of the way
to their centres. Resting cubes are sunk by 1e-15 of it or less, so that only exact arithmetic can
tell whether they touch. Both sides must find every sunk box touching, and where it touches one
face only, push it alike (1% may differ, at the rim of a sheet).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

import octcollide as oc

from ..peers import threejs
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, probes
from ..work.meshes import Floats
from .push_out import RADII, SHAPES, build_octrees

PEERS = (threejs,)

# Half sizes in radii, and how deep they are sunk.
_KINDS = {
    "sunk cubes": ((1, 1, 1), (0.05, 0.95)),
    "sunk planks": ((3, 0.25, 1), (0.05, 0.95)),
    "resting cubes": ((1, 1, 1), (0, 1e-15)),
}


def run(effort: Effort) -> Iterator[Table]:
    comparisons = {
        kind: Comparison(f"boxes, {kind}", f"{kind.capitalize()}: time per box", "Mesh (triangles)")
        for kind in _KINDS
    }
    count = effort.batch(SHAPES)
    with threejs.start() as node:
        for name in meshes.available(RADII, effort):
            geometry = meshes.load(name)
            mesh = oc.Mesh(geometry.vertices, geometry.faces)
            octrees = build_octrees(node, geometry)
            for kind, (proportions, depths) in _KINDS.items():
                half_size = RADII[name] * np.array(proportions, float)
                centers, off_face = probes.touching_boxes(geometry, half_size, count, depths)
                bounds = centers - half_size, centers + half_size
                alone = _on_one_face(mesh, centers, half_size, off_face)
                result = race(
                    f"{kind} on {name}",
                    timed(oc.collide_boxes, mesh, centers, half_size),
                    {key: node.box_pushes(tree, *bounds) for key, tree in octrees.items()},
                    difference=partial(_difference, depths[0] > 0, alone, RADII[name]),
                    rounds=effort.rounds,
                )
                comparisons[kind].add(name, meshes.triangles(name), result, count)
    for comparison in comparisons.values():
        yield comparison.table()


def _on_one_face(
    mesh: oc.Mesh, centers: Floats, half_size: Floats, off_face: Floats
) -> NDArray[np.bool_]:
    """Tell which boxes touch one face only, both where they are and when just lifted off it."""
    alone = np.ones(len(centers), bool)
    for places in centers, centers + off_face:
        rows = oc.box_contacts(mesh, places, half_size * 1.001)
        alone &= np.bincount(rows.query, minlength=len(alone)) == 1
    return alone


def _difference(
    are_sunk: bool, on_one_face: NDArray[np.bool_], radius: float, ours: oc.PushOut, flat: Floats
) -> str | None:
    theirs = flat.reshape(-1, 3)
    misses = np.count_nonzero(np.logical_not(ours.hit)), np.isnan(theirs[:, 0]).sum()
    if are_sunk and any(misses):
        return "of sunk boxes we miss {}, they {}".format(*misses)
    error = np.linalg.norm(ours.push - np.nan_to_num(theirs), axis=1)
    wrong = np.flatnonzero(on_one_face & ~(error <= 1e-5 * radius))
    if len(wrong) > 0.01 * on_one_face.sum():
        return f"boxes {wrong} touch one face and are pushed differently"
    return None
