"""Collision between meshes by rays from their vertices, as is common with three.js."""

from __future__ import annotations

from typing import Literal

from octcollide import _core
from octcollide.queries.rays import Side
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native_pair

Center = Literal["mean", "origin"]


@result
class VertexRayHits(Result):
    """How many rays count at each pose, and one row for each of them.

    Rows are by pose, source, casting object, struck object and vertex.

    Attributes
    ----------
    count : int or (N,)
        Per pose, whatever the limit on rows.
    pose : (K,) int
        The index into the stack, or 0 without one.
    source : (K,) int
        0 for a ray of `a`, 1 for a ray of `b`.
    vertex, origin, direction : (K,) int, (K, 3), (K, 3)
        The vertex that casts the ray, where it stands, and the unit vector toward the centre.
    distance, point, face : (K,), (K, 3), (K,) int
        Of the first hit on the other mesh.
    object_a, object_b : (K,) int

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> peg = oc.Mesh(*oc.shapes.box([1.75, 0.75, 0.75], [4, 1.25, 1.25]))
    >>> hits = oc.vertex_ray_hits(peg, cube)
    >>> hits.vertex[hits.source == 0]  # the peg's corners that are in the cube
    array([0, 1, 2, 3])
    """

    _truth = ".count"

    count: Indices
    pose: Indices
    source: Indices
    vertex: Indices
    origin: Vectors
    direction: Vectors
    distance: Numbers
    point: Vectors
    face: Indices
    object_a: Indices
    object_b: Indices


def vertex_ray_collides(
    a: Target,
    b: Target,
    *,
    center: Center = "mean",
    stride: int = 1,
    overshoot: float = 0.0,
    side: Side = "double",
) -> Flags:
    """Tell whether a ray from a vertex of either mesh, toward its own centre, meets the other.

    This is a heuristic. It misses thin parts and edges that cross, and raises false alarms on
    concave meshes.

    Parameters
    ----------
    a, b : Mesh, Body, SceneObject or Scene
        At one pose or at a stack of them. Between scenes, each pair of objects is tried.
    center : {"mean", "origin"}
        The mean of all the mesh's vertices, or the translation of its matrix. A vertex at the
        centre casts no ray.
    stride : int
        Every n-th vertex casts a ray, from the first.
    overshoot : float
        A hit counts if it is nearer than the centre plus this length, which may be negative.
    side : {"double", "front", "back"}
        The sides of the faces that a ray can hit. ``center="origin", side="front"`` is the method
        as it is usually written for three.js.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(-1, 1))
    >>> oc.vertex_ray_collides(cube.at(oc.transform([[1.5, 0.2, 0.1], [3, 0, 0]])), cube)
    array([ True, False])
    """
    first, second = native_pair(a, b)
    return _core.vertex_ray_collides(first, second, center, stride, overshoot, side)


def vertex_ray_hits(
    a: Target,
    b: Target,
    *,
    center: Center = "mean",
    stride: int = 1,
    overshoot: float = 0.0,
    side: Side = "double",
    limit: int | None = None,
) -> VertexRayHits:
    """Count and list the rays that make `vertex_ray_collides` true.

    `limit` keeps the first so many rows of each pose, and ``limit=0`` gives the counts alone.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(-1, 1))
    >>> hits = oc.vertex_ray_hits(cube.at(oc.transform([1.5, 0.2, 0.1])), cube)
    >>> sorted(set(hits.source.tolist()))
    [0, 1]
    """
    first, second = native_pair(a, b)
    columns = _core.vertex_ray_hits(first, second, center, stride, overshoot, side, limit)
    return VertexRayHits._of(columns)
