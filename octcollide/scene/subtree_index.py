"""Finding the parts under an object, by their numbers in a snapshot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.scene.objects import Scene, SceneObject

if TYPE_CHECKING:
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Resolved


class SubtreeIndex:
    """The parts of one or more targets in depth-first order, so that each subtree is one span.

    Parts are numbered through the snapshots in the order added, as `names` lists them. `span_of`
    gives the span of each object, and `spans` those of each name, which can be in several targets.
    """

    def __init__(self) -> None:
        self.names: list[str] = []
        self.spans: dict[str, list[range]] = {}
        self.span_of: dict[SceneObject, range] = {}
        self.has_nested_parts = False  # whether any part is below another
        self._depth_first: list[int] = []
        self._group_spans: dict[str | SceneObject, list[range]] = {}

    def add(self, target: Resolved, snapshot: Snapshot[str]) -> None:
        """Index a target. Hold the graph's lock from taking its snapshot until this returns."""
        start = len(self.names)
        self.names += snapshot.names
        if isinstance(target, Scene | SceneObject):
            tops = target._root.children if isinstance(target, Scene) else [target]
            self._traverse(tops, {name: i for i, name in enumerate(snapshot.names, start)})
        else:
            self.spans.setdefault(snapshot.names[0], []).append(range(start, start + 1))
            self._depth_first.append(start)

    def parts_under(self, top: str | SceneObject) -> list[int]:
        """List the parts among an object, or the objects of one name, and their descendants."""
        return [part for span in self.spans_of(top) for part in self.parts_in(span)]

    def spans_of(self, top: str | SceneObject) -> list[range]:
        return self.spans[top] if isinstance(top, str) else [self.span_of[top]]

    def group_spans_of(self, top: str | SceneObject) -> list[range]:
        """Give the spans of those objects that are groups, or parts with parts below them."""
        return self._group_spans.get(top, []) + [s for s in self.spans_of(top) if len(s) > 1]

    def parts_in(self, span: range) -> list[int]:
        return self._depth_first[span.start : span.stop]

    def own_parts(self, top: str | SceneObject) -> list[int]:
        """List the parts that an object, or the objects of one name, are themselves."""
        spans = list(self.spans_of(top))
        for span in self._group_spans.get(top, []):
            spans.remove(span)
        return [self._depth_first[span.start] for span in spans]

    def parts_meant(self, top: str | SceneObject) -> list[int]:
        """List what naming an object plainly means: a part itself, or all that is in a group."""
        spans = self._group_spans.get(top, [])
        grouped = [part for span in spans for part in self.parts_in(span)]
        return self.own_parts(top) + grouped

    def _traverse(self, tops: list[SceneObject], number_of: dict[str, int]) -> None:
        # Each object is visited twice: on entry, and on exit with the start of its span.
        stack: list[tuple[SceneObject, int | None]] = [(top, None) for top in tops]
        while stack:
            node, start = stack.pop()
            if start is not None:
                span = range(start, len(self._depth_first))
                self.span_of[node] = span
                self.spans.setdefault(node._name, []).append(span)
                if node._mesh is None:
                    self._group_spans[node] = [span]
                    self._group_spans.setdefault(node._name, []).append(span)
                elif len(span) > 1:
                    self.has_nested_parts = True
                continue
            stack.append((node, len(self._depth_first)))
            stack += [(child, None) for child in node._children.values()]
            if node._mesh is not None:
                self._depth_first.append(number_of[node._name])
