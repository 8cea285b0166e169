"""Drawing the results of queries."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.queries.capsules import Contacts, PushOut
from octcollide.queries.depth import Penetration, Separation
from octcollide.queries.motion import Sweep
from octcollide.queries.pairs import Distance, Intersections
from octcollide.queries.rays import AllRayHits, RayHits
from octcollide.queries.sweeps import SweepHits
from octcollide.queries.vertex_rays import VertexRayHits
from octcollide.robots.results import NearPairs, PairSamples, RobotDistance
from octcollide.scene.snapshot import STILL
from octcollide.view import palette
from octcollide.view.drawing import Drawing, Marks

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats
    from octcollide.queries.result import Result

# These lie inside the shapes, which must then be seen through.
BURIED = (VertexRayHits, Intersections, Penetration)

# These do not say how many poses they come of, so all that do are drawn first.
UNCOUNTED = (Intersections, NearPairs, Sweep)

_NORMAL_LENGTH = 0.04  # of the diagonal of the view


def add_result(
    drawing: Drawing, result: Result, name: str, color: Floats | None, size: float
) -> None:
    """Add a result's points and lines. `size` is the diagonal of the shapes that it is about."""
    if color is not None and color.ndim > 1:
        raise ValueError(f"{name} is a result, which takes one colour, not {len(color)}.")
    shade = palette.VERMILION if color is None else color

    def mark(what: str, poses: ArrayLike, *ends: Floats, color: Floats = shade) -> None:
        points = np.stack([np.reshape(end, (-1, 3)) for end in ends], axis=1)
        found = np.isfinite(points).all(axis=(1, 2))
        at = np.broadcast_to(poses, len(points)).astype(np.int64)
        drawing.marks.append(Marks(what, points[found], at[found], color))

    def poses_of(column: ArrayLike) -> ArrayLike:
        if np.ndim(column) == 0:
            return STILL
        drawing.count_poses(np.size(column), name)
        return np.arange(np.size(column))

    def poses_of_rows(poses: ArrayLike) -> ArrayLike:
        # The result does not say whether it comes of a stack; the targets beside it do.
        needed = int(np.max(poses, initial=0)) + 1
        if needed > (drawing.pose_count or 1):
            drawing.count_poses(needed, name)
        return poses if drawing.pose_count else STILL

    if isinstance(result, VertexRayHits):
        poses = result.pose if np.ndim(poses_of(result.count)) else STILL
        mark("rays", poses, result.origin, result.point, color=palette.INK)
        mark("ray hits", poses, result.point)
    elif isinstance(result, Intersections):
        poses = poses_of_rows(result.pose)
        mark("intersections", poses, result.segment[:, 0], result.segment[:, 1])
    elif isinstance(result, Distance | RobotDistance):
        is_listed = isinstance(result, NearPairs)
        poses = poses_of_rows(vars(result)["pose"]) if is_listed else poses_of(result.distance)
        mark("distance", poses, result.point_a, result.point_b)
        mark("nearest on a", poses, result.point_a)
        mark("nearest on b", poses, result.point_b)
    elif isinstance(result, Sweep):
        # A step is drawn at the pose that it starts from, or at all if nothing else has poses.
        is_timed = drawing.pose_count and np.ndim(result.hit)
        poses = poses_of_rows(np.arange(np.size(result.hit))) if is_timed else STILL
        mark("gap at contact", poses, result.point_a, result.point_b)
        mark("contact on a", poses, result.point_a)
        mark("contact on b", poses, result.point_b)
    elif isinstance(result, PairSamples):
        raise TypeError(f"{name} is a table of pairs, which has no points to draw. Print it.")
    elif isinstance(result, Separation):
        raise TypeError(f"{name} is a move, which has no points to draw. Show the moved part.")
    elif isinstance(result, Penetration):
        mark("deepest point", poses_of(result.depth), result.point)
    else:
        point = vars(result)["point"]
        if isinstance(result, Contacts | PushOut | RayHits | AllRayHits | SweepHits):
            mark("normals", STILL, point, point + _NORMAL_LENGTH * size * result.normal)
        mark("points", STILL, point)
