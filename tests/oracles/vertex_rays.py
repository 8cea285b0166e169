"""Vertex rays: from every vertex of every part, against every triangle of the other side."""

from itertools import product

import numpy as np

from oracles.arithmetic import length, rational, unit
from oracles.placement import place
from oracles.rays import crossings


def vertex_hits(parts_a, parts_b, **options):
    """Give the fields of `vertex_ray_hits`, for two lists of parts."""
    stacks = [len(part.matrix) for part in parts_a + parts_b if part.matrix.ndim == 3]
    pose_count = stacks[0] if stacks else 1
    blocks = []
    for pose, source in product(range(pose_count), (0, 1)):
        casters, targets = (parts_b, parts_a) if source else (parts_a, parts_b)
        for (i, caster), (j, struck) in product(enumerate(casters), enumerate(targets)):
            block = _cast(caster.at_pose(pose), struck.at_pose(pose), **options)
            object_a, object_b = (j, i) if source else (i, j)
            labels = {"pose": pose, "source": source, "object_a": object_a, "object_b": object_b}
            size = len(block["vertex"])
            blocks.append(block | {name: np.full(size, value) for name, value in labels.items()})
    fields = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    count = np.bincount(fields["pose"], minlength=pose_count)
    return fields | {"count": count if stacks else count[0]}


def _cast(caster, struck, *, center="mean", stride=1, overshoot=0.0, side="double", exact=False):
    number = rational if exact else np.asarray
    local_center = {"mean": caster.vertices.mean(axis=0), "origin": np.zeros(3)}[center]
    origins = number(place(caster.vertices, caster.matrix)[::stride])
    to_center = number(place(local_center, caster.matrix)) - origins
    ray, t, face, _ = crossings(number(struck.triangles()), origins, to_center, side)
    ray_length = length(to_center)[ray]
    distance = t.astype(float) * ray_length
    is_first = np.diff(ray, prepend=-1) > 0
    counts = is_first & (distance < ray_length + overshoot if overshoot else t < 1)
    ray, t = ray[counts], t[counts]
    return {
        "vertex": ray * stride,
        "origin": origins[ray].astype(float),
        "direction": unit(to_center[ray]),
        "distance": distance[counts],
        "point": (origins[ray] + t[:, None] * to_center[ray]).astype(float),
        "face": face[counts],
    }
