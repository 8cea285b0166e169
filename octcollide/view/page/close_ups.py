"""What the view of one finding needs besides its two parts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.mesh import Body
from octcollide.queries.pairs import intersections
from octcollide.queries.points import closest_points
from octcollide.view.close_up import shared_volume

if TYPE_CHECKING:
    from octcollide.matrices import Floats
    from octcollide.view.page.packing import Arrays

# These bound the time and the room that a page spends on shared volumes and crossing curves. A
# clash that gets neither still shows in its section, which the browser works out.
_MOST_FACES_READ = 4_000_000
_LEAST_FACES_CHARGED = 2000  # for the cost of a call
_MOST_POINTS_STORED = 400_000

# A few roundings of a part's stored vertices, and of their places in the world.
_FLOAT32_ROUNDING, _FLOAT64_ROUNDING = 2.0**-21, 2.0**-50


class Overlaps:
    """Works out what clashing parts share, for as long as there is room."""

    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays
        self._faces_left, self._points_left = _MOST_FACES_READ, _MOST_POINTS_STORED

    def between(self, a: Body, b: Body, point: Floats) -> dict[str, Any]:
        """Give a `volume`, or `curves`, with `point` as their origin; or say it was `skipped`."""
        if a._mesh._is_cloud or b._mesh._is_cloud:  # Points share no volume, and cross in no curve.
            return {}
        faces = max(a._mesh._face_count + b._mesh._face_count, _LEAST_FACES_CHARGED)
        if faces > self._faces_left or self._points_left < _MOST_POINTS_STORED // 20:
            return {"skipped": True}
        self._faces_left -= faces
        shared = shared_volume(a, b)
        points = intersections(a, b).segment.reshape(-1, 3) if shared is None else shared.vertices
        if len(points) > self._points_left:
            return {"skipped": True}
        self._points_left -= len(points)
        stored = self._arrays.add(points - point, "f4")
        if shared is None:
            return {"curves": stored} if len(points) else {}
        return {"volume": {"vertices": stored, "faces": self._arrays.add(shared.faces, "u4")}}


def measurement(a: Body, b: Body, point: Floats) -> dict[str, Any]:
    """Give the `ends` of a depth or a gap, from `point`, and the `direction` that it runs in.

    Where the parts only touch, that is the normal of the larger one that has faces.
    """
    nearest = [closest_points(body, point) for body in (a, b)]
    ends = np.array([each.point for each in nearest]) - point
    direction = ends[np.linalg.norm(ends, axis=1).argmax()]
    bounds = np.array([a.bounds, b.bounds])
    sizes = np.linalg.norm(bounds[:, 1] - bounds[:, 0], axis=1)
    rounding = _FLOAT32_ROUNDING * sizes.max() + _FLOAT64_ROUNDING * np.abs(bounds).max()
    if np.linalg.norm(direction) <= rounding:
        larger = int(np.where([a._mesh._is_cloud, b._mesh._is_cloud], -1, sizes).argmax())
        direction = _normal((a, b)[larger], int(nearest[larger].face))
    return {"ends": ends.tolist(), "direction": direction.tolist()}


def _normal(body: Body, face: int) -> Floats:
    corners = body._mesh.vertices[body._mesh.faces[face]] @ body._matrix[:3, :3].T
    return np.cross(corners[1] - corners[0], corners[2] - corners[0])
