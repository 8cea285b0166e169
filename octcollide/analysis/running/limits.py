"""The tolerances and clearances that rules give to pairs, in a form that a worker can be sent."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.pair_filter import PairFilter


class WiderSearch(NamedTuple):
    """A broad phase among the parts of some rules, which may need more than the check's own.

    So at the poses, a wide clearance between two parts costs the rest nothing.
    """

    a: Integers
    b: Integers
    rules: Integers  # their numbers
    length: float  # NaN for the tolerance of rounding


class PairLimits(NamedTuple):
    """The rank of a pair in either filter is the number of its rule, or 0."""

    tolerance_rules: PairFilter
    clearance_rules: PairFilter
    tolerances: Floats  # by number; NaN for "auto"
    clearances: Floats
    searches: tuple[WiderSearch, ...]

    def rule_numbers(self, a: Integers, b: Integers) -> tuple[Integers, Integers]:
        """Give the rule that sets each pair's tolerance, and the one that sets its clearance."""
        return self.tolerance_rules.ranks_of(a, b), self.clearance_rules.ranks_of(a, b)
