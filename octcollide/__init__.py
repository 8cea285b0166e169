"""Fast, exact collision analysis of triangle meshes."""

from octcollide import shapes
from octcollide.io import LoadError, load_mesh, load_scene
from octcollide.matrices import transform
from octcollide.mesh import Body, Mesh, Octree
from octcollide.queries.capsules import (
    Contacts,
    PushOut,
    capsule_contacts,
    collide_capsules,
    collide_spheres,
    sphere_contacts,
)
from octcollide.queries.rays import AllRayHits, RayHits, raycast, raycast_all, raycast_any
from octcollide.queries.vertex_rays import VertexRayHits, vertex_ray_collides, vertex_ray_hits
from octcollide.runtime import __version__, info, set_threads
from octcollide.scene import Scene, SceneObject
from octcollide.targets import Target

__all__ = [
    "AllRayHits",
    "Body",
    "Contacts",
    "LoadError",
    "Mesh",
    "Octree",
    "PushOut",
    "RayHits",
    "Scene",
    "SceneObject",
    "Target",
    "VertexRayHits",
    "__version__",
    "capsule_contacts",
    "collide_capsules",
    "collide_spheres",
    "info",
    "load_mesh",
    "load_scene",
    "raycast",
    "raycast_all",
    "raycast_any",
    "set_threads",
    "shapes",
    "sphere_contacts",
    "transform",
    "vertex_ray_collides",
    "vertex_ray_hits",
]
