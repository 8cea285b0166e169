"""The ancestors of scene objects as a flat list, which says how the objects move between poses."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from octcollide.matrices import Floats
    from octcollide.scene.graph import Node

WORLD = -1


class Frame(NamedTuple):
    """One frame of a kinematic tree, as csrc/motion/kinematic_tree.h describes it."""

    name: str
    parent: int  # an earlier frame, or WORLD
    matrix: Floats  # within the parent; a stack moves the frame, whatever its kind
    kind: str = "fixed"
    axis: tuple[float, float, float] = (1.0, 0.0, 0.0)
    column: int = -1
    multiplier: float = 1.0
    offset: float = 0.0


class Lineage(NamedTuple):
    """The ancestors that a selection left out. An object's matrix is their product with its own."""

    frames: list[Frame]  # shared by the objects of the selection
    own: int


class FrameList:
    """Frames that are added parents first. Hold the graph's lock to add objects.

    Frames with one parent and equal matrices are made one. So objects of different selections find
    their common ancestors, and objects that were given the same motion ride together.
    """

    def __init__(self, first: tuple[Frame, ...] = ()) -> None:
        self.frames = list(first)
        self._by_content: dict[tuple[int, int, bytes], int] = {}
        self._of_node: dict[Node, int] = {}
        self._of_lineage: dict[int, dict[int, int]] = {}

    def add(self, name: str, parent: int, matrix: Floats) -> int:
        if matrix is IDENTITY:
            return parent
        key = parent, matrix.ndim, hashlib.sha256(np.ascontiguousarray(matrix).data).digest()
        if key not in self._by_content:
            self._by_content[key] = len(self.frames)
            self.frames.append(Frame(name, parent, matrix))
        return self._by_content[key]

    def add_object(self, node: Node) -> int:
        """Add an object after those of its ancestors that are missing, and give its frame."""
        missing = []
        while node._parent is not None and node not in self._of_node:
            missing.append(node)
            node = node._parent
        frame = self._of_node.get(node, WORLD)
        for node in reversed(missing):
            if node._lineage is None:
                frame = self.add(node._name, frame, node._matrix)
            else:
                frame = self._add_lineage(node._lineage)
            self._of_node[node] = frame
        return frame

    def _add_lineage(self, lineage: Lineage) -> int:
        ours = self._of_lineage.setdefault(id(lineage.frames), {WORLD: WORLD})
        missing = [lineage.own]
        while missing[-1] not in ours:
            missing.append(lineage.frames[missing[-1]].parent)
        for theirs in reversed(missing[:-1]):
            name, parent, matrix, *_ = lineage.frames[theirs]
            ours[theirs] = self.add(name, ours[parent], matrix)
        return ours[lineage.own]
