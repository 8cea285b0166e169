"""One module per suite.

A suite has `PEERS`, the peer modules whose versions go under its tables, and `run(effort)`, which
yields the tables and charts. It starts with octcollide on one thread. To add one, list it here
and give it a pair of markers in docs/performance.md.
"""

NAMES = (
    "collides",
    "distance",
    "single_pose",
    "check",
    "check_parts",
    "check_poses",
    "closest_points",
    "vertex_rays",
    "vertex_rays_threejs",
    "vertex_ray_errors",
    "push_out",
    "rays",
    "build",
    "growth",
    "loading",
    "threads",
    "memory",
    "batch_memory",
)
