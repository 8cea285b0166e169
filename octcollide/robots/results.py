"""What a robot's queries return."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from octcollide.queries.result import Flags, Indices, Numbers, Result, Vectors, result


@result
class RobotDistance(Result):
    """The least distance at each configuration, where it is, and how the joints change it.

    Attributes
    ----------
    distance : float
        0 in collision, and infinite past `max_distance`.
    point_a, point_b : (3,)
        The nearest points, in the world. NaN in collision, and past `max_distance`.
    object_a, object_b : int
        The first indexes the robot's `names`, and the second those followed by the obstacles'
        names. -1 past `max_distance`.
    gradient : (J,)
        The derivative of the distance by each joint. NaN in collision, and 0 past `max_distance`.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide.samples import robot_arm
    >>> wall = oc.Mesh(*oc.shapes.box([1, -1, 0], [2, 1, 2]))
    >>> gap = robot_arm().distance([0, 0, 0], wall, self_pairs=False)
    >>> gap.object_a, gap.object_b, gap.gradient.shape
    (0, 4, (3,))
    >>> round(gap.distance, 3) == round((gap.point_b - gap.point_a)[0].item(), 3) == 0.9
    True
    """

    _truth = ".distance"

    distance: Numbers
    point_a: Vectors
    point_b: Vectors
    object_a: Indices
    object_b: Indices
    gradient: Vectors


@result
class NearPairs(RobotDistance):
    """A row of `RobotDistance`'s fields for each near pair, by pose and then objects.

    Attributes
    ----------
    pose : (K,) int
        The row of `q`, or 0 for one configuration.

    Examples
    --------
    >>> import octcollide as oc
    >>> from octcollide.samples import robot_arm
    >>> wall = oc.Mesh(*oc.shapes.box([1, -1, 0], [2, 1, 2]))
    >>> near = robot_arm().near_pairs([0, 0, 0], wall, max_distance=0.92, self_pairs=False)
    >>> near.pose, near.object_a, near.distance.round(3)
    (array([0]), array([0]), array([0.9]))
    """

    _truth = "len(result.pose)"

    pose: Indices


@result
class PairSamples(Result):
    """One row for each pair of a robot's parts, in the order of its `names`.

    Attributes
    ----------
    a, b : (K,) str
        The parts' names.
    share : (K,) float
        The share of the sampled configurations at which they collide.
    tested : (K,) bool
        Whether the pair is among the robot's `pairs`.

    Examples
    --------
    >>> from octcollide.samples import robot_arm
    >>> rows = robot_arm().sample_pairs(100)
    >>> rows.a[0], rows.b[0], rows.share[0].item(), rows.tested[0].item()
    ('base', 'turret', 1.0, False)
    """

    _truth = ".share"

    a: NDArray[np.object_]
    b: NDArray[np.object_]
    share: Numbers
    tested: Flags
