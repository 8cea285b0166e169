"""What a view holds, in a form that both the still picture and the 3D widget draw."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from octcollide import shapes
from octcollide.scene.snapshot import STILL, common_pose_count

if TYPE_CHECKING:
    from octcollide._base.sources import Axis
    from octcollide.matrices import Floats, Integers
    from octcollide.mesh import Mesh


def printable(text: str) -> str:
    """Spell out what UTF-8 and fonts cannot hold, such as the stray bytes of a file's name."""
    return text.encode(errors="backslashreplace").decode()


def _matrix_at(matrix: Floats, pose: int) -> Floats:
    return matrix[pose] if matrix.ndim == 3 else matrix


@dataclass(frozen=True)
class Part:
    """A placed mesh. `matrix` and the RGBA `color` may each have a leading axis of poses."""

    name: str
    mesh: Mesh
    matrix: Floats
    color: Floats

    def matrix_at(self, pose: int) -> Floats:
        return _matrix_at(self.matrix, pose)

    def color_at(self, pose: int) -> Floats:
        return self.color[pose] if self.color.ndim == 2 else self.color


@dataclass(frozen=True)
class Marks:
    """Dots (K, 1, 3) or segments (K, 2, 3), each at one pose or, if that is STILL, at all.

    They are placed by `matrix`, which may be a stack.
    """

    name: str
    points: Floats
    poses: Integers
    color: Floats
    thin: bool = False
    matrix: Floats = field(default_factory=lambda: np.eye(4))

    def local_at(self, pose: int) -> Floats:
        return self.points.compress((self.poses == pose) | (self.poses == STILL), axis=0)

    def at(self, pose: int) -> Floats:
        matrix = _matrix_at(self.matrix, pose)
        placed: Floats = self.local_at(pose) @ matrix[:3, :3].T + matrix[:3, 3]
        return placed


@dataclass(frozen=True)
class Capsules:
    """Capsules with (P, N, 3) ends, where P is 1 if they stand still. A sphere's ends are equal."""

    name: str
    starts: Floats
    ends: Floats
    radii: Floats
    color: Floats

    def triangles_at(self, pose: int) -> tuple[Floats, Integers]:
        """Make one mesh of all: each is a sphere whose halves are drawn apart along its axis."""
        starts, ends = (each[pose if len(each) > 1 else 0] for each in (self.starts, self.ends))
        corners, faces = shapes.sphere(1.0, 3 if len(starts) <= 200 else 1)
        is_far_half = (ends - starts) @ corners.T > 0
        centers = np.where(is_far_half[..., None], ends[:, None], starts[:, None])
        vertices = centers + self.radii[:, None, None] * corners
        offsets = len(corners) * np.arange(len(starts))[:, None, None]
        return vertices.reshape(-1, 3), (faces + offsets).reshape(-1, 3)


@dataclass(frozen=True)
class Note:
    """A line of text about a point."""

    text: str
    point: Floats
    pose: int


@dataclass
class Drawing:
    """Everything in a view. `pose` is the one that a picture shows and the slider starts at.

    Once it is `spread`, its own poses are moments of a motion, and `times` says which.
    """

    up: Axis = "z"
    parts: list[Part] = field(default_factory=list)
    marks: list[Marks] = field(default_factory=list)
    capsules: list[Capsules] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unnoted: int = 0  # how many notes were left out for lack of room
    title: str = ""
    pose_count: int | None = None
    pose: int = 0
    times: Floats | None = None

    def spread(self, times: Floats) -> None:
        """Take sorted times, which include every pose, as the poses. Stacks hold between theirs."""
        held = times.astype(np.int64)

        def spread(array: Floats, dimensions: int) -> Floats:
            return array[held] if array.ndim == dimensions and len(array) > 1 else array

        self.times, self.pose_count = times, len(times)
        self.parts = [
            replace(part, matrix=spread(part.matrix, 3), color=spread(part.color, 2))
            for part in self.parts
        ]
        self.marks = [
            replace(marks, poses=self.poses_at(marks.poses), matrix=spread(marks.matrix, 3))
            for marks in self.marks
        ]
        self.capsules = [
            replace(each, starts=spread(each.starts, 3), ends=spread(each.ends, 3))
            for each in self.capsules
        ]

    def poses_at(self, times: Floats | Integers) -> Integers:
        """Give the first of our poses that is not before each time. STILL stays so."""
        if self.times is None:
            return times.astype(np.int64)
        return np.where(times == STILL, STILL, np.searchsorted(self.times, times))

    def time_of(self, pose: int) -> float:
        """Give one of our poses as the user counts them. A whole number is an int."""
        time = float(pose if self.times is None else self.times[pose])
        return int(time) if time.is_integer() else time

    @property
    def last_time(self) -> int:
        return int(self.time_of((self.pose_count or 1) - 1))

    @property
    def moment(self) -> str:
        """`pose` as a summary writes it: rounded down, since all before a contact is proved."""
        time = self.time_of(self.pose)
        return str(time) if isinstance(time, int) else f"{math.floor(time * 1000) / 1000:.3f}"

    def count_poses(self, count: int, name: str) -> None:
        """Take note of something that has `count` poses."""
        if count == 0:
            raise ValueError(f"{name} has no poses, so there is nothing to show.")
        self.pose_count = common_pose_count(
            (name, count), ("what comes before it", self.pose_count)
        )

    @property
    def bounds(self) -> Floats:
        """The (2, 3) bounds of everything, over all poses."""
        points = [part.mesh._core.placed_bounds(part.matrix) for part in self.parts]
        points += [marks.points.reshape(-1, 3) for marks in self.marks if not marks.thin]
        for each in self.capsules:
            for offset in each.radii[:, None], -each.radii[:, None]:
                points += [(end + offset).reshape(-1, 3) for end in (each.starts, each.ends)]
        known = np.concatenate([np.empty((0, 3)), *points])
        known = known[np.isfinite(known).all(axis=1)]
        if not len(known):
            known = np.zeros((1, 3))
        low, high = known.min(axis=0), known.max(axis=0)
        return np.array([low, high] if (low < high).any() else [low - 1, high + 1])

    @property
    def size(self) -> float:
        """The diagonal of `bounds`."""
        return float(np.linalg.norm(np.ptp(self.bounds, axis=0)))

    @property
    def camera_axes(self) -> Floats:
        """The rows are the world directions of the picture's right, its top and the viewer."""
        up = np.eye(3)["xyz".index(self.up)]
        toward = np.array({"x": [5, 4, 8], "y": [4, 6, 8], "z": [4, -8, 5]}[self.up], float)
        toward /= np.linalg.norm(toward)
        right = np.cross(up, toward)
        right /= np.linalg.norm(right)
        return np.array([right, np.cross(toward, right), toward])
