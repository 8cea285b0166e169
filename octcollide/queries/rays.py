"""Rays against one placed target."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, Literal

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Side = Literal["double", "front", "back"]


@result
class RayHits(Result):
    """The first hit of each ray.

    Attributes
    ----------
    hit : bool
    distance : float
        From the origin, in world units. Infinite on a miss.
    point, normal : (3,)
        Where it hits, and the unit normal of that face's front, from whichever side it is hit.
        NaN on a miss.
    face, object : int
        The face of its mesh, and the index in the target's names. -1 on a miss.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> first = oc.raycast(floor, [1, 2, 3], [0, 0, -1])
    >>> first.hit, first.distance, first.point, first.face
    (True, 3.0, array([1., 2., 0.]), 0)
    """

    _truth = ".hit"

    hit: Flags
    distance: Numbers
    point: Vectors
    normal: Vectors
    face: Indices
    object: Indices


@result
class AllRayHits(Result):
    """One row for each hit, by ray, distance, object and face.

    Attributes
    ----------
    ray : (K,) int
        The ray that the row belongs to.
    distance, point, normal, face, object
        As in `RayHits`.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> hits = oc.raycast_all(cube, [[9, 9, 5], [1, 1, 5]], [0, 0, -1])
    >>> hits.ray, hits.point[:, 2]
    (array([1, 1]), array([2., 0.]))
    """

    _truth = "len(result.ray)"

    ray: Indices
    distance: Numbers
    point: Vectors
    normal: Vectors
    face: Indices
    object: Indices


def raycast(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    near: ArrayLike = 0.0,
    far: ArrayLike = inf,
    side: Side = "double",
) -> RayHits:
    """Find where each ray first hits the target.

    No ray slips between neighbouring faces. A ray in a face's plane misses that face.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    origins, directions : (3,) or (N, 3)
        Directions need not have unit length. A single one serves all rays.
    near, far : float or (N,)
        The distances between which a hit counts, both inclusive and not negative. They are lengths,
        and not multiples of the direction.
    side : {"double", "front", "back"}
        The sides of the faces that a ray can hit.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 1))
    >>> oc.raycast(cube, [[0.5, 0.25, 3], [2, 2, 3]], [0, 0, -1]).distance
    array([ 2., inf])
    """
    return RayHits._of(_core.raycast(native(target), origins, directions, near, far, side))


def raycast_all(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    near: ArrayLike = 0.0,
    far: ArrayLike = inf,
    side: Side = "double",
) -> AllRayHits:
    """List every hit of each ray. The arguments are those of `raycast`.

    Hits at one point, on an edge or a vertex that faces of one object share, are one row.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.raycast_all(oc.Mesh(*oc.shapes.box(0, 1)), [0.5, 0.5, 3], [0, 0, -1]).distance
    array([2., 3.])
    """
    return AllRayHits._of(_core.raycast_all(native(target), origins, directions, near, far, side))


def raycast_any(
    target: Target,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    near: ArrayLike = 0.0,
    far: ArrayLike = inf,
    side: Side = "double",
) -> Flags:
    """Tell whether each ray hits anything, which is quicker than `raycast` with the same arguments.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.raycast_any(oc.Mesh(*oc.shapes.box(0, 1)), [0.5, 0.5, 3], [0, 0, -1], far=[1, 2])
    array([False,  True])
    """
    return _core.raycast_any(native(target), origins, directions, near, far, side)
