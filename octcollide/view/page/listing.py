"""The findings that a page lists: those of a report, or of a comparison with their states."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from octcollide.analysis.records import Mask, Records, Setup

if TYPE_CHECKING:
    from octcollide.analysis.comparison import Comparison
    from octcollide.analysis.report import Report
    from octcollide.matrices import Integers

STATES = ("new", "worse", "unchanged", "resolved")
_UNCHANGED, RESOLVED = STATES.index("unchanged"), STATES.index("resolved")

# Browsers take seconds over a longer table. Each row repeats its parts' names.
_MOST_ROWS = 5000
_MOST_CHARACTERS_OF_NAMES = 2_000_000


class Listing(NamedTuple):
    """The rows of a page. Parts that only the earlier report has come last in `setup`."""

    records: Records
    setup: Setup
    fails: Mask
    states: Integers | None  # places in STATES, for a comparison
    total: int  # how many findings there are, listed or not

    @property
    def pairs(self) -> Integers:
        """Each row's two parts, with the inner one first if it is contained."""
        pairs = np.column_stack([self.records["a"], self.records["b"]])
        return np.where(self.records["inner"][:, None] == 1, pairs[:, ::-1], pairs)

    @property
    def is_resolved(self) -> Mask:
        return np.zeros_like(self.fails) if self.states is None else self.states == RESOLVED

    @property
    def by_importance(self) -> Integers:
        """The rows in the order in which they get what a page has too little room for.

        What fails a comparison comes first, then what fails a report or used to. Among those, each
        pair's worst finding precedes any pair's second, so that a long path hides no pair.
        """
        is_repeat = np.ones(len(self.records), bool)
        keys = self.setup.pair_keys(self.records) * len(STATES)
        is_repeat[np.unique(keys + self._states_or_new, return_index=True)[1]] = False
        is_old = self._states_or_new >= _UNCHANGED
        return np.lexsort((is_repeat, is_old, ~(self.fails | self.is_resolved)))

    @property
    def _states_or_new(self) -> Integers:
        return np.zeros(len(self.records), np.int64) if self.states is None else self.states

    def rows(self, rows: Integers) -> Listing:
        states = None if self.states is None else self.states[rows]
        return self._replace(records=self.records[rows], fails=self.fails[rows], states=states)


def of_report(report: Report) -> Listing:
    records, setup = report._records, report._setup
    return _shortened(Listing(records, setup, setup.fails(records), None, len(records)))


def of_comparison(changes: Comparison) -> Listing:
    """List by state, but with the findings that fail nothing last."""
    later = changes.new._setup
    resolved, setup = _in_terms_of(later, changes.resolved._records, changes.resolved._setup)
    groups = [changes.new._records, changes.worse._records, changes.unchanged._records, resolved]
    records = np.concatenate(groups)
    states = np.repeat(np.arange(len(STATES)), list(map(len, groups)))
    fails = later.fails(records) & (states != RESOLVED)
    matters = fails.copy()
    matters[states == RESOLVED] = changes.resolved._setup.fails(changes.resolved._records)
    listing = Listing(records, setup, fails, states, len(records))
    return _shortened(listing.rows(np.argsort(~matters, kind="stable")))


def _shortened(listing: Listing) -> Listing:
    rows = listing.by_importance[:_MOST_ROWS]
    lengths = np.array(list(map(len, listing.setup.names)), np.int64)
    characters = lengths[listing.records["a"][rows]] + lengths[listing.records["b"][rows]]
    has_room = np.cumsum(characters) - characters <= _MOST_CHARACTERS_OF_NAMES
    return listing.rows(np.sort(rows[has_room]))


def _in_terms_of(later: Setup, records: Records, earlier: Setup) -> tuple[Records, Setup]:
    """Give earlier records in the later report's units and part numbers, and a setup for both."""
    has_sides = later.other_start is not None and earlier.other_start is not None

    def keys(setup: Setup, other: Setup) -> list[tuple[object, bool]]:
        return [
            (identity, has_sides and part >= (setup.other_start or 0))
            for part, identity in enumerate(setup.identities_beside(other))
        ]

    number_of = {key: part for part, key in enumerate(keys(later, earlier))}
    numbers = np.array([number_of.get(key, -1) for key in keys(earlier, later)], np.int64)
    gone = np.flatnonzero(numbers < 0).tolist()
    numbers[gone] = len(later.names) + np.arange(len(gone))

    records, scale = records.copy(), earlier.scale_to(later)
    records["a"], records["b"] = numbers[records["a"]], numbers[records["b"]]
    for field in "depth", "distance", "point", "tolerance":
        records[field] *= scale
    records["volume"] *= scale**3
    tags = later.tags or ({},) * len(later.names)
    return records, dataclasses.replace(
        later,
        names=(*later.names, *(earlier.names[part] for part in gone)),
        meshes=(*later.meshes, *(len(later.names) + earlier.meshes[part] for part in gone)),
        tags=(*tags, *(earlier.tags[part] if earlier.tags else {} for part in gone)),
    )
