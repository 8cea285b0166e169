"""The rules and the `ignore` argument of a check, matched to its parts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.lengths import read_length, read_tolerance
from octcollide._base.wording import some_of
from octcollide.analysis.records import OVERLAP, RuleEffect
from octcollide.analysis.running.limits import PairLimits, WiderSearch
from octcollide.scene.ignoring import IgnoredPairs
from octcollide.scene.pair_filter import PairFilter
from octcollide.scene.part_finder import PartFinder, Side
from octcollide.scene.subtree_index import SubtreeIndex

if TYPE_CHECKING:
    from collections.abc import Callable

    from octcollide.analysis.records import Records
    from octcollide.analysis.rules.rule import Rule
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.ignoring import Sides

_MOST_NAMED = 8


class MatchedRules:
    """Rules are numbered from 1.

    `index` is needed only if there is something to match. `other_start` is the first part of a
    second set, if pairs are between two.
    """

    def __init__(
        self,
        rules: tuple[Rule, ...],
        ignore: list[tuple[Side, Side]],
        index: SubtreeIndex | None,
        units: str | None,
        other_start: int | None,
    ) -> None:
        self.rules, self._other_start = rules, other_start
        index = index or SubtreeIndex()
        self._finder = PartFinder(index)
        self._groups: dict[Side, list[range]] = {}

        ranks = {
            sides: 2 * number + bool(rules[number - 1].ignore)
            for sides, number in self._last_to_give("ignore").items()
        }
        self.ignored = IgnoredPairs(ignore, self._finder, ranks) if ignore or ranks else None
        self.filter = None if self.ignored is None else self.ignored.filter

        self.limits = None
        if any(rule.tolerance is not None or rule.clearance is not None for rule in rules):
            tolerances = self._lengths("tolerance", lambda value: read_tolerance(value, units))
            clearances = self._lengths("clearance", lambda v: read_length(v, "clearance", units))
            given = self._last_to_give("tolerance"), self._last_to_give("clearance")
            self.limits = PairLimits(
                PairFilter.of(given[0], self._finder.parts, len(index.names)),
                PairFilter.of(given[1], self._finder.parts, len(index.names)),
                tolerances,
                clearances,
                (*self._searches(given[0], tolerances), *self._searches(given[1], clearances)),
            )

    def warnings(self) -> list[str]:
        """Give a sentence if some rules apply to no pair."""
        causes = ((number, self._why_idle(rule)) for number, rule in enumerate(self.rules, 1))
        idle = [f"{number} ({cause})" for number, cause in causes if cause]
        subject = "A rule matches" if len(idle) == 1 else "Rules match"
        return [f"{subject} nothing: {some_of(idle, _MOST_NAMED)}."] if idle else []

    def effects(self, left_out: Integers, forgiven: Records) -> tuple[RuleEffect, ...]:
        """`forgiven` has what a check without rules would find of the pairs that now pass."""
        if not self.rules:
            return ()
        size = len(self.rules) + 1
        ignored, counts, deepest = np.zeros(size, int), np.zeros(size, int), np.zeros(size)
        if self.ignored is not None:
            numbers = self.ignored.filter.ranks_of(*left_out.T) // 2
            ignored = np.bincount(numbers[numbers < size], minlength=size)
        if self.limits is not None:
            by_tolerance, by_clearance = self.limits.rule_numbers(forgiven["a"], forgiven["b"])
            numbers = np.where(forgiven["kind"] <= OVERLAP, by_tolerance, by_clearance)
            np.fmax.at(deepest, numbers, forgiven["depth"])
            distinct = np.unique([numbers, forgiven["a"], forgiven["b"]], axis=1)
            counts = np.bincount(distinct[0], minlength=size)
        return tuple(map(RuleEffect, *(each[1:].tolist() for each in (ignored, counts, deepest))))

    def _last_to_give(self, setting: str) -> dict[Sides, int]:
        """Give the number of the last rule that has a setting, for each two sides."""
        last = {
            (rule.a, rule.b, rule.within): number
            for number, rule in enumerate(self.rules, 1)
            if getattr(rule, setting) is not None
        }
        numbers: dict[Sides, int] = {}
        for (a, b, within), number in sorted(last.items(), key=lambda entry: entry[1]):
            if within:
                numbers |= {(group, group): number for group in self._groups_of(a)}
            else:
                numbers[a, b] = number
        return numbers

    def _groups_of(self, side: Side) -> list[range]:
        if side not in self._groups:
            self._groups[side] = self._finder.groups(side)
        return self._groups[side]

    def _lengths(self, setting: str, read: Callable[[object], Any]) -> Floats:
        """Give a setting by the rule's number: NaN for "auto", and 0 where there is none."""
        lengths = np.zeros(len(self.rules) + 1)
        for number, rule in enumerate(self.rules, 1):
            try:
                length = read(getattr(rule, setting) or 0)
            except ValueError as error:
                raise ValueError(f"In rule {number}, {error}") from None
            lengths[number] = np.nan if length == "auto" else length
        return lengths

    def _searches(self, given: dict[Sides, int], lengths: Floats) -> list[WiderSearch]:
        """Rules whose lengths are within a factor of four share a search."""
        alike: dict[int | None, list[tuple[Side | range, Side | range, int]]] = {}
        for sides, number in given.items():
            if length := float(lengths[number]):
                small, large = sorted(sides, key=lambda side: len(self._finder.parts(side)))
                scale = None if math.isnan(length) else math.frexp(length)[1] // 2
                alike.setdefault(scale, []).append((small, large, number))
        searches = []
        for rules in alike.values():
            smaller, larger, numbers = zip(*rules, strict=True)
            a, b = (np.concatenate([*map(self._finder.parts, {*s})]) for s in (smaller, larger))
            used = np.unique(numbers)
            searches.append(WiderSearch(np.unique(a), np.unique(b), used, lengths[used].max()))
        return searches

    def _why_idle(self, rule: Rule) -> str:
        named = rule._by_name()
        for side, name in (rule.a, named.a), (rule.b, named.b):
            if not len(self._finder.parts(side)):
                return f"no part is {name!r}"
        if rule.within:
            has_pair = self._other_start is None and bool(self._groups_of(rule.a))
            return "" if has_pair else f"no pair is tested within {named.a!r}"
        a, b, split = self._finder.parts(rule.a), self._finder.parts(rule.b), self._other_start
        if split is None:
            has_pair = a[0] != b[-1] or b[0] != a[-1]
        else:
            has_pair = a[0] < split <= b[-1] or b[0] < split <= a[-1]
        return "" if has_pair else f"{named.a!r} is not tested against {named.b!r}"
