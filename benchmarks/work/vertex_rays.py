"""The vertex rays of a pair, spelled out for peers that know only plain rays."""

import numpy as np
from numpy.typing import NDArray

from ..timing import Effort
from . import poses
from .meshes import Floats, Geometry
from .pairs import Pair

# Rays through diagonal slivers take every peer about this many times as long as others.
_RAY_COST = {"tilted shaft, tilted bore": 40}


def poses_within(pair: Pair, effort: Effort, *, rays: int, fewest: int) -> dict[str, Floats]:
    """As many poses of each class as cast about this many rays, to bound a peer's time."""
    rays_per_pose = len(pair.moving.vertices) + len(pair.fixed.vertices)
    affordable = rays // (rays_per_pose * _RAY_COST.get(pair.name, 1))
    count = effort.batch(max(fewest, affordable))
    return {name: stack[:count] for name, stack in poses.classified(pair, effort).items()}


def segments(source: Geometry, matrices: Floats) -> tuple[Floats, Floats]:
    """The placed vertices and the vectors from them to the placed centre, each (N, V, 3)."""
    origins = source.vertices @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
    return origins, origins.mean(axis=1, keepdims=True) - origins


def count_difference(ours: NDArray[np.int64], theirs: Floats, *, slack: int = 0) -> str | None:
    """Describe the first pose whose counts are more than `slack` rays apart."""
    wrong = np.flatnonzero(np.abs(ours - theirs) > slack)
    if len(wrong):
        return f"pose {wrong[0]} counts {ours[wrong[0]]} rays, not {theirs[wrong[0]]:.0f}"
    return None
