"""Every ray against every triangle."""

import numpy as np

from oracles.arithmetic import area_vector, corners, cross, dot, length, ratio, rational, unit


def crossings(triangles, origins, directions, side="double"):
    """List where `origin + t * direction`, for t >= 0, passes through a triangle.

    Gives the columns ray, t, triangle and on_boundary, sorted by the first three.
    """
    a, b, c = corners(triangles - origins[:, None, None])
    along = directions[:, None]
    # A line passes through a triangle if it winds the same way about all three edges.
    windings = np.stack([dot(along, cross(p, q - p)) for p, q in [(a, b), (b, c), (c, a)]])
    normals = area_vector(triangles)
    slope = dot(along, normals)
    from_front = (windings <= 0).all(axis=0) & (slope < 0)
    from_back = (windings >= 0).all(axis=0) & (slope > 0)
    allowed = {"front": from_front, "back": from_back, "double": from_front | from_back}[side]
    ray, triangle = np.nonzero(allowed)
    t = ratio(dot(a[ray, triangle], normals[triangle]), slope[ray, triangle])
    ahead = np.flatnonzero(t >= 0)
    rows = np.array(sorted(ahead, key=lambda row: (ray[row], t[row], triangle[row])), int)
    ray, triangle = ray[rows], triangle[rows]
    return ray, t[rows], triangle, (windings[:, ray, triangle] == 0).any(axis=0)


def all_hits(soup, origins, directions, *, near=0, far=np.inf, side="double", exact=False):
    """Give the fields of `raycast_all`."""
    number = rational if exact else np.asarray
    triangles, origins, directions = number(soup.triangles), number(origins), number(directions)
    ray, t, triangle, on_boundary = crossings(triangles, origins, directions, side)
    distance = t.astype(float) * length(directions)[ray]
    near, far = (np.broadcast_to(limit, len(origins))[ray] for limit in (near, far))
    keep = (near <= distance) & (distance <= far)
    seams = set()
    for row in np.flatnonzero(on_boundary):
        seam = ray[row], t[row], soup.object[triangle[row]]
        keep[row] &= seam not in seams
        seams.add(seam)
    ray, t, triangle = ray[keep], t[keep], triangle[keep]
    return {
        "ray": ray,
        "distance": distance[keep],
        "point": (origins[ray] + t[:, None] * directions[ray]).astype(float),
        "normal": unit(area_vector(triangles[triangle])),
        "face": soup.face[triangle],
        "object": soup.object[triangle],
    }


def first_hits(rows, ray_count):
    """Give the fields of `raycast`, from those of `all_hits`."""
    rays, first = np.unique(rows["ray"], return_index=True)
    fields = {
        "hit": np.isin(np.arange(ray_count), rays),
        "distance": np.full(ray_count, np.inf),
        "point": np.full((ray_count, 3), np.nan),
        "normal": np.full((ray_count, 3), np.nan),
        "face": np.full(ray_count, -1),
        "object": np.full(ray_count, -1),
    }
    for name in fields.keys() & rows.keys():
        fields[name][rays] = rows[name][first]
    return fields
