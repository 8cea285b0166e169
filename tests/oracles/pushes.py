"""Contacts of capsules, and the rule that pushes them out. A sphere starts where it ends.

A face's front is taken from its winding, so wind solids outward.
"""

from itertools import combinations

import numpy as np

from oracles.arithmetic import area_vector, dot, length, unit
from oracles.nearest import is_over, nearest_pair, piercing

FREE = 1e-6  # a shape is free if nothing reaches further into it than this part of its radius
STOP = 2.0**-21  # the rule goes on until then, which leaves a margin for rounding
TIE = 1e-9  # lengths are equal if they differ by less than this part of the radius


def contacts(soup, starts, ends, radii, toward="nearest"):
    """Give the fields of `capsule_contacts`, with `distance` from the axis and `by_face`."""
    radii = np.broadcast_to(radii, len(starts))
    query, triangle = _overlapping_boxes(soup.triangles, starts, ends, radii)
    triangles, starts, ends = soup.triangles[triangle], starts[query], ends[query]
    radii = radii[query]

    on_axis, point = nearest_pair(triangles, starts, ends)
    distance = length(on_axis - point)
    front = unit(area_vector(triangles))
    heights = np.stack([dot(end - triangles[:, 0], front) for end in (starts, ends)])
    to_front, to_back = radii - heights.min(axis=0), radii + heights.max(axis=0)
    pierces, _ = piercing(triangles, starts, ends)
    by_face = pierces | is_over(triangles, on_axis)
    backward = (to_back < to_front) & (toward == "nearest")
    face_normal = np.where(backward[:, None], -front, front)
    fields = {
        "query": query,
        "distance": distance,
        "by_face": by_face,
        "point": point,
        "normal": np.where(by_face[:, None], face_normal, unit(on_axis - point)),
        "depth": np.where(by_face, np.where(backward, to_back, to_front), radii - distance),
        "face": soup.face[triangle],
        "object": soup.object[triangle],
    }
    return {name: column[distance <= radii] for name, column in fields.items()}


def clearance(soup, starts, ends, radii):
    """Measure from each axis to the nearest triangle; inf where none is within the radius."""
    rows = contacts(soup, starts, ends, radii)
    nearest = np.full(len(starts), np.inf)
    np.minimum.at(nearest, rows["query"], rows["distance"])
    return nearest


def push_out(soup, starts, ends, radii, toward="front"):
    """Give the fields hit, push, depth and resolved of `collide_capsules`."""
    radii = np.broadcast_to(radii, len(starts))
    longest_move = 2 * (2 * radii + length(ends - starts))
    push = np.zeros((len(starts), 3))
    resolved = np.ones(len(starts), bool)
    planes = [[] for _ in starts]
    hit = np.isfinite(clearance(soup, starts, ends, radii))
    moving = np.flatnonzero(hit)
    while len(moving):
        moved = starts[moving] + push[moving], ends[moving] + push[moving]
        rows = contacts(soup, *moved, radii[moving] * (1 - STOP), toward)
        touching = np.unique(rows["query"])
        for query, shape in zip(touching, moving[touching], strict=True):
            row = _nearest_contact(rows, query, TIE * radii[shape])
            normal, depth = rows["normal"][row], rows["depth"][row] + STOP * radii[shape]
            planes[shape].append((normal, depth + normal @ push[shape]))
            move = shortest_move(planes[shape], TIE * radii[shape])
            resolved[shape] = move is not None and length(move) <= longest_move[shape]
            push[shape] = move if resolved[shape] else np.multiply(*planes[shape][0])
        moving = moving[touching][resolved[moving[touching]]]
    return {"hit": hit, "push": push, "depth": length(push), "resolved": resolved}


def shortest_move(planes, slack):
    """Find the shortest x with `normal @ x >= offset` for all planes, or None.

    The last plane must be one that the answer for the others misses. The new answer then lies on
    it and on up to two more.
    """
    normals, offsets = map(np.array, zip(*planes, strict=True))
    moves = []
    for size in range(3):
        for others in combinations(range(len(planes) - 1), size):
            chosen = [*others, -1]
            move = np.linalg.lstsq(normals[chosen], offsets[chosen], rcond=None)[0]
            if (normals @ move >= offsets - slack).all():
                moves.append(move)
    return min(moves, key=length, default=None)


def _nearest_contact(rows, query, tie):
    candidates = np.flatnonzero(rows["query"] == query)
    # A face goes before an edge that is as near, so that a sunken shape leaves by its front.
    keys = [(rows["distance"], tie), (~rows["by_face"], 0), (rows["depth"], tie)]
    for key, slack in keys + [(component, TIE) for component in rows["normal"].T]:
        candidates = candidates[key[candidates] <= key[candidates].min() + slack]
    return candidates[0]


def _overlapping_boxes(triangles, starts, ends, radii):
    padding = 1.001 * radii[:, None]
    low, high = np.minimum(starts, ends) - padding, np.maximum(starts, ends) + padding
    overlaps = np.ones((len(starts), len(triangles)), bool)
    for axis in range(3):
        overlaps &= low[:, axis, None] <= triangles[:, :, axis].max(axis=1)
        overlaps &= high[:, axis, None] >= triangles[:, :, axis].min(axis=1)
    return np.nonzero(overlaps)
