"""How the parts of one or two targets move between poses: a kinematic tree, and its path."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide import _core
from octcollide.scene.frames import WORLD, Frame, FrameList
from octcollide.scene.objects import Scene, SceneObject

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import NDArray

    from octcollide.matrices import Floats, Integers
    from octcollide.mesh import Mesh
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Resolved


class MovingPart(NamedTuple):
    mesh: Mesh
    frame: int
    number: int  # through the snapshots of both targets


@dataclass(frozen=True, eq=False)
class Motion:
    """Parts with faces, in frames that move by their stacks or by joints along `path`."""

    frames: tuple[Frame, ...]
    parts: tuple[MovingPart, ...]
    path: Floats  # (N, J), where J is 0 for a scene
    joints: tuple[str, ...] = ()
    pairs: Integers | None = None  # (K, 2) places in `parts`, if only these are tested

    @cached_property
    def native(self) -> _core.Kinematics:
        """Building it refuses a step that is no rigid motion, by the frame's name."""
        return kinematics_of(self.joints, self.frames, self.parts, self.pairs)

    @property
    def step_count(self) -> int:
        return max(len(self.path) - 1, 0)

    def matrices_at(self, time: float) -> dict[int, Floats]:
        """Give each part's world matrix, by its number, at a time that is before the last pose."""
        matrices = _core.matrices_in_motion(self.native, self.path, time)
        return {part.number: matrix for part, matrix in zip(self.parts, matrices, strict=True)}

    def move_relatively(self, a: Integers, b: Integers, part_count: int) -> NDArray[np.bool_]:
        """Tell for which pairs of part numbers something changes below their common ancestor."""
        column_changes = (self.path != self.path[:1]).any(axis=0)
        carriers = {WORLD: WORLD}  # the nearest frame that changes, of itself and those above
        for number, frame in enumerate(self.frames):
            if frame.matrix.ndim == 3:
                changes = (frame.matrix != frame.matrix[:1]).any()
            else:
                changes = (
                    frame.column >= 0 and frame.multiplier != 0 and column_changes[frame.column]
                )
            carriers[number] = number if changes else carriers[frame.parent]
        carrier_of = np.full(part_count, WORLD)
        carrier_of[[part.number for part in self.parts]] = [carriers[p.frame] for p in self.parts]
        differ: NDArray[np.bool_] = carrier_of[a] != carrier_of[b]
        return differ

    def __reduce__(self) -> tuple[Any, ...]:
        # Only a job on its way to a worker is pickled, so this is no stored format.
        return Motion, (self.frames, self.parts, self.path, self.joints, self.pairs)


def kinematics_of(
    joints: tuple[str, ...],
    frames: tuple[Frame, ...],
    parts: Iterable[MovingPart],
    pairs: Integers | None,
) -> _core.Kinematics:
    cores = tuple((part.mesh._core, part.frame, part.number) for part in parts)
    return _core.Kinematics(joints, frames, cores, None if pairs is None else pairs.ravel())


def moving_parts(
    frames: FrameList, target: Resolved, snapshot: Snapshot[str], first_number: int
) -> list[MovingPart]:
    """List a target's parts that have stacks, and add their frames. Hold the graph's lock."""
    if snapshot.pose_count is None:
        return []
    scene = target._owner() if isinstance(target, SceneObject) else target
    parts = []
    for number, matrix in enumerate(snapshot.matrices):
        mesh, name = snapshot.meshes[number], snapshot.names[number]
        if matrix.ndim == 3 and mesh._face_count:
            frame = (
                frames.add_object(scene[name])
                if isinstance(scene, Scene)
                else frames.add(name, WORLD, matrix)
            )
            parts.append(MovingPart(mesh, frame, first_number + number))
    return parts


def motion_of(
    targets: Iterable[tuple[Resolved | None, Snapshot[str] | None]], pose_count: int
) -> Motion:
    """Hold the graph's lock, from taking the snapshots until this returns."""
    frames, parts, first_number = FrameList(), [], 0
    for target, snapshot in targets:
        if target is not None and snapshot is not None:
            parts += moving_parts(frames, target, snapshot, first_number)
            first_number += snapshot.size
    return Motion(tuple(frames.frames), tuple(parts), np.empty((pose_count, 0)))
