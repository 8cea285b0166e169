"""Fast, exact collision analysis of triangle meshes.

Start from `Mesh(vertices, faces)`, `load_mesh(path)` for one body, or `load_scene(path)` for an
assembly. `mesh.at(matrix)` places a mesh, at one pose or at a stack of them. Then ask:

- of an assembly: `check`, which gives a `Report`;
- of two things: `collides`, `distance`, `penetration`, `separation`, `intersections`;
- of motion between poses: `sweep`; and of a robot from `load_robot(path)`, its own methods;
- of rays and points: `raycast`, `closest_points`, `contains`, `signed_distance`;
- of crates and regions: `collide_boxes`, `box_contacts`;
- of balls and capsules: `collide_spheres`, `collide_capsules`, `sweep_spheres`, `sweep_capsules`;
- of characters that walk: `move_capsules`.

`show` draws things and results. The help of each name has an example.
"""

from octcollide import _extension as _extension
from octcollide import shapes
from octcollide.analysis import (
    Comparison,
    Finding,
    Findings,
    Interval,
    Report,
    Rule,
    check,
    load_report,
)
from octcollide.errors import LoadWarning
from octcollide.io import LoadError, load_mesh, load_scene
from octcollide.matrices import transform
from octcollide.mesh import Body, Mesh, Octree
from octcollide.queries.boxes import box_contacts, collide_boxes
from octcollide.queries.capsules import (
    Contacts,
    PushOut,
    capsule_contacts,
    collide_capsules,
    collide_spheres,
    sphere_contacts,
)
from octcollide.queries.characters import CapsuleMoves, move_capsules
from octcollide.queries.depth import Penetration, Separation, penetration, separation
from octcollide.queries.motion import Sweep, sweep
from octcollide.queries.overlap import overlap
from octcollide.queries.pairs import (
    Distance,
    Intersections,
    collides,
    distance,
    intersections,
    self_intersections,
)
from octcollide.queries.points import ClosestPoints, closest_points, contains, signed_distance
from octcollide.queries.rays import AllRayHits, RayHits, raycast, raycast_all, raycast_any
from octcollide.queries.sweeps import SweepHits, sweep_capsules, sweep_spheres
from octcollide.queries.vertex_rays import VertexRayHits, vertex_ray_collides, vertex_ray_hits
from octcollide.robots.results import NearPairs, PairSamples, RobotDistance
from octcollide.robots.robot import Robot, load_robot
from octcollide.runtime import __version__, info, set_threads
from octcollide.scene import Scene, SceneObject
from octcollide.scene.patterns import only
from octcollide.scene.targets import Target
from octcollide.view import View, show

__all__ = [
    "AllRayHits",
    "Body",
    "CapsuleMoves",
    "ClosestPoints",
    "Comparison",
    "Contacts",
    "Distance",
    "Finding",
    "Findings",
    "Intersections",
    "Interval",
    "LoadError",
    "LoadWarning",
    "Mesh",
    "NearPairs",
    "Octree",
    "PairSamples",
    "Penetration",
    "PushOut",
    "RayHits",
    "Report",
    "Robot",
    "RobotDistance",
    "Rule",
    "Scene",
    "SceneObject",
    "Separation",
    "Sweep",
    "SweepHits",
    "Target",
    "VertexRayHits",
    "View",
    "__version__",
    "box_contacts",
    "capsule_contacts",
    "check",
    "closest_points",
    "collide_boxes",
    "collide_capsules",
    "collide_spheres",
    "collides",
    "contains",
    "distance",
    "info",
    "intersections",
    "load_mesh",
    "load_report",
    "load_robot",
    "load_scene",
    "move_capsules",
    "only",
    "overlap",
    "penetration",
    "raycast",
    "raycast_all",
    "raycast_any",
    "self_intersections",
    "separation",
    "set_threads",
    "shapes",
    "show",
    "signed_distance",
    "sphere_contacts",
    "sweep",
    "sweep_capsules",
    "sweep_spheres",
    "transform",
    "vertex_ray_collides",
    "vertex_ray_hits",
]
