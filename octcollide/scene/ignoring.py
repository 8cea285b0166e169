"""Which pairs of parts the `ignore` argument stands for."""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from octcollide import _core
from octcollide._base.labels import short_names
from octcollide._base.names import matching, no_match
from octcollide.matrices import Integers
from octcollide.scene.metadata import MetadataIndex
from octcollide.scene.objects import SceneObject
from octcollide.scene.patterns import Only

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.scene.subtree_index import SubtreeIndex

    Mask: TypeAlias = NDArray[np.bool_]

# One side of a rule: a name, a pattern, or an object itself, perhaps without its descendants.
Side: TypeAlias = str | SceneObject | Only

Ignore: TypeAlias = Iterable[Sequence[Side]]

_EXAMPLE = "as in ignore=[('bolt*', 'plate')]"


def read_rules(ignore: object, argument: str = "ignore") -> list[tuple[Side, Side]]:
    """Give the argument as a list of pairs."""
    if isinstance(ignore, str) or not isinstance(ignore, Iterable):
        raise TypeError(f"{argument} is {ignore!r}; it must be a list of pairs, {_EXAMPLE}.")
    rules = []
    for row, rule in enumerate(ignore):
        sides = list(rule) if isinstance(rule, Iterable) and not isinstance(rule, str) else []
        if len(sides) != 2 or not all(isinstance(side, Side) for side in sides):
            raise TypeError(
                f"{argument}[{row}] is {rule!r}; it must be a pair of names or patterns, "
                f"{_EXAMPLE}."
            )
        first, second = (str(side) if isinstance(side, str) else side for side in sides)
        rules.append((first, second))
    return rules


@dataclass(frozen=True, eq=False)
class PairFilter:
    """The tables of csrc/traversal/pair_filter.h, in a form that can be sent to a worker."""

    starts: Integers
    anchors: Integers
    partners: Integers

    @cached_property
    def native(self) -> _core.PairFilter:
        return _core.PairFilter(self.starts, self.anchors, self.partners)

    def __reduce__(self) -> tuple[Any, ...]:
        return PairFilter, (self.starts, self.anchors, self.partners)


class IgnoredPairs:
    """A test of whether pairs are ignored, which never lists them: two patterns can make billions.

    Each rule is filed under its *anchor*, whichever of its patterns occurs in more rules. A pair is
    ignored if one part is in an anchor and the other is among that anchor's partners. A part is in
    few anchors however many rules name it, so a pair takes a few searches.

    With `literal`, a part that has a mesh stands for itself alone, and only groups for their
    descendants. The difference is what a rule may have left out unawares.
    """

    def __init__(
        self, rules: list[tuple[Side, Side]], index: SubtreeIndex, *, literal: bool = False
    ) -> None:
        self._rules, self._index, self._is_literal = rules, index, literal
        count = len(index.names)
        uses = Counter(pattern for rule in rules for pattern in rule)
        parts = {pattern: self._parts_matching(pattern) for pattern in uses}
        self._parts = parts
        partners: dict[Side, set[Side]] = {}
        for first, second in rules:
            anchor, partner = (first, second) if uses[first] >= uses[second] else (second, first)
            partners.setdefault(anchor, set()).add(partner)

        members: list[int] = []
        partner_keys: list[int] = []
        for number, (anchor, patterns) in enumerate(partners.items()):
            members += parts[anchor]
            partner_keys += [number * count + part for each in patterns for part in parts[each]]
        anchors = np.repeat(np.arange(len(partners)), [len(parts[each]) for each in partners])
        member_array = np.array(members, np.int64)
        order = np.argsort(member_array)
        self.filter = PairFilter(
            np.searchsorted(member_array[order], np.arange(count + 1)),
            anchors[order],
            np.sort(np.array(partner_keys, np.int64)),
        )

    def covers(self, a: Integers, b: Integers) -> Mask:
        """Tell which of these pairs are ignored."""
        return self.filter.native.covers(a, b)

    def covers_by_descent(self, a: Integers, b: Integers) -> Mask:
        """Tell which ignored pairs are so only through the descendants of a part with a mesh."""
        if not len(a) or not self._index.has_nested_parts:
            return np.zeros(len(a), bool)
        return ~self._literal.covers(a, b)

    def pair_covered_by_descent(self, split: int | None) -> tuple[int, int] | None:
        """Find such a pair, near or not. With a `split`, one part is before it and one is not."""
        if not self._index.has_nested_parts:
            return None
        literal = self._literal
        for rule in dict.fromkeys(self._rules):
            for side, other_side in rule, rule[::-1]:
                descendants = set(self._parts[side]).difference(literal._parts[side])
                partners = np.array(sorted(self._parts[other_side]) if descendants else [], int)
                for part in literal._one_of_each_kind(sorted(descendants), split):
                    is_paired = (
                        partners != part if split is None else (partners < split) != (part < split)
                    )
                    others = partners[is_paired]
                    if len(found := others[~literal.covers(np.full(len(others), part), others)]):
                        return part, int(found[0])
        return None

    def covers_all(self, first: Integers, second: Integers) -> bool:
        """Tell whether every pair of two different parts, one from each list, is ignored."""
        for part in self._one_of_each_kind(first.tolist(), None):
            others = second[second != part]
            if not self.covers(np.full(len(others), part), others).all():
                return False
        return True

    def _one_of_each_kind(self, parts: list[int], split: int | None) -> Iterable[int]:
        """Parts of one target that the same patterns match fare alike, so one stands for all."""
        sides_of = self._sides_of
        return {(part < (split or 0), *sides_of[part]): part for part in parts[::-1]}.values()

    @cached_property
    def _sides_of(self) -> list[list[int]]:
        sides_of: list[list[int]] = [[] for _ in self._index.names]
        for number, parts in enumerate(self._parts.values()):
            for part in parts:
                sides_of[part].append(number)
        return sides_of

    @cached_property
    def _literal(self) -> IgnoredPairs:
        return IgnoredPairs(self._rules, self._index, literal=True)

    def _parts_matching(self, side: Side) -> list[int]:
        index = self._index
        parts_of = index.parts_meant if self._is_literal else index.parts_under
        if isinstance(side, Only):
            parts_of = index.own_parts
        tops = self._objects_matching(side.pattern if isinstance(side, Only) else side)
        return list({part for top in tops for part in parts_of(top)})

    def _objects_matching(self, pattern: str | SceneObject) -> Sequence[str | SceneObject]:
        if isinstance(pattern, SceneObject):
            return [self._known_object(pattern)]
        known = self._index.spans
        if pattern in known:
            return [pattern]
        if names := matching(pattern, self._names_starting(re.split(r"[*?]", pattern)[0])):
            return names
        if tagged := self._by_metadata.matching(pattern, "ignore pattern"):
            return tagged
        if pattern in self._name_by_label:
            return [self._name_by_label[pattern]]
        raise no_match(pattern, known, "ignore pattern")

    def _known_object(self, top: SceneObject) -> str | SceneObject:
        """An object of another scene, such as the source of a selection, is matched by name."""
        if top in self._index.span_of:
            return top
        if top.name in self._index.spans:
            return top.name
        raise ValueError(f"ignore holds the object {top.name!r}, which is not among those checked.")

    def _names_starting(self, prefix: str) -> list[str]:
        names = self._sorted_names
        start = bisect.bisect_left(names, prefix)
        return names[start : bisect.bisect(names, prefix, key=lambda name: name[: len(prefix)])]

    @cached_property
    def _name_by_label(self) -> dict[str, str]:
        """The names that a summary shortens, so that what it shows can be passed as it stands."""
        return {label: name for name, label in short_names(self._index.names).items()}

    @cached_property
    def _by_metadata(self) -> MetadataIndex[SceneObject]:
        return MetadataIndex((each, each._metadata) for each in self._index.span_of)

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self._index.spans)
