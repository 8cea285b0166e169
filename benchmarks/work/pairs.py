"""Pairs of meshes, and the paths along which one is brought up to the other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial.transform import Rotation

from ..timing import Effort
from . import meshes
from .meshes import Floats, Geometry


@dataclass(frozen=True)
class Path:
    """A straight move from `start` at a fixed rotation, and a position `far` from it all."""

    rotation: Floats
    start: Floats
    direction: Floats
    far: Floats


def _from_anywhere(moving: Geometry, fixed: Geometry, rng: np.random.Generator) -> Path:
    """Head for a random vertex, from a random side and at a random rotation."""
    rotation = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    direction = rng.normal(size=3)
    direction /= np.linalg.norm(direction)
    goal = rng.choice(fixed.vertices) - rotation @ moving.vertices.mean(axis=0)
    start = goal - 2 * moving.size * direction
    return Path(rotation, start, direction, far=start)


def _within_bore(frame: Floats, shaft: Geometry, bore: Geometry, rng: np.random.Generator) -> Path:
    """Spin and slide the shaft on the common axis, the z of `frame`; then head for the wall."""
    axis = frame[:, 2]
    spin, heading = rng.uniform(0, 2 * np.pi, 2)
    return Path(
        rotation=Rotation.from_rotvec(spin * axis).as_matrix(),
        start=rng.uniform(-0.25, 0.25) * axis,
        direction=frame @ [np.cos(heading), np.sin(heading), 0],
        far=2 * shaft.size * axis,
    )


@dataclass(frozen=True)
class Pair:
    """Two meshes. The fixed one stays at the identity; the moving one is never much larger."""

    moving_name: str
    fixed_name: str
    random_path: Callable[[Geometry, Geometry, np.random.Generator], Path] = _from_anywhere

    @property
    def name(self) -> str:
        return f"{self.moving_name}, {self.fixed_name}"

    @property
    def moving(self) -> Geometry:
        return meshes.load(self.moving_name)

    @property
    def fixed(self) -> Geometry:
        return meshes.load(self.fixed_name)


_PAIRS = (
    Pair("bunny", "bunny"),
    Pair("bunny", "nefertiti"),
    Pair("bunny", "fandisk"),
    Pair("fandisk", "subdivided bunny"),
    Pair("featuretype", "ADIS16480"),
    Pair("UR5 forearm", "UR5 upper arm"),
    Pair("spot", "level"),
    Pair("ball", "torus in a hall"),
    Pair("shaft", "bore", partial(_within_bore, np.eye(3))),
    Pair("tilted shaft", "tilted bore", partial(_within_bore, meshes.TILT)),
)


def available(effort: Effort) -> list[Pair]:
    return [
        pair
        for pair in _PAIRS
        if meshes.is_available(pair.moving_name, effort)
        and meshes.is_available(pair.fixed_name, effort)
    ]
