"""One module per suite.

A suite has a docstring that gives its method, and is printed above its tables; `PEERS`, the peer
modules whose versions go under them; and `run(effort)`, which yields the tables and charts. It
starts with octcollide on one thread, and uses its public interface only, so that any release can
be measured. To add one:

1. Take meshes, pairs, poses and probes from `work/`, and other libraries from `peers/`.
2. Hand the sides and a check of their answers to `timing.race`, and the results to
   `tables.Comparison` or `tables.PoseComparison`. A race that is lost is then listed as such.
   Figures that are not races go in a table's `series`.
3. List the module in `NAMES`.
4. For a row in the summary, name its series in `summary.ROWS`.

`--write` also puts a suite's tables in any page of docs/ that has the lines `<!-- begin name -->`
and `<!-- end name -->`.
"""

NAMES = (
    "collides",
    "distance",
    "single_pose",
    "check",
    "check_parts",
    "check_poses",
    "robots",
    "clouds",
    "buildings",
    "separation",
    "self_intersections",
    "closest_points",
    "vertex_rays",
    "vertex_rays_threejs",
    "vertex_ray_errors",
    "push_out",
    "boxes",
    "characters",
    "rays",
    "build",
    "growth",
    "awkward_growth",
    "loading",
    "threads",
    "memory",
    "batch_memory",
)
