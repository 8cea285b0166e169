"""Which of many rules holds for a pair of parts, without ever listing the pairs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from octcollide import _core
from octcollide.matrices import Integers

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

Key = TypeVar("Key", bound=Hashable)

_NONE = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class PairFilter:
    """The tables of csrc/traversal/pair_filter.h, in a form that can be sent to a worker."""

    starts: Integers
    anchors: Integers
    partners: Integers
    ranks: Integers

    @staticmethod
    def of(
        rules: Mapping[tuple[Key, Key], int], parts_of: Callable[[Key], Integers], count: int
    ) -> PairFilter:
        """`rules` gives the rank of each two sides, and `count` is that of all parts.

        Each rule is filed under its *anchor*, whichever of its sides occurs in more rules. So a
        part is in few anchors however many rules name it, and a pair takes a few searches.
        """
        uses = Counter(side for sides in rules for side in sides)
        number_of: dict[Key, int] = {}
        keys = [_NONE]
        for first, second in rules:
            anchor, partner = (first, second) if uses[first] >= uses[second] else (second, first)
            keys.append(number_of.setdefault(anchor, len(number_of)) * count + parts_of(partner))
        partners = np.concatenate(keys)
        ranks = np.repeat([0, *rules.values()], list(map(len, keys)))
        order = np.lexsort((ranks, partners))
        highest = order[np.diff(partners[order], append=-1) != 0]

        members_by_anchor = [_NONE, *map(parts_of, number_of)]
        members = np.concatenate(members_by_anchor)
        anchors = np.repeat(np.arange(-1, len(number_of)), list(map(len, members_by_anchor)))
        order = np.argsort(members)
        starts = np.searchsorted(members[order], np.arange(count + 1))
        return PairFilter(starts, anchors[order], partners[highest], ranks[highest])

    @cached_property
    def native(self) -> _core.PairFilter:
        return _core.PairFilter(self.starts, self.anchors, self.partners, self.ranks)

    def ranks_of(self, a: Integers, b: Integers) -> Integers:
        """Give the highest rank among the rules that cover each pair, or 0."""
        ranks: Integers = self.native.ranks_of(a, b)["rank"]
        return ranks

    def ignores(self, a: Integers, b: Integers) -> np.typing.NDArray[np.bool_]:
        """A rule of odd rank leaves pairs out, and one of even rank takes them back."""
        return (self.ranks_of(a, b) % 2).astype(bool)

    def __reduce__(self) -> tuple[Any, ...]:
        return PairFilter, (self.starts, self.anchors, self.partners, self.ranks)
