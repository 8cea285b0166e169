"""Spheres and capsules against one placed target."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

Toward = Literal["front", "nearest"]


@result
class PushOut(Result):
    """Whether each shape touches the target, and the move that frees it.

    Attributes
    ----------
    hit : bool
        Whether the shape touches a triangle.
    push : (3,)
        Add it to the shape's position: nothing then reaches into the shape by over 1e-6 of its
        radius, or of a box's least half size. Zero on a miss.
    normal, depth : (3,), float
        The direction and the length of `push`. A shape that just touches has depth 0 and its
        contact's normal.
    resolved : bool
        False if no short move frees the shape. `push` then clears the nearest contact alone, so do
        not add it.
    point, face, object : (3,), int, int
        Of the nearest contact before the move, with `point` on the face. NaN and -1 on a miss.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> out = oc.collide_spheres(floor, [1, 2, 0.25], 1)
    >>> out.hit, out.resolved, out.push, out.point
    (True, True, array([0.  , 0.  , 0.75]), array([1., 2., 0.]))
    """

    _truth = ".hit"

    hit: Flags
    push: Vectors
    normal: Vectors
    depth: Numbers
    resolved: Flags
    point: Vectors
    face: Indices
    object: Indices


@result
class Contacts(Result):
    """One row for each triangle that a shape touches, by shape, object and face.

    Attributes
    ----------
    query : (K,) int
        The shape that the row belongs to.
    point : (K, 3)
        The point of the triangle that is nearest the shape's centre or axis. For a box, it is the
        first that the box would meet if it grew from its centre.
    normal, depth : (K, 3), (K,)
        The move that clears this one triangle, as with ``toward="nearest"``.
    face, object : (K,) int

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> contacts = oc.sphere_contacts(floor, [1, 2, -0.25], 1)
    >>> contacts.face, contacts.depth, contacts.normal[:, 2]
    (array([0]), array([0.75]), array([-1.]))
    """

    _truth = "len(result.query)"

    query: Indices
    point: Vectors
    normal: Vectors
    depth: Numbers
    face: Indices
    object: Indices


def collide_spheres(
    target: Target, centers: ArrayLike, radii: ArrayLike, *, toward: Toward = "front"
) -> PushOut:
    """Find the spheres that touch the target, and the push that frees each.

    Free means touching nothing, to 1e-6 of the radius; it does not mean outside. A flat floor
    pushes straight up however it is triangulated, and the order of faces does not matter.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    centers : (3,) or (N, 3)
    radii : float or (N,)
    toward : {"front", "nearest"}
        Where a shape goes that has sunk behind a face: back out at the front, which for a solid is
        the outside; or out on the side where it is, as thin two-sided walls need.

    Examples
    --------
    >>> import octcollide as oc
    >>> block = oc.Mesh(*oc.shapes.box([-4, -2, -4], [4, 0, 4]))
    >>> oc.collide_spheres(block, [[1, 0.25, 1], [1, 3, 1]], 0.5).push
    array([[0.  , 0.25, 0.  ],
           [0.  , 0.  , 0.  ]])
    """
    return PushOut._of(_core.push_out(native(target), (centers,), radii, toward))


def collide_capsules(
    target: Target,
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    *,
    toward: Toward = "front",
) -> PushOut:
    """As `collide_spheres`, for the points within a radius of each segment from start to end.

    With ``toward="front"``, a capsule whose axis crosses a face moves wholly to its front.

    Examples
    --------
    >>> import octcollide as oc
    >>> block = oc.Mesh(*oc.shapes.box([-4, -2, -4], [4, 0, 4]))
    >>> oc.collide_capsules(block, [1, -0.25, 2], [1, 1, 2], 0.5).depth
    0.75
    """
    return PushOut._of(_core.push_out(native(target), (starts, ends), radii, toward))


def sphere_contacts(target: Target, centers: ArrayLike, radii: ArrayLike) -> Contacts:
    """List every triangle that each sphere touches. The arguments are those of `collide_spheres`.

    Examples
    --------
    >>> import octcollide as oc
    >>> triangle = oc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]])
    >>> contacts = oc.sphere_contacts(triangle, [[9, 9, 9], [1, 1, 0.25]], 1)
    >>> contacts.query, contacts.depth
    (array([1]), array([0.75]))
    """
    return Contacts._of(_core.contacts(native(target), (centers,), radii))


def capsule_contacts(
    target: Target, starts: ArrayLike, ends: ArrayLike, radii: ArrayLike
) -> Contacts:
    """List every triangle that each capsule touches. The arguments are as in `collide_capsules`.

    Examples
    --------
    >>> import octcollide as oc
    >>> triangle = oc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]])
    >>> oc.capsule_contacts(triangle, [1, 1, 0.25], [1, 1, 3], 1).point
    array([[1., 1., 0.]])
    """
    return Contacts._of(_core.contacts(native(target), (starts, ends), radii))
