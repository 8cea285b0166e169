"""Proving that targets stay apart between their poses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide import _core
from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result
from octcollide.scene.graph import lock
from octcollide.scene.motion import motion_of
from octcollide.scene.pair_scope import native_filter, resolve_scope, snapshots_of
from octcollide.scene.snapshot import common_pose_count

if TYPE_CHECKING:
    from octcollide.scene.ignoring import Ignore
    from octcollide.scene.targets import Target


@result
class Sweep(Result):
    """The first contact in each step of a motion.

    Attributes
    ----------
    hit : bool
        False proves that the gap is over the margin throughout the step.
    time : float
        The fraction of the step, all before which is proved so. The gap then is at most the margin
        plus the resolution. Infinite without a hit.
    point_a, point_b : (3,)
        The nearest points at that time, in the world; one shared point if the two collide already.
        NaN without a hit.
    object_a, object_b : int
        The pair that meets, or -1.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 1))
    >>> found = oc.sweep(cube.at(oc.transform([[-9, 0, 0], [-5, 0, 0], [5, 0, 0]])), cube)
    >>> found.hit, found.time.round(3), found.object_a, found.object_b
    (array([False,  True]), array([inf, 0.4]), array([-1,  0]), array([-1,  0]))
    >>> found.point_a[1, 0].round(3).item() == found.point_b[1, 0].item() == 0
    True
    """

    _truth = ".hit"

    hit: Flags
    time: Numbers
    point_a: Vectors
    point_b: Vectors
    object_a: Indices
    object_b: Indices


def sweep(
    a: Target,
    b: Target | None = None,
    *,
    margin: float = 0.0,
    resolution: float | None = None,
    ignore: Ignore = (),
) -> Sweep:
    """Find the first contact in each of the N - 1 steps between N poses, or prove it has none.

    Between two poses each object moves within its parent: its origin in a straight line, while it
    turns at a steady rate the shorter way about one axis. What lies inside a solid is in contact.

    Parameters
    ----------
    a, b : Body, SceneObject or Scene
        Either or both have a stack of poses. Without `b`, each object of `a` is tested against the
        rest. A step may not change an object's scale, shear or handedness, nor be half a turn.
    margin : float
        Coming within this distance counts too.
    resolution : float, optional
        A gap that exceeds the margin by less than this may count as a hit. The default is 1e-4 of
        the smaller part's diagonal.
    ignore : list of pairs
        Pairs of names, patterns or groups to leave out, as in `check`.

    Examples
    --------
    >>> import octcollide as oc
    >>> path = oc.Mesh(*oc.shapes.box(0, 1)).at(oc.transform([[0, 0, 0], [100, 0, 0]]))
    >>> foil = oc.Mesh(*oc.shapes.box([50, -1, -1], [50.001, 2, 2]))
    >>> oc.collides(path, foil), oc.sweep(path, foil).time.round(4)
    (array([False, False]), array([0.49]))
    """
    a, b = resolve_scope(a, b)
    with lock:
        first, second = snapshots_of(a, b)
        pose_count = common_pose_count(
            ("a", first.pose_count), ("b", None if second is None else second.pose_count)
        )
        if pose_count is None:
            raise ValueError(
                "Nothing has a stack of poses, so there is no step to sweep. Pass (N, 4, 4) "
                "matrices, or test one pose with collides."
            )
        ignored = native_filter(a, b, ignore)
        motion = motion_of([(a, first), (b, second)], pose_count)
    targets = first.native(), None if second is None else second.native()
    return Sweep._of(
        _core.sweep_targets(motion.native, motion.path, *targets, ignored, margin, resolution)
    )
