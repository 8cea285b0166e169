"""The rules and the `ignore` argument of a check, matched to its parts."""

from __future__ import annotations

import functools
import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.lengths import read_length, read_tolerance
from octcollide._base.wording import some_of
from octcollide.analysis.records import OVERLAP, RuleEffect
from octcollide.analysis.running.limits import PairLimits, WiderSearch
from octcollide.scene.ignoring import IgnoredPairs
from octcollide.scene.pair_filter import PairFilter
from octcollide.scene.part_finder import PartFinder, Side, Spans
from octcollide.scene.subtree_index import SubtreeIndex

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from octcollide.analysis.records import Mask, Records
    from octcollide.analysis.rules.rule import Rule
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.ignoring import Sides

_MOST_NAMED = 8

# A shared search meets the parts of one rule with those of the others too. It takes rules while all
# its pairs are within this factor of those that they ask for, plus as many as a search costs.
_MOST_WASTE, _PAIRS_PER_SEARCH = 16, 4096


class MatchedRules:
    """Rules are numbered from 1.

    `index` is needed only if there is something to match. `other_start` is the first part of a
    second set, if pairs are between two. A robot's (K, 2) `own_pairs` are tested besides those.
    """

    def __init__(
        self,
        rules: tuple[Rule, ...],
        ignore: list[tuple[Side, Side]],
        index: SubtreeIndex | None,
        units: str | None,
        other_start: int | None,
        own_pairs: Integers | None = None,
    ) -> None:
        self.rules, self._other_start = rules, other_start
        self._own_pairs = np.zeros((0, 2), int) if own_pairs is None else own_pairs
        index = index or SubtreeIndex()
        self._finder = PartFinder(index)
        self._groups: dict[Side, list[tuple[Spans, Spans]]] = {}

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
            searches = (
                self._searches("tolerance", tolerances),
                self._searches("clearance", clearances),
            )
            self.limits = PairLimits(
                self._filter_of("tolerance"),
                self._filter_of("clearance"),
                tolerances,
                clearances,
                tuple(itertools.chain(*searches)),
            )

    def warnings(
        self, forgiven: Records, labels: Callable[[np.void], tuple[str, str]]
    ) -> list[str]:
        """Tell of rules that apply to no pair, or that forgave a pair which they may not mean."""
        sentences = []
        causes = ((number, self._why_idle(rule)) for number, rule in enumerate(self.rules, 1))
        if idle := [f"{number} ({cause})" for number, cause in causes if cause]:
            subject = "A rule matches" if len(idle) == 1 else "Rules match"
            sentences.append(f"{subject} nothing: {some_of(idle, _MOST_NAMED)}.")
        if len(unmeant := forgiven[self._is_by_descent(forgiven)]):
            pairs = list(dict.fromkeys(" with ".join(labels(record)) for record in unmeant))
            sentences.append(
                "A rule for a part also forgave its descendants, which only() would not: "
                f"{some_of(pairs, _MOST_NAMED)}."
            )
        return sentences

    def _is_by_descent(self, forgiven: Records) -> Mask:
        if self.limits is None or not self._finder.index.has_nested_parts:
            return np.zeros(len(forgiven), bool)
        pairs = forgiven["a"], forgiven["b"]
        literal = [
            self._filter_of(setting, literal=True).ranks_of(*pairs)
            for setting in ("tolerance", "clearance")
        ]
        differs = np.not_equal(literal, self.limits.rule_numbers(*pairs))
        is_by_descent: Mask = np.where(forgiven["kind"] <= OVERLAP, differs[0], differs[1])
        return is_by_descent

    def _filter_of(self, setting: str, *, literal: bool = False) -> PairFilter:
        parts_of = functools.partial(self._finder.parts, literal=literal)
        return PairFilter.of(self._last_to_give(setting), parts_of, len(self._finder.index.names))

    def effects(
        self, left_out: Integers, forgiven: Records, failing: Records
    ) -> tuple[RuleEffect, ...]:
        """`forgiven` has what a check without rules would find of the pairs that now pass."""
        if not self.rules:
            return ()
        size = len(self.rules) + 1
        ignored = counts = too_close = np.zeros(size, int)
        deepest = np.zeros(size)
        if self.ignored is not None:
            numbers = self.ignored.filter.ranks_of(*left_out.T) // 2
            ignored = np.bincount(numbers[numbers < size], minlength=size)
        if self.limits is not None:
            by_tolerance, by_clearance = self.limits.rule_numbers(forgiven["a"], forgiven["b"])
            numbers = np.where(forgiven["kind"] <= OVERLAP, by_tolerance, by_clearance)
            np.fmax.at(deepest, numbers, forgiven["depth"])
            counts = _pairs_by_rule(numbers, forgiven, size)
            close = failing[(failing["kind"] > OVERLAP) & (failing["clearance"] > 0)]
            numbers = self.limits.clearance_rules.ranks_of(close["a"], close["b"])
            too_close = _pairs_by_rule(numbers, close, size)
        columns = ignored, counts, deepest, too_close
        return tuple(map(RuleEffect, *(column[1:].tolist() for column in columns)))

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
                numbers |= dict.fromkeys(self._groups_of(a), number)
            else:
                numbers[a, b] = number
        return numbers

    def _groups_of(self, side: Side) -> list[tuple[Spans, Spans]]:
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

    def _searches(self, setting: str, lengths: Floats) -> Iterator[WiderSearch]:
        """Rules whose lengths are within a factor of four may share a search."""
        parts = self._finder.parts
        alike: dict[int | None, dict[Side | Spans, list[tuple[Side | Spans, int]]]] = {}
        for sides, number in self._last_to_give(setting).items():
            if length := float(lengths[number]):
                smaller, larger = sorted(sides, key=lambda side: len(parts(side)))
                scale = None if math.isnan(length) else math.frexp(length)[1] // 2
                alike.setdefault(scale, {}).setdefault(larger, []).append((smaller, number))
        for by_larger in alike.values():
            batch: list[tuple[Integers, Integers, list[int]]] = []
            count_a = count_b = asked = 0
            for place, (larger, rules) in enumerate(by_larger.items(), 1):
                a, b = np.concatenate([parts(smaller) for smaller, _ in rules]), parts(larger)
                batch.append((a, b, [number for _, number in rules]))
                count_a, count_b, asked = (
                    count_a + len(a),
                    count_b + len(b),
                    asked + len(a) * len(b),
                )
                is_full = count_a * count_b > _MOST_WASTE * asked + _PAIRS_PER_SEARCH
                if is_full or place == len(by_larger):
                    a, b, used = (
                        np.unique(np.concatenate(each)) for each in zip(*batch, strict=True)
                    )
                    yield WiderSearch(a, b, used, lengths[used].max())
                    batch, count_a, count_b, asked = [], 0, 0, 0

    def _why_idle(self, rule: Rule) -> str:
        named = rule._by_name()
        if (rule.tolerance, rule.clearance, rule.ignore) == (None, None, None):
            return "it gives no tolerance, clearance or ignore"
        for side, name in (rule.a, named.a), (rule.b, named.b):
            if not len(self._finder.parts(side)):
                return f"no part is {name!r}"
        if rule.within:
            has_pair = any(itertools.starmap(self._has_pair, self._groups_of(rule.a)))
            return "" if has_pair else f"no pair is tested within {named.a!r}"
        has_pair = self._has_pair(rule.a, rule.b)
        return "" if has_pair else f"{named.a!r} is not tested against {named.b!r}"

    def _has_pair(self, first: Side | Spans, second: Side | Spans) -> bool:
        """Each side has a part."""
        a, b, split = self._finder.parts(first), self._finder.parts(second), self._other_start
        if split is None:
            return bool(a[0] != b[-1] or b[0] != a[-1])
        if a[0] < split <= b[-1] or b[0] < split <= a[-1]:
            return True
        own = self._own_pairs
        return bool(len(own) and (np.isin(own, a) & np.isin(own[:, ::-1], b)).any())


def _pairs_by_rule(numbers: Integers, records: Records, size: int) -> Integers:
    """Count each pair once, at however many poses it has a record."""
    return np.bincount(np.unique([numbers, records["a"], records["b"]], axis=1)[0], minlength=size)
