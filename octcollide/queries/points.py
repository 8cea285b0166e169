"""Points against one placed target."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@result
class ClosestPoints(Result):
    """The point of the target's surface that is nearest to each point.

    Attributes
    ----------
    distance : float
        Infinite past `max_distance`.
    point, face, object : (3,), int, int
        NaN and -1 past `max_distance`.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> nearest = oc.closest_points(floor, [[1, 2, 3], [1, 2, 9]], max_distance=5)
    >>> nearest.distance, nearest.face
    (array([ 3., inf]), array([ 0, -1]))
    """

    _truth = ".distance"

    distance: Numbers
    point: Vectors
    face: Indices
    object: Indices


def closest_points(
    target: Target, points: ArrayLike, *, max_distance: ArrayLike = inf
) -> ClosestPoints:
    """Find the nearest point of the target's surface, from inside or outside.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    points : (3,) or (N, 3)
    max_distance : float or (N,)
        Inclusive. It spares the work on all that is farther.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.closest_points(oc.Mesh(*oc.shapes.box(0, 4)), [[7, 1, 2], [2, 2, 3]]).point
    array([[4., 1., 2.],
           [2., 2., 4.]])
    """
    return ClosestPoints._of(_core.closest_points(native(target), points, max_distance))


def contains(target: Target, points: ArrayLike) -> Flags:
    """Tell whether each point is inside a solid of the target. On its surface is inside.

    The answer is exact for closed meshes. A target with nothing solid in it is a ValueError.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.contains(oc.Mesh(*oc.shapes.box(0, 4)), [[1, 1, 1], [4, 4, 4], [5, 1, 1]])
    array([ True,  True, False])
    """
    return _core.contains(native(target), points)


def signed_distance(target: Target, points: ArrayLike) -> Numbers:
    """Give each point's distance to the nearest surface, negated where the target `contains` it.

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.signed_distance(oc.Mesh(*oc.shapes.box(0, 4)), [[7, 1, 2], [2, 2, 3]])
    array([ 3., -1.])
    """
    return _core.signed_distance(native(target), points)["distance"]
