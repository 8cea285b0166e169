"""Characters that walk: collide and slide."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Result, Vectors, result
from octcollide.scene.targets import Target, native

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide._base.sources import Axis

_AXES = dict(zip("xyz", np.eye(3), strict=True))


@result
class CapsuleMoves(Result):
    """Where each character got to, and what it stands on.

    Attributes
    ----------
    move : (3,)
        What was travelled, with any push out at the start. Add it to both ends.
    hit : bool
        Whether anything was in the way, the ground included.
    resolved : bool
        False where there was no room at the start. Such a character stays where it is.
    grounded : bool
        Whether it ends on ground.
    ground_normal : (3,)
        The unit vector from there toward the capsule, or `up` on the edge of a step.
        NaN in the air.
    ground_object : int
        -1 in the air.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor = oc.Mesh([[0, 0, 0], [8, 0, 0], [0, 8, 0]])
    >>> fall = oc.move_capsules(floor, [1, 2, 3], [1, 2, 4], 1, [0, 0, -9], up="z")
    >>> fall.move, fall.hit, fall.resolved
    (array([ 0.,  0., -2.]), True, True)
    >>> fall.grounded, fall.ground_normal, fall.ground_object
    (True, array([0., 0., 1.]), 0)
    """

    _truth = ".hit or .grounded"

    move: Vectors
    hit: Flags
    resolved: Flags
    grounded: Flags
    ground_normal: Vectors
    ground_object: Indices


def move_capsules(
    target: Target,
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    moves: ArrayLike,
    *,
    up: Axis | ArrayLike,
    max_slope_degrees: ArrayLike = 45,
    step_height: ArrayLike = 0.0,
    snap: ArrayLike = 0.0,
) -> CapsuleMoves:
    """Move characters through a level: each slides along what is in its way, and never through it.

    It keeps no state, so gravity and jumps are part of `moves`. A capsule that starts sunk is first
    pushed out.

    Parameters
    ----------
    target : Mesh, Body, SceneObject or Scene
    starts, ends : (3,) or (N, 3)
        The ends of each capsule's axis. Equal ends make a sphere.
    radii : float or (N,)
    moves : (3,) or (N, 3)
    up : {"x", "y", "z"}, (3,) or (N, 3)
    max_slope_degrees : float or (N,)
        On ground that is no steeper, a move straight down goes nowhere. What is steeper it slides
        down, and cannot climb.
    step_height : float or (N,)
        From the ground, it steps onto what is no higher.
    snap : float or (N,)
        If it was grounded and is not moving up, it stays on ground that drops by no more.

    Examples
    --------
    >>> import octcollide as oc
    >>> floor, kerb = oc.shapes.box([-9, -1, -9], [9, 0, 9]), oc.shapes.box([1, 0, -9], [9, 0.3, 9])
    >>> level = oc.Mesh(*oc.shapes.combine(floor, kerb))
    >>> feet, head, move = [0, 0.3, 0], [0, 1.5, 0], [2, -0.1, 1]
    >>> walk = oc.move_capsules(level, feet, head, 0.3, move, up="y", step_height=[0.25, 0.35])
    >>> walk.move.round(1) + 0
    array([[0.7, 0. , 1. ],
           [2. , 0.3, 1. ]])
    """
    if isinstance(up, str):
        if up not in _AXES:
            raise ValueError(f"up is {up!r}; it must be 'x', 'y', 'z' or a vector.")
        up = _AXES[up]
    settings = up, _cosines(max_slope_degrees), step_height, snap
    return CapsuleMoves._of(
        _core.move_capsules(native(target), (starts, ends), radii, moves, *settings)
    )


def _cosines(max_slope_degrees: ArrayLike) -> ArrayLike:
    angles = np.asarray(max_slope_degrees)
    if angles.dtype.kind not in "iuf":
        raise TypeError(f"max_slope_degrees is {max_slope_degrees!r}; it must be numbers.")
    if len(wrong := angles[~((angles >= 0) & (angles <= 90))]):
        raise ValueError(f"max_slope_degrees has {wrong[0]}; it must be from 0 to 90.")
    # Rounded, so that no platform's last bit of a cosine changes an answer.
    cosines: ArrayLike = np.float32(np.cos(np.radians(angles, dtype=float)))
    return cosines
