"""The parts that a name, a pattern or an object stands for, where it is one side of a pair."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from octcollide._base.labels import short_names
from octcollide._base.name_index import NameIndex
from octcollide.scene.metadata import MetadataIndex
from octcollide.scene.objects import SceneObject
from octcollide.scene.patterns import Only

if TYPE_CHECKING:
    from collections.abc import Sequence

    from octcollide.matrices import Integers
    from octcollide.scene.subtree_index import SubtreeIndex

# A name, a pattern, or an object itself, perhaps without its descendants.
Side: TypeAlias = str | SceneObject | Only

# Some parts, as runs of an index's order.
Spans: TypeAlias = tuple[range, ...]


class PartFinder:
    """Look-ups in one index, each made once."""

    def __init__(self, index: SubtreeIndex) -> None:
        self.index = index
        self._names = NameIndex(index.spans)
        self._objects: dict[str | SceneObject, Sequence[str | SceneObject]] = {}
        self._parts: dict[tuple[Side | Spans, bool], Integers] = {}

    def parts(self, side: Side | Spans, literal: bool = False) -> Integers:
        """With `literal`, only groups stand for their descendants, and parts for themselves."""
        if (side, literal) not in self._parts:
            index = self.index
            parts_of = index.parts_meant if literal else index.parts_under
            if isinstance(side, tuple):
                parts = [part for span in side for part in index.parts_in(span)]
            else:
                parts_of = index.own_parts if isinstance(side, Only) else parts_of
                parts = list({part for top in self.objects(side) for part in parts_of(top)})
            self._parts[side, literal] = np.sort(np.array(parts, np.int64))
        return self._parts[side, literal]

    def groups(self, side: Side) -> list[tuple[Spans, Spans]]:
        """For each group that matches, give its parts that no matching subgroup has, and all.

        Between those are the pairs that are inside one group, and not between two.
        """
        spans = {span for top in self.objects(side) for span in self.index.group_spans_of(top)}
        own: dict[range, list[range]] = {}
        around: list[range] = []
        for span in sorted(filter(None, spans), key=lambda span: (span.start, -span.stop)):
            while around and span.start not in around[-1]:
                around.pop()
            if around:
                rest = own[around[-1]].pop()
                own[around[-1]] += [range(rest.start, span.start), range(span.stop, rest.stop)]
            own[span] = [span]
            around.append(span)
        groups = ((tuple(filter(None, rest)), (span,)) for span, rest in own.items())
        return [(rest, whole) for rest, whole in groups if rest and len(whole[0]) > 1]

    def objects(self, side: Side) -> Sequence[str | SceneObject]:
        """Give the objects that match, or their names. There may be none."""
        pattern = side.pattern if isinstance(side, Only) else side
        if pattern not in self._objects:
            self._objects[pattern] = self._look_up(pattern)
        return self._objects[pattern]

    def no_match(self, side: Side, argument: str) -> Exception:
        pattern = side.pattern if isinstance(side, Only) else side
        if isinstance(pattern, SceneObject):
            return ValueError(
                f"{argument} holds the object {pattern.name!r}, which is not among those checked."
            )
        return self._by_metadata.no_match(pattern, self.index.spans, f"{argument} pattern")

    def _look_up(self, pattern: str | SceneObject) -> Sequence[str | SceneObject]:
        if isinstance(pattern, SceneObject):
            # An object of another scene, such as the source of a selection, is matched by name.
            if pattern in self.index.span_of:
                return [pattern]
            return [pattern.name] if pattern.name in self.index.spans else []
        if found := self._names.matching(pattern) or self._by_metadata.matching(pattern):
            return found
        return [self._name_by_label[pattern]] if pattern in self._name_by_label else []

    @cached_property
    def _name_by_label(self) -> dict[str, str]:
        """The names that a summary shortens, so that what it shows can be passed as it stands."""
        return {label: name for name, label in short_names(self.index.names).items()}

    @cached_property
    def _by_metadata(self) -> MetadataIndex[SceneObject]:
        return MetadataIndex((each, each._metadata) for each in self.index.span_of)
