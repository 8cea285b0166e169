"""Colliding, near and far poses of a pair, as Coal judges them.

Finding them takes many distance queries, so they are kept in the user's cache folder.
"""

import hashlib
import inspect
import sys

import numpy as np
from platformdirs import user_cache_path

from ..peers import coal
from ..timing import Effort
from . import pairs
from .meshes import Floats

CLASSES = ("colliding", "near", "far")

# Lengths are fractions of the moving mesh's diagonal.
_PAST_NEAR = (0.01, 0.05)
_NEAR_GAP = (0.001, 0.01)
_LEAST_FAR_GAP = 0.5
_POSES_PER_CLASS = 64
_MOST_STEPS = 30


def classified(pair: pairs.Pair, effort: Effort) -> dict[str, Floats]:
    """Give an (N, 4, 4) stack of the moving mesh's matrices for each class."""
    count = effort.batch(_POSES_PER_CLASS)
    folder = user_cache_path("octcollide-benchmarks", ensure_exists=True)
    path = folder / f"{_fingerprint(pair)}-{count}.npy"
    if not path.exists():
        print(f"Finding poses for {pair.name}", file=sys.stderr)
        found = _search(pair, count)
        unfinished = path.with_suffix(".unfinished.npy")
        np.save(unfinished, found)
        unfinished.replace(path)
    return dict(zip(CLASSES, np.load(path), strict=True))


def _fingerprint(pair: pairs.Pair) -> str:
    """Changes whenever the meshes or the code that poses them do."""
    digest = hashlib.sha256(pair.name.encode())
    for module in (pairs, sys.modules[__name__]):
        digest.update(inspect.getsource(module).encode())
    for geometry in (pair.moving, pair.fixed):
        digest.update(geometry.vertices.tobytes() + geometry.faces.tobytes())
    return digest.hexdigest()[:16]


def _search(pair: pairs.Pair, count: int) -> Floats:
    judge = coal.Pair(pair.moving, pair.fixed)
    size = pair.moving.size
    rng = np.random.default_rng(0)
    found: list[list[Floats]] = []
    for _ in range(100 * count):
        path = pair.random_path(pair.moving, pair.fixed, rng)
        if poses := _follow(path, judge, size, rng):
            found.append(poses)
        if len(found) == count:
            return np.stack(found, axis=1)
    raise RuntimeError(f"too few paths of {pair.name} pass through all classes of pose")


def _follow(
    path: pairs.Path, judge: coal.Pair, size: float, rng: np.random.Generator
) -> list[Floats] | None:
    """Find one pose of each class on a path, if it has them."""

    def pose(position: Floats) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = path.rotation, position
        return matrix

    if judge.distance(pose(path.far)) < _LEAST_FAR_GAP * size:
        return None
    # A step shorter than the gap cannot touch. Each leaves at least 2/3 of the wanted gap.
    wanted = size * np.exp(rng.uniform(np.log(1.5 * _NEAR_GAP[0]), np.log(_NEAR_GAP[1])))
    position = path.start
    for _ in range(_MOST_STEPS):
        gap = judge.distance(pose(position))
        if gap <= wanted:
            break
        position = position + (gap - wanted / 1.5) * path.direction
    pushed = position + size * rng.uniform(*_PAST_NEAR) * path.direction
    if _NEAR_GAP[0] * size <= gap <= wanted and judge.collides(pose(pushed)):
        return [pose(pushed), pose(position), pose(path.far)]
    return None
