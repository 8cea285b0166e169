"""Which pairs of parts the `ignore` argument stands for."""

from __future__ import annotations

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from octcollide._base.names import match
from octcollide.analysis.labels import short_names
from octcollide.analysis.records import Mask, look_up
from octcollide.matrices import Integers
from octcollide.scene import SceneObject
from octcollide.scene.patterns import Only

if TYPE_CHECKING:
    from octcollide.scene.subtree_index import SubtreeIndex

# One side of a rule: a name, a pattern, or an object itself, perhaps without its descendants.
Side: TypeAlias = str | SceneObject | Only

_EXAMPLE = "as in ignore=[('bolt*', 'plate')]"


def read_rules(ignore: object) -> list[tuple[Side, Side]]:
    """Give the argument as a list of pairs."""
    if isinstance(ignore, str) or not isinstance(ignore, Iterable):
        raise TypeError(f"ignore is {ignore!r}; it must be a list of pairs, {_EXAMPLE}.")
    rules = []
    for row, rule in enumerate(ignore):
        sides = list(rule) if isinstance(rule, Iterable) and not isinstance(rule, str) else []
        if len(sides) != 2 or not all(isinstance(side, Side) for side in sides):
            raise TypeError(
                f"ignore[{row}] is {rule!r}; it must be a pair of names or patterns, {_EXAMPLE}."
            )
        first, second = (str(side) if isinstance(side, str) else side for side in sides)
        rules.append((first, second))
    return rules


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
        self._part_count = count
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
        # Part i is in the anchors self._anchors[self._starts[i] : self._starts[i + 1]].
        self._anchors = anchors[order]
        self._starts = np.searchsorted(member_array[order], np.arange(count + 1))
        self._partner_keys = np.sort(np.array(partner_keys, np.int64))

    def covers(self, a: Integers, b: Integers) -> Mask:
        """Tell which of these pairs are ignored."""
        covered = np.zeros(len(a), bool)
        for own, other in (a, b), (b, a):
            places, ends = self._starts[own], self._starts[own + 1]
            rows = np.arange(len(own))
            while len(rows := rows[(places[rows] < ends[rows]) & ~covered[rows]]):
                keys = self._anchors[places[rows]] * self._part_count + other[rows]
                covered[rows] = look_up(self._partner_keys, keys) >= 0
                places[rows] += 1
        return covered

    def covers_by_descent(self, a: Integers, b: Integers) -> Mask:
        """Tell which ignored pairs are so only through the descendants of a part with a mesh."""
        if not len(a) or not self._index.has_nested_parts:
            return np.zeros(len(a), bool)
        return ~IgnoredPairs(self._rules, self._index, literal=True).covers(a, b)

    def covers_all(self, first: Integers, second: Integers) -> bool:
        """Tell whether every pair of two different parts, one from each list, is ignored."""
        sides_of: list[list[int]] = [[] for _ in range(self._part_count)]
        for number, parts in enumerate(self._parts.values()):
            for part in parts:
                sides_of[part].append(number)
        # Parts that the same patterns match fare alike, so one stands for them all.
        for part in {tuple(sides_of[part]): part for part in first.tolist()}.values():
            others = second[second != part]
            if not self.covers(np.full(len(others), part), others).all():
                return False
        return True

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
        try:
            names = match(pattern, self._names_starting(re.split(r"[*?]", pattern)[0]))
        except ValueError:
            names = [name] if (name := self._name_by_label.get(pattern)) else []
        # With no match, the search of all names raises the error with the best suggestions.
        return names or match(pattern, known, "ignore pattern")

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
    def _sorted_names(self) -> list[str]:
        return sorted(self._index.spans)
