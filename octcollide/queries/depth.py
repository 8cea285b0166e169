"""How deeply two targets overlap, and the move that frees them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native_pair

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@result
class Penetration(Result):
    """The deepest overlap between two targets at each pose.

    Attributes
    ----------
    depth : float
        0 if they only touch, or are apart. NaN where two surfaces that are not solid cross.
    point : (3,)
        Where that depth is, or a point of contact. NaN if they are apart.
    converged : bool
        False if the work ran out first. `depth` is then still a lower bound, but may be short.
    object_a, object_b : int
        The deepest pair, or -1 if they are apart.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> overlap = oc.penetration(cube.at(oc.transform([1.5, 0, 0])), cube)
    >>> overlap.depth, overlap.converged
    (0.5, True)
    """

    _truth = ".depth"

    depth: Numbers
    point: Vectors
    converged: Flags
    object_a: Indices
    object_b: Indices


def penetration(a: Target, b: Target) -> Penetration:
    """Measure how deeply two targets overlap, at one pose or at many.

    At a point inside both solids, add its distances to the two surfaces. The depth is the greatest
    such sum found: a lower bound of the shortest move that separates the two. It reaches 99% of the
    deepest that either surface lies inside the other solid, less the rounding tolerance of `check`.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> oc.penetration(cube.at(oc.transform([[1.75, 0, 0], [2, 0, 0], [3, 0, 0]])), cube).depth
    array([0.25, 0.  , 0.  ])
    """
    first, second = native_pair(a, b)
    return Penetration._of(_core.penetration(first, second))


@result
class Separation(Result):
    """A move of the first target that frees it from the second, at each pose.

    Attributes
    ----------
    move : (3,)
        A translation in the world: place the target at ``transform(move) @ matrix``. Zero if the
        two do not overlap.
    distance : float
        Its length.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> way_out = oc.separation(cube.at(oc.transform([1.5, 0, 0])), cube)
    >>> way_out.move.round(9), round(way_out.distance, 9)
    (array([0.5, 0. , 0. ]), 0.5)
    """

    _truth = ".distance"

    move: Vectors
    distance: Numbers


def separation(a: Target, b: Target, *, direction: ArrayLike | None = None) -> Separation:
    """Find a translation of `a` after which it no longer overlaps `b`, at one pose or at many.

    The move is tested before it is returned: `check` finds no clash after it. So it bounds from
    above what `penetration` bounds from below. For two convex solids it is within 1% of the
    shortest move, and otherwise it is the shortest that a search finds. A scene moves as one. Only
    the end of the move is free, not the way there.

    Parameters
    ----------
    direction : (3,) or (N, 3), optional
        Give the least move along this, which may have any length but zero.

    Examples
    --------
    >>> import octcollide as oc
    >>> plate = oc.Mesh(*oc.shapes.box([-4, -4, 0], [4, 4, 1]))
    >>> rod = oc.Mesh(*oc.shapes.box([0, 0, -2], [1, 1, 6]))
    >>> oc.separation(rod, plate).move.round(9)
    array([0., 0., 3.])
    >>> oc.separation(rod, plate, direction=[[1, 0, 0], [0, 0, -1]]).distance.round(9)
    array([4., 6.])
    """
    first, second = native_pair(a, b)
    return Separation._of(_core.separation(first, second, direction))
