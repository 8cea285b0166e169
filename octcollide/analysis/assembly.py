"""The parts that a check runs on, as they stood when it began."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from octcollide import _core
from octcollide.matrices import IDENTITY
from octcollide.mesh import Body, Mesh
from octcollide.scene import Scene, SceneObject
from octcollide.scene.graph import lock
from octcollide.scene.targets import Target, require_disjoint, resolve

if TYPE_CHECKING:
    from octcollide.matrices import Floats


class Assembly:
    """The parts of one set, or of two with those of the second from `other_start` on.

    `matrices` are world matrices, and `targets` is the native form of each set. If `with_groups`
    is set, `spans` maps the name of each part and group to the places in `by_descent` of the parts
    that it stands for, in either set, and `span_of` does so for the object itself, in its own set.
    A pickle holds only what it takes to judge pairs.
    """

    def __init__(self, scene: Target, other: Target | None, *, with_groups: bool) -> None:
        self.names: list[str] = []
        self.meshes: list[Mesh] = []
        self.matrices: list[Floats] = []
        self.units: str | None = None
        self.other_start: int | None = None
        self.spans: dict[str, list[range]] = {}
        self.span_of: dict[SceneObject, range] = {}
        self.by_descent: list[int] = []
        first = resolve(scene, "scene")
        second = None if other is None else resolve(other, "other")
        with lock:
            if isinstance(first, Scene | SceneObject) and isinstance(second, Scene | SceneObject):
                require_disjoint(first._parts, second._parts)
            self._append(first, "a", with_groups)
            if second is not None:
                self.other_start = len(self.names)
                self._append(second, "b", with_groups)
            self.targets = first._native, None if second is None else second._native
        self.pose_count = _pose_count(*self.targets)

    def parts_under(self, top: str | SceneObject) -> list[int]:
        """List the parts among an object, or the objects of one name, and their descendants."""
        spans = self.spans[top] if isinstance(top, str) else [self.span_of[top]]
        return [part for span in spans for part in self.by_descent[span.start : span.stop]]

    def _append(
        self, target: Mesh | Body | SceneObject | Scene, lone_name: str, with_groups: bool
    ) -> None:
        start = len(self.names)
        if isinstance(target, Mesh | Body):
            self.names.append(lone_name)
            self.meshes.append(target if isinstance(target, Mesh) else target.mesh)
            self.matrices.append(IDENTITY if isinstance(target, Mesh) else target._matrix)
            self.spans.setdefault(lone_name, []).append(range(start, start + 1))
            self.by_descent.append(start)
            return
        top = target._root if isinstance(target, Scene) else target
        parts = top._parts
        self.names += parts.names
        self.meshes += parts.meshes
        self.matrices += parts.matrices
        self._adopt_units(top._owner().units)
        if with_groups:
            tops = top.children if isinstance(target, Scene) else [top]
            self._index(tops, {name: start + i for i, name in enumerate(parts.names)})

    def _adopt_units(self, units: str | None) -> None:
        if self.units and units and units != self.units:
            raise ValueError(
                f"scene is in {self.units} but other is in {units}. Load both in one unit, as in "
                f"load_scene(path, units={self.units!r})."
            )
        self.units = self.units or units

    def _index(self, tops: list[SceneObject], number_of: dict[str, int]) -> None:
        """List the parts depth first, so that those under any one object are one span."""
        # Each object is met twice: without a start on the way down, and with one on the way up.
        pending: list[tuple[SceneObject, int | None]] = [(top, None) for top in tops]
        while pending:
            node, start = pending.pop()
            if start is not None:
                self.span_of[node] = span = range(start, len(self.by_descent))
                self.spans.setdefault(node._name, []).append(span)
                continue
            pending.append((node, len(self.by_descent)))
            pending += [(child, None) for child in node._children.values()]
            if node._mesh is not None:
                self.by_descent.append(number_of[node._name])

    def __getstate__(self) -> dict[str, Any]:
        return {"meshes": self.meshes, "matrices": self.matrices, "other_start": self.other_start}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        cores, split = [mesh._core for mesh in self.meshes], self.other_start
        self.targets = (
            _core.Target(cores[:split], self.matrices[:split]),
            None if split is None else _core.Target(cores[split:], self.matrices[split:]),
        )


def _pose_count(first: _core.Target, second: _core.Target | None) -> int | None:
    ours, theirs = first.pose_count, None if second is None else second.pose_count
    if ours is not None and theirs is not None and ours != theirs:
        raise ValueError(
            f"scene has {ours} poses but other has {theirs}: stacks must be of equal length."
        )
    return theirs if ours is None else ours
