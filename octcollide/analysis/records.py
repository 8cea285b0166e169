"""What a report stores: a record for each finding, and the setup that the records refer to."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from octcollide._base.labels import short_names
from octcollide._base.lengths import Tolerance
from octcollide._base.units import factor
from octcollide.matrices import Floats, Integers
from octcollide.scene.metadata import Metadata, Tags

if TYPE_CHECKING:
    from octcollide.analysis.rules.rule import Rule

Records: TypeAlias = NDArray[np.void]
Mask: TypeAlias = NDArray[np.bool_]
KINDS = ("duplicate", "contained", "overlap", "touch", "near")
DUPLICATE, CONTAINED, OVERLAP, TOUCH, NEAR = range(len(KINDS))

# Depths, and gaps between poses, are found to this share of their size.
ACCURACY = 0.01

# By a record's `inner`. The last is also the one at -1.
SIDES = ("a", "b", None)

RECORD = np.dtype(
    [
        ("a", np.int64),  # a and b index Setup.names
        ("b", np.int64),
        ("pose", np.int64),
        ("depth", np.float64),
        ("distance", np.float64),
        ("point", np.float64, 3),
        ("faceting", np.float64),
        ("tolerance", np.float64),  # the length in force for this pair, faceting aside
        ("clearance", np.float64),  # in force for this pair; NaN if no rule of the check has one
        ("time", np.float64),  # the pose plus a fraction of a step; NaN if neither part moves
        ("volume", np.float64),
        ("kind", np.int8),
        ("inner", np.int8),  # of a contained pair, 0 for a or 1 for b; otherwise -1
        ("converged", np.bool_),
        ("forgivable", np.bool_),  # an overlap that tolerance="auto" would forgive
        ("must_stay_apart", np.bool_),  # the parts move against each other in a continuous check
    ],
    align=True,
)
FIELDS: tuple[str, ...] = RECORD.names or ()

# What the fields hold that were not measured, or that an earlier release did not store.
UNMEASURED = {"clearance": np.nan, "time": np.nan, "volume": np.nan, "must_stay_apart": False}


class RuleEffect(NamedTuple):
    """What one rule did. Reports pickle it as a tuple."""

    ignored: int  # pairs of neighbours that it left out
    forgiven: int  # pairs that pass, and would not by the check's own tolerance and clearance
    deepest: float  # the greatest depth among those
    too_close: int  # pairs that do not clash, and fail by its clearance


@dataclass(frozen=True, kw_only=True)
class Setup:
    """What was checked, and by which rules. The parts of `other` follow those of `scene`."""

    names: tuple[str, ...]
    meshes: tuple[int, ...]  # equal for the parts that share a mesh
    other_start: int | None  # None for pairs within one set
    surfaces: tuple[int, ...]  # the parts without an inside, of those that came near another
    units: str | None
    tolerance: Tolerance
    clearance: float
    pose_count: int | None
    ignored: int  # how many pairs came near each other and were left out
    strict: bool = False
    warnings: tuple[str, ...] | None = None  # None in what 0.1.0 stored
    continuous: bool = False
    robot_parts: int = 0  # how many of the first parts are a robot's
    self_clearance: float = 0.0  # in place of `clearance`, between two of those
    ids: tuple[str | None, ...] = ()  # one for each part, unless none has any
    tags: tuple[Tags, ...] = ()  # the same
    parents: frozenset[int] = frozenset()  # the parts whose names stand for descendants too
    rules: tuple[Rule, ...] = ()
    effects: tuple[RuleEffect, ...] = ()  # of each rule

    @cached_property
    def name_array(self) -> NDArray[np.object_]:
        return np.array(self.names, object)

    @cached_property
    def labels(self) -> dict[str, str]:
        """By name, what summaries and pictures call each part."""
        return short_names(self.names)

    def pair_labels(self, record: np.void) -> tuple[str, str]:
        return self.labels[self.names[record["a"]]], self.labels[self.names[record["b"]]]

    def scale_to(self, other: Setup) -> float:
        """Give what turns our lengths into those of `other`: 1 unless both state a unit."""
        return factor(self.units, other.units) if self.units and other.units else 1.0

    def fails(self, records: Records) -> Mask:
        """Tell which findings keep a report from passing."""
        fails: Mask = (records["kind"] <= OVERLAP) | records["must_stay_apart"]
        return fails | (self.clearances(records) > 0)

    def clearances(self, records: Records) -> Floats:
        """Give the clearance in force for each finding."""
        own = np.where(records["b"] < self.robot_parts, self.self_clearance, self.clearance)
        return np.where(np.isnan(records["clearance"]), own, records["clearance"])

    @property
    def fails_on_warnings(self) -> bool:
        return self.strict and bool(self.warnings)

    @property
    def format_version(self) -> int:
        """The first stored format whose readers come to the right verdict. Older ones refuse it."""
        return 2 if self.strict or self.continuous or self.rules else 1

    def passes(self, records: Records) -> bool:
        """Give the verdict on all of a report's findings."""
        return not (self.fails_on_warnings or self.fails(records).any())

    def parts_gone_since(self, earlier: Setup) -> list[str]:
        """List the earlier parts that are no longer there. One name can be in both sets."""
        theirs = earlier.identities_beside(self)
        name_of = dict(zip(theirs, earlier.names, strict=True))
        gone = Counter(theirs) - Counter(self.identities_beside(earlier))
        return [name_of[identity] for identity in gone.elements()]

    def identities_beside(self, other: Setup) -> list[tuple[bool, str]]:
        """Key each part as its counterpart in another report: (True, id) or (False, name)."""
        ours, theirs = self.unique_ids, other.unique_ids
        known = set(theirs)
        without_id = {name for name, id in zip(other.names, theirs, strict=True) if id is None}
        return [
            (False, name) if id is None or (id not in known and name in without_id) else (True, id)
            for name, id in zip(self.names, ours, strict=True)
        ]

    @cached_property
    def id_array(self) -> NDArray[np.object_]:
        return np.array(self.ids or [None] * len(self.names), object)

    @cached_property
    def unique_ids(self) -> list[str | None]:
        """An id that several parts of one set share identifies none of them."""
        sides = [(part >= (self.other_start or 0), id) for part, id in enumerate(self.id_array)]
        uses = Counter(sides)
        return [side[1] if uses[side] == 1 else None for side in sides]

    def pair_keys(self, records: Records) -> Integers:
        """Give each finding a number that stands for its two parts."""
        keys: Integers = records["a"] * len(self.names) + records["b"]
        return keys


def records_of(columns: dict[str, Any]) -> Records:
    """Fields that are not given are as in `UNMEASURED`, or else 0."""
    records = np.zeros(len(columns["pose"]), RECORD)
    for field, column in (UNMEASURED | columns).items():
        records[field] = column
    return records


def ids_and_tags(parts: list[Metadata]) -> dict[str, Any]:
    """Give those two fields of a `Setup`."""
    ids, tags = tuple(part.id for part in parts), tuple(part.tags for part in parts)
    return {"ids": ids if set(ids) - {None} else (), "tags": tags if any(tags) else ()}


def is_between_poses(records: Records) -> Mask:
    """Tell which clashes are steps that were not proved free, though their ends show no clash."""
    is_unmeasured = np.isnan(records["depth"]) & ~records["converged"]
    between: Mask = is_unmeasured & records["must_stay_apart"]
    return between


def is_unproved(records: Records) -> Mask:
    """Tell which clashes are so only because the search ended before it could clear them."""
    is_slight = records["depth"] <= records["tolerance"]
    unproved: Mask = (records["kind"] == OVERLAP) & ~records["converged"] & is_slight
    return unproved


def worst_first(records: Records) -> Records:
    """Sort by kind, then deepest or closest first, then by pose and parts. NaN is deepest."""
    shallowness = np.where(np.isnan(records["depth"]), -np.inf, -records["depth"])
    ties = records["b"], records["a"], records["pose"]
    return records[np.lexsort((*ties, records["distance"], shallowness, records["kind"]))]


def worst_of_each_pair(records: Records, setup: Setup) -> Records:
    """Keep one finding for each pair, of records that are sorted worst first."""
    return records[np.sort(np.unique(setup.pair_keys(records), return_index=True)[1])]


def runs(records: Records, setup: Setup) -> tuple[Integers, Integers, Integers]:
    """Find each pair's runs of consecutive poses, by pair and then by pose.

    Gives each run's first pose, its last, and the lowest of its rows.
    """
    keys = setup.pair_keys(records)
    order = np.lexsort((records["pose"], keys))
    keys, poses = keys[order], records["pose"][order]
    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(keys) != 0) | (np.diff(poses) > 1)
    lowest_rows = np.minimum.reduceat(order, np.flatnonzero(is_first))
    return poses[is_first], poses[np.roll(is_first, -1)], lowest_rows


def look_up(sorted_keys: Integers, wanted: Integers) -> Integers:
    """Give the place of each wanted key, or -1."""
    if not len(sorted_keys):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(sorted_keys, wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[places] == wanted, places, -1)
