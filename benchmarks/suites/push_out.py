"""Pushing out spheres and capsules that touch a mesh, against three.js's Octree.

`collide_spheres` and `collide_capsules` against the `Octree` add-on of three.js, built three ways
(shown as triangles per leaf / most levels). Every shape touches the mesh. The radius is 0.35 on the
level and about 1% of the diagonal elsewhere. Both sides must find every shape touching, and push it
straight off where it touches one face only (three.js may stray for 1% of those). With more faces,
as always on the dense meshes, pushes are not compared: three.js's depend on the faces' order.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import octcollide as oc

from ..peers import threejs
from ..tables import Comparison, Table
from ..timing import Effort, race, timed
from ..work import meshes, probes
from ..work.meshes import Floats, Geometry

PEERS = (threejs,)

SHAPES = 3000
# The level gets the player's radius in the three.js example; the others 1% of their diagonal.
RADII = {
    "level": 0.35,
    "bunny": 0.01,
    "fandisk": 0.01,
    "featuretype": 0.01,
    "UR5 forearm": 0.005,
    "tilted bore": 0.01,
}
# Triangles per leaf and most levels. The default, 8 and 16, is no faster on the level, and keeps
# dividing wherever more than eight faces share a vertex.
_OCTREE_SETTINGS = ((16, 6), (16, 5), (32, 4))


def build_octrees(node: threejs.Node, geometry: Geometry) -> dict[str, int]:
    return {
        f"three.js {leaf}/{levels}": node.octree(geometry, leaf, levels)
        for leaf, levels in _OCTREE_SETTINGS
    }


def run(effort: Effort) -> Iterator[Table]:
    spheres = Comparison("push-out, spheres", "Spheres: time per shape", "Mesh (triangles)")
    capsules = Comparison("push-out, capsules", "Capsules: time per shape", "Mesh (triangles)")
    count = effort.batch(SHAPES)
    with threejs.start() as node:
        for name in meshes.available(RADII, effort):
            geometry = meshes.load(name)
            mesh = oc.Mesh(geometry.vertices, geometry.faces)
            shapes = probes.touching_shapes(geometry, RADII[name], count)
            octrees = build_octrees(node, geometry)
            kinds: Any = (
                (spheres, [shapes.starts], oc.collide_spheres, node.sphere_pushes),
                (capsules, [shapes.starts, shapes.ends], oc.collide_capsules, node.capsule_pushes),
            )
            for comparison, points, ours, theirs in kinds:
                result = race(
                    f"{ours.__name__} on {name}",
                    timed(ours, mesh, *points, shapes.radius),
                    {key: theirs(tree, *points, shapes.radius) for key, tree in octrees.items()},
                    difference=partial(_difference, shapes, _on_one_face(mesh, points, shapes)),
                    rounds=effort.rounds,
                )
                comparison.add(name, meshes.triangles(name), result, count)
    yield spheres.table()
    yield capsules.table()


def _on_one_face(mesh: oc.Mesh, points: list[Floats], shapes: probes.Touching) -> NDArray[np.bool_]:
    """Tell which shapes touch one face only, both where they are and when just lifted off it.

    For the others, three.js's push depends on the order of the triangles.
    """
    contacts: Callable[..., Any] = oc.sphere_contacts if len(points) == 1 else oc.capsule_contacts
    alone = np.ones(len(shapes.starts), bool)
    for move in (0.0, shapes.off_face):
        rows = contacts(mesh, *(point + move for point in points), shapes.radius * 1.001)
        alone &= np.bincount(rows.query, minlength=len(alone)) == 1
    return alone


def _difference(
    shapes: probes.Touching, on_one_face: NDArray[np.bool_], ours: Any, flat: Floats
) -> str | None:
    def strays(pushes: Floats) -> NDArray[np.intp]:
        error = np.linalg.norm(pushes - shapes.off_face, axis=1)
        return np.flatnonzero(on_one_face & ~(error <= 1e-5 * shapes.radius))

    theirs = flat.reshape(-1, 3)
    if not ours.hit.all() or np.isnan(theirs).any():
        return (
            f"of touching shapes we miss {np.sum(~ours.hit)}, they {np.isnan(theirs[:, 0]).sum()}"
        )
    if len(wrong := strays(ours.push)):
        return f"we do not push shapes {wrong} straight off their one face"
    # three.js tries one point of a capsule's axis against a face, and else pushes from an edge.
    if len(wrong := strays(theirs)) > 0.01 * on_one_face.sum():
        return f"they do not push shapes {wrong} straight off their one face"
    return None
