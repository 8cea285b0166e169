"""FCPW's vectorised BVH, held to one processor."""

from collections.abc import Callable
from importlib import metadata
from typing import Any

import fcpw
import numpy as np

from ..affinity import one_processor
from ..timing import Side, timed
from ..work.meshes import Floats, Geometry

NAME = "FCPW"

# The one that FCPW's README uses, and one that does better on diagonal slivers.
_HEURISTICS = ("bvh_surface_area", "bvh_overlap_surface_area")
# FCPW's rays pass through very small faces at a slant. Scaling by a power of two rounds nothing.
_SCALE = 1024


def version() -> str:
    return f"{NAME} {metadata.version('fcpw')}"


def own_arrays(geometry: Geometry) -> tuple[Any, Any]:
    """Give the vertices and faces in the type and layout that FCPW takes without converting."""
    vertices = np.asfortranarray(geometry.vertices, np.float32) * _SCALE
    return vertices, np.asfortranarray(geometry.faces, np.int32)


def build(geometry: Geometry, heuristic: str = _HEURISTICS[0]) -> Any:
    return build_from(*own_arrays(geometry), heuristic)


def build_from(vertices: Any, faces: Any, heuristic: str = _HEURISTICS[0]) -> Any:
    scene = fcpw.scene_3D()
    scene.set_object_count(1)
    scene.set_object_vertices(vertices, 0)
    scene.set_object_triangles(faces, 0)
    scene.build(fcpw.aggregate_type[heuristic], vectorize=True, reduce_memory_footprint=True)
    return scene


def is_scene(model: Any) -> bool:
    return isinstance(model, fcpw.scene_3D)


class Trees:
    """One mesh, built by each heuristic. A query gives a side for each, named after `NAME`.

    Queries go in as FCPW's own lists, which spares it their conversion from arrays.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._scenes = {f"{NAME}, {each}": build(geometry, each) for each in _HEURISTICS}

    def first_hits(self, origins: Floats, directions: Floats) -> dict[str, Side]:
        """Sides that answer with each ray's distance, or inf."""
        rays = fcpw.ray_3D_list(
            map(fcpw.ray_3D, origins.astype(np.float32) * _SCALE, directions.astype(np.float32))
        )
        return {
            name: _side(scene.intersect, rays, _distance) for name, scene in self._scenes.items()
        }

    def closest_points(self, points: Floats) -> dict[str, Side]:
        """Sides that answer with the nearest points."""
        spheres = fcpw.bounding_sphere_3D_list(
            fcpw.bounding_sphere_3D(point, np.inf) for point in points.astype(np.float32) * _SCALE
        )
        return {
            name: _side(scene.find_closest_points, spheres, lambda found: found.p)
            for name, scene in self._scenes.items()
        }


def _distance(hit: Any) -> float:
    return float(hit.d) if hit.primitive_index >= 0 else np.inf


def _side(query: Any, batch: Any, read: Callable[[Any], Any]) -> Side:
    """Time the call alone. Its list of results is reused, and is read afterwards."""
    results = fcpw.interaction_3D_list()

    def side() -> tuple[float, Floats]:
        # A call shrinks each query's search radius to what it found, which would help the next.
        fresh = type(batch)(batch)
        with one_processor():
            seconds, _ = timed(query, fresh, results)()
        return seconds, np.array([read(each) for each in results]) / _SCALE

    return side
