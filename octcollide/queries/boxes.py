"""Turned boxes against one placed target."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide import _core
from octcollide.matrices import Floats, RotationLike, transform
from octcollide.queries.capsules import Contacts, PushOut, Toward
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def collide_boxes(
    target: Target,
    centers: ArrayLike,
    half_sizes: ArrayLike,
    *,
    rotation: ArrayLike | RotationLike | None = None,
    quaternion_xyzw: ArrayLike | None = None,
    toward: Toward = "front",
) -> PushOut:
    """Find the boxes that touch the target, and the push that frees each without turning it.

    A box is solid, so it touches a face that lies wholly inside it. The target counts by its faces
    alone, so a box that is buried in it touches nothing. `hit` is exact. A flat floor pushes
    straight up however it is triangulated, and a corner pushes along the shortest way.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    centers : (3,) or (N, 3)
    half_sizes : (3,) or (N, 3)
        Along the box's own axes. Any may be zero.
    rotation, quaternion_xyzw : optional
        As in `transform`: one for all boxes, or one for each. A box turns about its centre.
    toward : {"front", "nearest"}
        As in `collide_spheres`, for a box whose centre has sunk behind a face.

    Examples
    --------
    >>> import octcollide as oc
    >>> block = oc.Mesh(*oc.shapes.box([-4, -2, -4], [4, 0, 4]))
    >>> oc.collide_boxes(block, [[1, 0.25, 1], [1, 3, 1]], [1, 0.5, 2]).push
    array([[0.  , 0.25, 0.  ],
           [0.  , 0.  , 0.  ]])
    >>> oc.collide_boxes(block, [1, 0.25, 1], [1, 0.5, 2], quaternion_xyzw=[0, 0, 1, 1]).depth
    0.75
    """
    turns = _turns(rotation, quaternion_xyzw)
    return PushOut._of(_core.push_out_boxes(native(target), centers, half_sizes, turns, toward))


def box_contacts(
    target: Target,
    centers: ArrayLike,
    half_sizes: ArrayLike,
    *,
    rotation: ArrayLike | RotationLike | None = None,
    quaternion_xyzw: ArrayLike | None = None,
) -> Contacts:
    """List every triangle in or on each box. The arguments are those of `collide_boxes`.

    Examples
    --------
    >>> import octcollide as oc
    >>> triangle = oc.Mesh([[0, 0, 0], [4, 0, 0], [0, 4, 0]])
    >>> contacts = oc.box_contacts(triangle, [[9, 9, 9], [1, 1, 0.25]], [1, 1, 1])
    >>> contacts.query, contacts.depth, contacts.point
    (array([1]), array([0.75]), array([[1., 1., 0.]]))
    """
    turns = _turns(rotation, quaternion_xyzw)
    return Contacts._of(_core.box_contacts(native(target), centers, half_sizes, turns))


def _turns(
    rotation: ArrayLike | RotationLike | None, quaternion_xyzw: ArrayLike | None
) -> tuple[str, Floats] | None:
    """Give the name of the argument that turns the boxes, for errors, and its matrices."""
    if rotation is None and quaternion_xyzw is None:
        return None
    name = "quaternion_xyzw" if rotation is None else "rotation"
    return name, transform(rotation=rotation, quaternion_xyzw=quaternion_xyzw)
