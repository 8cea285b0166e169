"""Three robots of example-robot-data, a cell of boxes, and motions within it."""

import json
import warnings
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import octcollide as oc

from ..environment import SetupError, data_folder
from .meshes import Floats


class Box(NamedTuple):
    name: str
    size: Floats
    matrix: Floats


@dataclass(frozen=True)
class Model:
    """A robot's files, and the height of its root link above the cell's table."""

    name: str
    urdf: str
    srdf: str
    height: float = 0.0

    @cached_property
    def robot(self) -> oc.Robot:
        # Talos has a link with visual geometry only, which no side tests.
        with warnings.catch_warnings(action="ignore", category=oc.LoadWarning):
            return oc.load_robot(folder() / self.urdf, srdf=folder() / self.srdf)

    def cell(self) -> list[Box]:
        """Give the boxes as seen from the root link."""
        lowered = oc.transform([0, 0, -self.height])
        return [
            Box(box["name"], np.array(box["size"]), lowered @ box["matrix"])
            for box in _stated()["cell"]
        ]

    def fixed_links(self) -> list[str]:
        """Name the links with geometry that no joint moves."""
        robot = self.robot
        first, second = robot.matrices(self.configurations(2))
        is_fixed = dict(zip(robot.links, (first == second).all(axis=(1, 2)), strict=True))
        return [link for link in robot.names if is_fixed[link]]

    def free_steps(self) -> tuple[Floats, Floats]:
        """Give the starts and ends of steps of 2 rad that touch nothing in the cell."""
        steps = _stated()["robots"][self.name.lower()]["free"]
        return np.array([step["q0"] for step in steps]), np.array([step["q1"] for step in steps])

    def configurations(self, count: int) -> Floats:
        """Draw them evenly within the joints' limits."""
        low, high = self.robot.limits.T
        return np.random.default_rng(0).uniform(low, high, (count, len(low)))


UR5 = Model("UR5", "ur_description/urdf/ur5_robot.urdf", "ur_description/srdf/ur5.srdf")
PANDA = Model("Panda", "panda_description/urdf/panda.urdf", "panda_description/srdf/panda.srdf")
TALOS = Model("Talos", "talos_data/robots/talos_reduced.urdf", "talos_data/srdf/talos.srdf", 1.1)


def folder() -> Path:
    installed = metadata.distribution("example-robot-data")
    return Path(installed.locate_file("cmeel.prefix/share/example-robot-data/robots"))


@cache
def _stated() -> Any:
    data = data_folder()
    if not data or not (path := data / "robots/segments.json").exists():
        raise SetupError("the robots' cell is robots/segments.json, under OCTCOLLIDE_DATA")
    return json.loads(path.read_bytes())


def scene_of(boxes: list[Box]) -> oc.Scene:
    scene = oc.Scene("m")
    for name, size, matrix in boxes:
        scene.add(name, oc.Mesh(*oc.shapes.box(-size / 2, size / 2)), matrix)
    return scene
