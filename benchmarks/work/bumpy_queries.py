"""Probes and poses that suit the bumpy ball at every resolution, and checks of their answers.

The answers come from the ball's formula, or from a peer on the coarsest ball. `error` is always
how far the mesh that was asked strays from the smooth shape.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..answers import distance_difference
from ..peers import coal, open3d
from ..timing import FULL, Effort
from . import bumpy, meshes, pairs, poses, probes
from .meshes import Floats

_COARSEST = "bumpy ball"
_RAYS = 50_000
_POINTS = 10_000
_SHAPES = 1000
_SHAPE_RADIUS = 0.01
_POSES = 16
# Rays that graze the coarsest ball may miss a finer one, or the other way round.
_GRAZING_SHARE = 0.01


class Probes:
    def __init__(self, effort: Effort) -> None:
        coarsest = meshes.load(_COARSEST)
        self.rays = probes.scattered_rays(coarsest, effort.batch(_RAYS))
        self.near_points = probes.points_near_surface(coarsest, effort.batch(_POINTS))
        self.box_points = probes.points_through_box(coarsest, effort.batch(_POINTS))
        self.shapes = probes.touching_shapes(coarsest, _SHAPE_RADIUS, effort.batch(_SHAPES))
        self._peer = open3d.Scene(coarsest)
        self._peer_error = bumpy.flatness_error(coarsest.vertices, coarsest.faces)

    def wrong_hits(self, hits: Any, error: float) -> str | None:
        expected = np.isfinite(self._peer.first_hits(self._peer.prepare(*self.rays)))
        if (share := np.mean(hits.hit != expected)) > _GRAZING_SHARE:
            return f"{share:.1%} of the rays hit or miss otherwise than Open3D's"
        return _listed("hits are off the surface", abs(bumpy.height(hits.point[hits.hit])) > error)

    def wrong_closest(self, points: Floats, closest: Any, error: float) -> str | None:
        expected = self._peer.closest_points(self._peer.prepare_points(points))
        distance = np.linalg.norm(expected - points, axis=1)
        return distance_difference(closest.distance, distance, tolerance=error + self._peer_error)

    def wrong_inside(self, inside: NDArray[np.bool_], error: float) -> str | None:
        heights = bumpy.height(self.box_points)
        return _listed("points are misjudged", (inside != (heights < 0)) & (abs(heights) > error))

    def wrong_pushes(self, found: Any, error: float) -> str | None:
        """A push is at least as long as the shape is sunk, and none needs a diameter."""
        least = np.linalg.norm(self.shapes.off_face, axis=1) - error - self._peer_error
        lengths = np.linalg.norm(found.push, axis=1)
        plausible = (least <= lengths) & (lengths < 2 * self.shapes.radius)
        return _listed("pushes are too short or too long", ~plausible)


class Poses:
    """Poses of one ball against another that collide, or are near, at every resolution."""

    def __init__(self, effort: Effort) -> None:
        coarsest = meshes.load(_COARSEST)
        self._peer_error = bumpy.flatness_error(coarsest.vertices, coarsest.faces)
        stacks = poses.classified(pairs.Pair(_COARSEST, _COARSEST), FULL)
        count = effort.batch(_POSES)

        placed = coarsest.vertices @ stacks["colliding"][:, :3, :3].transpose(0, 2, 1)
        depths = -bumpy.height(placed + stacks["colliding"][:, None, :3, 3]).min(axis=1)
        self.colliding: Floats = stacks["colliding"][depths > 2 * self._peer_error][:count]

        judge = coal.Pair(coarsest, coarsest)
        gaps = np.array(judge.distances(judge.prepare(stacks["near"])))
        is_clear = gaps > 2 * self._peer_error
        self.near: Floats = stacks["near"][is_clear][:count]
        self._gaps = gaps[is_clear][:count]

    def wrong_gaps(self, found: Any, error: float) -> str | None:
        tolerance = 2 * (error + self._peer_error)
        return distance_difference(found.distance, self._gaps, tolerance=tolerance)


def _listed(problem: str, is_wrong: NDArray[np.bool_]) -> str | None:
    return f"these {problem}: {np.flatnonzero(is_wrong)}" if is_wrong.any() else None
