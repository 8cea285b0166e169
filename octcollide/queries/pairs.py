"""Exact answers about two targets, or the objects of one, at one pose or at many."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide.mesh import Body, Mesh
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.pair_scope import native_scope
from octcollide.scene.targets import Target, native_pair, resolve

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.mesh import MeshLike
    from octcollide.scene.ignoring import Ignore

_NO_RULES = ()


@result
class Distance(Result):
    """The least distance between two targets at each pose, and where it is.

    Attributes
    ----------
    distance : float
        0 where they collide, and infinite past `max_distance`.
    point_a, point_b : (3,)
        The nearest points, in the world. NaN where they collide, and past `max_distance`.
    face_a, face_b : int
        The faces that those points lie on, or -1.
    object_a, object_b : int
        The nearest pair, or the lowest that collides. -1 past `max_distance`.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> gap = oc.distance(cube, cube.at(oc.transform([4, 4, 3])))
    >>> gap.distance, gap.point_a, gap.point_b
    (3.0, array([2., 2., 2.]), array([4., 4., 3.]))
    """

    _truth = ".distance"

    distance: Numbers
    point_a: Vectors
    point_b: Vectors
    face_a: Indices
    face_b: Indices
    object_a: Indices
    object_b: Indices


@result
class Intersections(Result):
    """One row for each pair of faces that meet, by pose, then objects, then faces, `a` before `b`.

    Attributes
    ----------
    pose : (K,) int
        The index into the stack, or 0 without one.
    face_a, face_b, object_a, object_b : (K,) int
    coplanar : (K,) bool
        Whether one plane holds both faces, which may then share an area.
    segment : (K, 2, 3)
        The ends of what the faces share or, if they are coplanar, of its longest chord. The lower
        end by x, then y, then z comes first. They are right to 1e-13 of the faces' size, and equal
        where the faces touch at a point.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> rows = oc.intersections(floor, floor.at(oc.transform([[1, 1, 5], [1, 1, 0]])))
    >>> rows.pose, rows.face_a, rows.coplanar
    (array([1]), array([0]), array([ True]))
    """

    _truth = "len(result.pose)"

    pose: Indices
    face_a: Indices
    face_b: Indices
    object_a: Indices
    object_b: Indices
    coplanar: Flags
    segment: Vectors


def collides(
    a: Target, b: Target | None = None, *, margin: float = 0.0, ignore: Ignore = ()
) -> Flags:
    """Tell whether two targets touch or overlap, at one pose or at many.

    The answer is exact. What lies wholly inside a solid collides with it.

    Parameters
    ----------
    a, b : Mesh, Body, SceneObject or Scene
        At one pose or at a stack of them. Without `b`, each object of `a` is tested against the
        rest.
    margin : float
        Coming within this distance counts too.
    ignore : list of pairs
        Pairs of names, patterns or groups to leave out, as in `check`.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 1))
    >>> oc.collides(cube.at(oc.transform([[0.5, 0, 0], [1, 0, 0], [3, 0, 0]])), cube)
    array([ True,  True, False])
    """
    if b is None or ignore is not _NO_RULES:
        return _core.collides(*native_scope(a, b, ignore), margin)
    if (hit := _core.placements_collide(a, b, margin)) is not None:
        return hit
    first, second = native_pair(a, b)
    return _core.collides(first, second, None, margin)


def distance(
    a: Target, b: Target | None = None, *, max_distance: float = inf, ignore: Ignore = ()
) -> Distance:
    """Measure the least distance between two targets, at one pose or at many.

    It is 0 exactly where `collides` is true. A `max_distance`, which is inclusive, spares the work
    on all that is farther. Without `b` it is the least between any two objects of `a`, and
    `object_a` is the lower of them. `ignore` is as in `check`.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 1))
    >>> oc.distance(cube.at(oc.transform([[0.5, 0, 0], [4, 5, 0]])), cube).distance
    array([0., 5.])
    """
    if b is None or ignore is not _NO_RULES:
        return Distance._of(_core.distance(*native_scope(a, b, ignore), max_distance))
    first, second = native_pair(a, b)
    return Distance._of(_core.distance(first, second, None, max_distance))


def intersections(a: Target, b: Target, *, limit: int | None = None) -> Intersections:
    """List the pairs of faces that meet, with at most `limit` rows for each pose.

    A part that is buried in a solid meets none of its faces, though it `collides`.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> blade = oc.Mesh([[1, 1, -1], [3, 1, 1], [1, 1, 1]])
    >>> oc.intersections(floor, blade).segment
    array([[[1., 1., 0.],
            [2., 1., 0.]]])
    """
    first, second = native_pair(a, b)
    return Intersections._of(_core.intersections(first, second, limit))


def self_intersections(mesh: Mesh | MeshLike) -> NDArray[np.int64]:
    """List the faces of a mesh that meet other than where they are joined.

    Faces are joined at the corners that they have at the same position, and along the edge between
    two such corners. A face and its copy meet.

    Returns
    -------
    (K, 2) int
        Each pair once, with the lower face first, in ascending order.

    Examples
    --------
    >>> import octcollide as oc
    >>> len(oc.self_intersections(oc.Mesh(*oc.shapes.torus())))
    0
    >>> crossed = [[0, 0, 0], [8, 0, 0], [0, 8, 0], [1, 1, -1], [3, 1, 1], [1, 1, 1]]
    >>> oc.self_intersections(oc.Mesh(crossed))
    array([[0, 1]])
    """
    own = resolve(mesh, "mesh")
    if not isinstance(own, Mesh):
        remedy = ".mesh" if isinstance(own, Body) else "an object's .mesh, or a scene's .merged()"
        raise TypeError(f"mesh must be a Mesh, not a {type(own).__name__}: pass {remedy}.")
    rows = _core.self_intersections(own._core)
    return np.column_stack([rows["low"], rows["high"]])
