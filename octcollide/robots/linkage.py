"""A robot's frames, its parts, and which of those are tested against each other."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide._base.names import unique
from octcollide.matrices import IDENTITY
from octcollide.scene.frames import WORLD, Frame
from octcollide.scene.graph import Row
from octcollide.scene.motion import MovingPart, kinematics_of
from octcollide.scene.objects import Scene
from octcollide.scene.patterns import only

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide.matrices import Floats, Integers
    from octcollide.mesh import Mesh
    from octcollide.robots.description import Description


# What `ignore` and reports call obstacles that are one mesh.
LONE_OBSTACLE = "obstacle"


@dataclass(frozen=True, eq=False)
class Linkage:
    """Each link and attached part has a frame of its name. The root's is first."""

    joints: tuple[str, ...]
    frames: tuple[Frame, ...]
    joint_names: tuple[str, ...]  # of the joint above each link's frame but the root's
    link_frames: tuple[int, ...]  # in file order
    parts: tuple[MovingPart, ...]
    pairs: Integers  # (K, 2) numbers of parts, sorted

    @cached_property
    def native(self) -> _core.Kinematics:
        return kinematics_of(self.joints, self.frames, self.parts, self.pairs)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.frames[part.frame].name for part in self.parts)

    def with_part(
        self, name: str, mesh: Mesh, frame: int, matrix: Floats, touching: list[int]
    ) -> Linkage:
        frames = (*self.frames, Frame(name, frame, matrix))
        bodies, number = _rigid_bodies(frames), len(self.parts)
        partners = [part.number for part in self.parts if bodies[part.frame] != bodies[frame]]
        added = [(partner, number) for partner in partners if partner not in touching]
        pairs = np.concatenate([self.pairs, np.array(added, np.int64).reshape(-1, 2)])
        parts = (*self.parts, MovingPart(mesh, len(self.frames), number))
        return dataclasses.replace(self, frames=frames, parts=parts, pairs=np.unique(pairs, axis=0))

    def scene(self, q: ArrayLike, base: Floats | None, argument: str = "q") -> Scene:
        """Make a group for each joint, and under those a leaf for each link and attached part."""
        link_count = len(self.link_frames)
        local = _core.robot_matrices(self.native, q, base, argument, range(link_count), True)
        leaves = [*self.link_frames, *range(link_count, len(self.frames))]
        groups = ["base", *(f"joint:{name}" for name in self.joint_names)]
        names = unique([self.frames[leaf].name for leaf in leaves] + groups)
        rows: list[Row[Mesh]] = []
        for number, frame in enumerate(self.frames[:link_count]):
            matrix = local[..., number, :, :] if frame.column >= 0 else frame.matrix
            if frame.parent == WORLD and base is not None:
                matrix = base
            parent = None if frame.parent == WORLD else frame.parent
            matrix = matrix if matrix is IDENTITY else _core.checked_matrix(matrix, "matrix")
            rows.append(Row(names[len(leaves) + number], parent, None, matrix))
        mesh_in = {part.frame: part.mesh for part in self.parts}
        for name, leaf in zip(names, leaves, strict=False):
            frame = self.frames[leaf]
            parent, matrix = (leaf, IDENTITY) if leaf < link_count else (frame.parent, frame.matrix)
            rows.append(Row(name, parent, mesh_in.get(leaf), matrix))
        return Scene._from_rows(rows, "m").select(exclude=only(rows[0].name))


def linkage_of(description: Description) -> Linkage:
    links = description.links
    children: dict[int, list[int]] = {}
    for number, link in enumerate(links):
        children.setdefault(WORLD if link.joint is None else link.joint.parent, []).append(number)
    order = children[WORLD]
    for number in order:
        order += children.get(number, [])
    frame_of = {number: frame for frame, number in enumerate(order)}
    frames, joint_names = [Frame(links[order[0]].name, WORLD, IDENTITY, "base")], []
    for link in (links[number] for number in order):
        if (j := link.joint) is not None:
            origin = _core.checked_matrix(j.origin, f"the origin of {j.name!r}")
            motion = j.kind, j.axis, j.column, j.multiplier, j.offset
            frames.append(Frame(link.name, frame_of[j.parent], origin, *motion))
            joint_names.append(j.name)
    parts: list[MovingPart] = []
    for number, link in enumerate(links):
        if link.mesh is not None and link.mesh._face_count:
            parts.append(MovingPart(link.mesh, frame_of[number], len(parts)))
    return Linkage(
        description.joints,
        tuple(frames),
        tuple(joint_names),
        tuple(frame_of[number] for number in range(len(links))),
        tuple(parts),
        _tested_pairs(tuple(frames), parts, description.disabled),
    )


def _rigid_bodies(frames: tuple[Frame, ...]) -> list[int]:
    """Give each frame the highest of those that it is fixed to."""
    bodies: list[int] = []
    for number, frame in enumerate(frames):
        bodies.append(bodies[frame.parent] if frame.kind == "fixed" else number)
    return bodies


def _tested_pairs(
    frames: tuple[Frame, ...], parts: list[MovingPart], disabled: frozenset[tuple[str, str]] | None
) -> Integers:
    bodies = _rigid_bodies(frames)
    body = np.array([bodies[part.frame] for part in parts], np.int64)
    is_left_out = body[:, None] == body
    if disabled is None:
        above = np.array([[*bodies, WORLD][frames[each].parent] for each in body], np.int64)
        is_left_out |= body[:, None] == above
    number_of = {frames[part.frame].name: part.number for part in parts}
    for first, second in disabled or ():
        if first in number_of and second in number_of:
            is_left_out[number_of[first], number_of[second]] = True
    return np.argwhere(np.triu(~(is_left_out | is_left_out.T)))
