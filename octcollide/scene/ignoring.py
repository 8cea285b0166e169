"""Which pairs of parts the `ignore` argument stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from octcollide.scene.pair_filter import PairFilter
from octcollide.scene.part_finder import PartFinder, Side, Spans

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.matrices import Integers

    Mask: TypeAlias = NDArray[np.bool_]

Sides: TypeAlias = tuple[Side | Spans, Side | Spans]

Ignore: TypeAlias = Iterable[Sequence[Side]]

# It is odd, so that it ignores, and over that of any rule.
_RANK_OF_ARGUMENT = 2**62 + 1

_EXAMPLE = "as in ignore=[('bolt*', 'plate')]"


def read_ignore(ignore: object, argument: str = "ignore") -> list[tuple[Side, Side]]:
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


class IgnoredPairs:
    """A test of whether pairs are ignored, which never lists them: two patterns can make billions.

    `pairs` are those of the argument, each of which must match. They override the `ranked` sides of
    rules. With `literal`, a part that has a mesh stands for itself alone, and only groups for their
    descendants. The difference is what a rule may have left out unawares.
    """

    def __init__(
        self,
        pairs: list[tuple[Side, Side]],
        finder: PartFinder,
        ranked: Mapping[Sides, int] = {},
        *,
        literal: bool = False,
    ) -> None:
        for side in (side for pair in pairs for side in pair):
            if not finder.objects(side):
                raise finder.no_match(side, "ignore")
        self._finder, self._index = finder, finder.index
        self._ranks: dict[Sides, int] = dict(ranked)
        self._ranks.update(dict.fromkeys(pairs, _RANK_OF_ARGUMENT))
        self._parts = {side: finder.parts(side, literal) for pair in self._ranks for side in pair}
        self.filter = PairFilter.of(self._ranks, self._parts.__getitem__, len(self._index.names))

    def covers(self, a: Integers, b: Integers) -> Mask:
        """Tell which of these pairs are ignored."""
        return self.filter.ignores(a, b)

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
        for rule in self._ranks:
            for side, other_side in rule, rule[::-1]:
                descendants = np.setdiff1d(self._parts[side], literal._parts[side], True).tolist()
                partners = self._parts[other_side]
                for part in literal._one_of_each_kind(descendants, split):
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
            for part in parts.tolist():
                sides_of[part].append(number)
        return sides_of

    @cached_property
    def _literal(self) -> IgnoredPairs:
        return IgnoredPairs([], self._finder, self._ranks, literal=True)
