"""Moving spheres and capsules against one placed target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@result
class SweepHits(Result):
    """What each moving shape first runs into.

    Attributes
    ----------
    hit : bool
    time : float
        The part of the move, from 0 to 1, after which it touches. Infinite on a miss.
    point, normal : (3,)
        Where it touches, and the unit vector from there toward the shape. NaN on a miss.
    face, object : int
        -1 on a miss.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> fall = oc.sweep_spheres(floor, [1, 2, 3], 1, [0, 0, -4])
    >>> fall.hit, fall.time, fall.point
    (True, 0.5, array([1., 2., 0.]))
    """

    _truth = ".hit"

    hit: Flags
    time: Numbers
    point: Vectors
    normal: Vectors
    face: Indices
    object: Indices


def sweep_spheres(
    target: Target, centers: ArrayLike, radii: ArrayLike, moves: ArrayLike
) -> SweepHits:
    """Find when each sphere, moving in a straight line, first runs into the target.

    No sphere passes through a wall, however thin. A contact counts only if the move deepens it by
    over 1e-6 of the radius, so a resting sphere can slide along a floor, or leave it.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    centers, moves : (3,) or (N, 3)
    radii : float or (N,)

    Examples
    --------
    >>> import octcollide as oc
    >>> block = oc.Mesh(*oc.shapes.box([-4, -2, -4], [4, 0, 4]))
    >>> oc.sweep_spheres(block, [[2, 2, -1], [-3, 0.5, 1]], 0.5, [[0, -4, 0], [6, 0, 0]]).time
    array([0.375,   inf])
    """
    return SweepHits._of(_core.sweep(native(target), (centers,), radii, moves))


def sweep_capsules(
    target: Target, starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, moves: ArrayLike
) -> SweepHits:
    """As `sweep_spheres`, for the points within a radius of each segment from start to end.

    Examples
    --------
    >>> import octcollide as oc
    >>> block = oc.Mesh(*oc.shapes.box([-4, -2, -4], [4, 0, 4]))
    >>> oc.sweep_capsules(block, [2, 1.5, -1], [2, 3, -1], 0.5, [0, -4, 0]).time
    0.25
    """
    return SweepHits._of(_core.sweep(native(target), (starts, ends), radii, moves))
