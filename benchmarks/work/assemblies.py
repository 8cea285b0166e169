"""Scenes for the clash report: real assemblies, a rack of any size, and a robot's path."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation, Slerp

import octcollide as oc
from octcollide import shapes

from ..environment import SetupError, data_folder
from .meshes import Floats

FILES = {
    "cycloidal drive": "assemblies/cycloidal.3DXML",
    "satellite": "assemblies/FM1_satellite.3DXML",
    "pins": "assemblies/pins.glb",
}

_BUSHES_PER_STACK = 4
_PARTS_PER_STACK = _BUSHES_PER_STACK + 1
_STACKS_PER_TIGHT_ONE = 10
_STACKS_PER_FAULT = 100


def path_of(relative_path: str) -> Path:
    folder = data_folder()
    if folder is None or not (folder / relative_path).is_file():
        raise SetupError(f"OCTCOLLIDE_DATA must be a folder that holds {relative_path}")
    return folder / relative_path


class Rack(NamedTuple):
    """A scene, and how many of its pairs mate and clash by construction."""

    scene: oc.Scene
    touches: int
    clashes: int


def rack(parts: int) -> Rack:
    """Make a lattice of loose pins, each through a stack of bushes.

    In some stacks the bushes lie face to face, and a few pins are off centre and cut their bushes.
    """
    stacks = parts // _PARTS_PER_STACK
    side = int(np.ceil(stacks ** (1 / 3)))
    centers = np.column_stack(np.unravel_index(np.arange(stacks), (side,) * 3)) * [3.0, 3.0, 6.0]
    pin_centers = centers.copy()
    pin_centers[::_STACKS_PER_FAULT, 0] += 0.2
    is_tight = np.arange(stacks) % _STACKS_PER_TIGHT_ONE == 0
    places = np.arange(_BUSHES_PER_STACK) - (_BUSHES_PER_STACK - 1) / 2
    bush_centers = centers.repeat(_BUSHES_PER_STACK, axis=0)
    bush_centers[:, 2] += np.outer(np.where(is_tight, 1, 1.125), places).ravel()

    # Each part is turned about its axis, so that no two pairs are the same problem.
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, len(pin_centers) + len(bush_centers))
    turns = Rotation.from_rotvec(np.outer(angles, [0, 0, 1]))
    matrices = oc.transform(np.concatenate([pin_centers, bush_centers]), rotation=turns)
    pin, bush = oc.Mesh(*shapes.cylinder(0.4, 5, 8)), oc.Mesh(*shapes.tube(0.5, 1, 1, 8))
    scene = oc.Scene()
    for i, matrix in enumerate(matrices):
        scene.add(f"part {i}", pin if i < stacks else bush, matrix)
    tight, faulty = int(is_tight.sum()), len(pin_centers[::_STACKS_PER_FAULT])
    return Rack(scene, tight * (_BUSHES_PER_STACK - 1), faulty * _BUSHES_PER_STACK)


class RobotPath:
    """The UR5 arm on its way through the bunny."""

    def __init__(self) -> None:
        with np.load(path_of("ur5/path.npz")) as stored:
            self._poses: Floats = stored["poses"]
            self._links = {
                name: oc.load_mesh(path_of(f"ur5/{name}.stl")) for name in stored["links"]
            }
            bunny = oc.load_mesh(path_of("meshes/stanford-bunny.obj"))
            self.obstacle = oc.Scene()
            self.obstacle.add("bunny", bunny, stored["obstacle_matrix"])
            is_hit = (stored["surface_distance"] <= 0) | stored["buried"].astype(bool)
        # Whether the arm collides at each stored pose, by Coal.
        self.collides: NDArray[np.bool_] = is_hit.any(axis=0)

    def steps(self, poses: int) -> Floats:
        """Where each of so many evenly spaced poses lies among the stored ones."""
        return np.linspace(0, len(self.collides) - 1, poses)

    def arm(self, poses: int) -> oc.Scene:
        stored_steps, steps = np.arange(len(self.collides)), self.steps(poses)
        scene = oc.Scene()
        for (name, mesh), stack in zip(self._links.items(), self._poses, strict=True):
            turns = Slerp(stored_steps, Rotation.from_matrix(stack[:, :3, :3]))(steps)
            places = [np.interp(steps, stored_steps, along) for along in stack[:, :3, 3].T]
            scene.add(name, mesh, oc.transform(np.column_stack(places), rotation=turns))
        return scene
