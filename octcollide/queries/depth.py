"""How deeply two targets overlap."""

from __future__ import annotations

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native_pair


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
