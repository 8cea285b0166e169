"""The two phases of a check: the broad phase, and the narrow phase that judges each pair."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from octcollide import _core
from octcollide.analysis.records import KINDS, NEAR, OVERLAP, RECORD, Mask, Records, records_of
from octcollide.matrices import Floats, Integers
from octcollide.scene.snapshot import STILL, Snapshot

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide._base.lengths import Tolerance
    from octcollide.analysis.running.limits import PairLimits, WiderSearch
    from octcollide.scene.motion import Motion
    from octcollide.scene.pair_filter import PairFilter

# Long enough to keep every thread busy, and short enough for a lively progress bar.
_SECONDS_PER_STEP = 0.25


STEP = -1

# Added to the kind of what a check without rules would find of a pair that a rule lets pass.
FORGIVEN = len(KINDS)


@dataclass(frozen=True)
class Job:
    """All that it takes to judge pairs, here or in another process.

    Pairs are (N, 3) arrays of a pose and two part numbers. The parts of `second` are numbered
    after those of `first`. A step of a continuous check is a row too: its first pose, and STEP
    twice.
    """

    first: Snapshot[str]
    second: Snapshot[str] | None  # None for pairs within `first`
    pose_count: int | None
    tolerance: Tolerance
    clearance: float
    ignored: PairFilter | None = None
    motion: Motion | None = None  # None unless the check is continuous
    limits: PairLimits | None = None  # None unless a rule has a tolerance or a clearance

    def near_pairs(self) -> Iterator[Integers]:
        """List, a batch of poses at a time, the pairs whose bounds are near enough to matter."""
        batches = _near_pairs(*self._targets, self.pose_count, self._length, self.clearance)
        batches = (pairs + np.array([0, 0, self._offset]) for pairs in batches)
        wider = [] if self.limits is None else list(filter(self._falls_short, self.limits.searches))
        if wider:
            parts = self.first if self.second is None else self.first.followed_by(self.second)
            found = [*batches, *(pairs for each in wider for pairs in self._pairs_of(each, parts))]
            batches = (pairs for pairs in [np.unique(np.concatenate(found), axis=0)])
        for pairs in batches:
            if self.motion is not None and self.motion.pairs is not None:
                weights = self.first.size, 1
                pairs = pairs[np.isin(pairs[:, 1:] @ weights, self.motion.pairs @ weights)]
            yield pairs

    def _falls_short(self, search: WiderSearch) -> bool:
        """Tell whether the check's own broad phase may miss pairs that some rules need."""
        if math.isnan(search.length):
            return self._length is not None
        return search.length > max(self._length or 0, self.clearance)

    def _pairs_of(self, search: WiderSearch, parts: Snapshot[str]) -> Iterator[Integers]:
        assert self.limits is not None
        sides = [side[side < parts.size] for side in (search.a, search.b)]
        first, second = (parts.subset(side.tolist()).native() for side in sides)
        length = None if math.isnan(search.length) else search.length
        for found in _near_pairs(first, second, first.pose_count or second.pose_count, length, 0):
            a, b = np.sort([sides[0][found[:, 1]], sides[1][found[:, 2]]], axis=0)
            is_tested = a < b if self.second is None else (a < self._offset) & (b >= self._offset)
            is_ruled = np.isin(self.limits.rule_numbers(a, b), search.rules).any(axis=0)
            yield np.column_stack([found[:, 0], a, b])[is_tested & is_ruled]

    def steps(self) -> Integers:
        poses = np.arange(0 if self.motion is None else self.motion.step_count)
        return np.column_stack([poses, np.full((len(poses), 2), STEP)])

    def judge(self, rows: Integers) -> Records:
        """Give the findings of some pairs and steps. None depends on the others."""
        if self.motion is None:
            return self._judge_pairs(rows)
        is_step = rows[:, 1] == STEP
        of_steps = self._judge_steps(self.motion, rows[is_step, 0])
        return np.concatenate([self._judge_pairs(rows[~is_step]), of_steps])

    def _judge_pairs(self, pairs: Integers) -> Records:
        if self.limits is None:
            found = self._findings(pairs, self._length, self.tolerance == "auto", self.clearance)
            return found[found["kind"] >= 0]
        by_tolerance, by_clearance = self.limits.rule_numbers(pairs[:, 1], pairs[:, 2])
        lengths, clearances = self.limits.tolerances[by_tolerance], self._clearances[by_clearance]
        found = np.zeros(len(pairs), RECORD)
        is_auto, has_length = np.isnan(lengths), (by_tolerance > 0) & ~np.isnan(lengths)
        for rows, tolerance, auto in (
            (by_tolerance == 0, self._length, self.tolerance == "auto"),
            (is_auto, None, True),
            (has_length, lengths[has_length], False),
        ):
            found[rows] = self._findings(pairs[rows], tolerance, auto, clearances[rows])
        found["clearance"] = clearances

        may_be_forgiven = (by_tolerance + by_clearance > 0) & ~_fails(found, clearances)
        may_be_forgiven &= (found["depth"] > 0) | (self.clearance > 0)
        without_rules = replace(self, limits=None)._judge_pairs(pairs[may_be_forgiven])
        forgiven = without_rules[_fails(without_rules, self.clearance)]
        forgiven["kind"] += FORGIVEN
        return np.concatenate([found[found["kind"] >= 0], forgiven])

    def _findings(
        self,
        pairs: Integers,
        tolerances: Floats | float | None,
        auto: bool,
        clearances: Floats | float,
    ) -> Records:
        """Give a record for each pair, with a negative kind if nothing is found."""
        pose, a, b = pairs.T
        first, second = self._targets
        columns = _core.findings(
            first, second, pose, a, b - self._offset, tolerances, auto, clearances
        )
        time = np.where(pose == STILL, np.nan, pose)
        return records_of(columns | {"pose": pose, "a": a, "b": b, "time": time})

    def _judge_steps(self, motion: Motion, steps: Integers) -> Records:
        """Only these records come with `must_stay_apart` set."""
        ignored = None if self.ignored is None else self.ignored.native
        rules = None if self.limits is None else self.limits.clearance_rules.native
        found = _core.approaches(
            motion.native, motion.path, *self._targets, ignored, rules, self._clearances, steps
        )
        hit = found["hit"]
        records = records_of(
            {
                "a": found["object_a"],
                "b": found["object_b"],
                "pose": found["step"],
                "time": found["step"] + found["time"],
                "kind": np.where(hit, OVERLAP, NEAR),
                "depth": np.where(hit, np.nan, 0),
                "distance": np.where(hit, 0, found["distance"]),
                "point": (found["point_a"] + found["point_b"]) / 2,
                "tolerance": self._length or 0,
                "converged": ~hit,
                "inner": -1,
                "must_stay_apart": True,
            }
        )
        if self.limits is not None:
            by_clearance = self.limits.clearance_rules.ranks_of(records["a"], records["b"])
            records["clearance"] = self._clearances[by_clearance]
        return records

    @property
    def _clearances(self) -> Floats:
        """By the number of the rule, with the check's own first."""
        return np.append(self.clearance, [] if self.limits is None else self.limits.clearances[1:])

    @property
    def other_start(self) -> int | None:
        """The number of the first part of `second`."""
        return None if self.second is None else len(self.first.names)

    @property
    def _targets(self) -> tuple[_core.Target, _core.Target | None]:
        return self.first.native(), None if self.second is None else self.second.native()

    @property
    def _length(self) -> float | None:
        return None if isinstance(self.tolerance, str) else self.tolerance

    @property
    def _offset(self) -> int:
        return self.other_start or 0


def _near_pairs(
    first: _core.Target,
    second: _core.Target | None,
    pose_count: int | None,
    tolerance: float | None,
    clearance: float,
) -> Iterator[Integers]:
    for start, stop in paced(STILL, pose_count or 0):
        found = _core.near_pairs(first, second, start, stop, tolerance, clearance)
        yield np.column_stack([found["pose"], found["a"], found["b"]])


def _fails(records: Records, clearances: Floats | float) -> Mask:
    fails: Mask = (records["kind"] >= 0) & ((records["kind"] <= OVERLAP) | (clearances > 0))
    return fails


def paced(start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cut a range into steps, each sized by how long the caller took over the last."""
    size = least = 16 * _core.thread_count()
    while start < end:
        stop, began = min(start + size, end), time.perf_counter()
        yield start, stop
        speed_up = _SECONDS_PER_STEP / max(time.perf_counter() - began, 1e-6)
        start, size = stop, max(least, int(size * min(speed_up, 8)))


def interleaved(pairs: Integers) -> Integers:
    """Reorder pairs so that any slice is a fair sample of the work.

    One pair can cost 10,000 times as much as another, and the costly ones come together, at the
    poses of a collision. Strides of the golden ratio of the count spread them evenly.
    """
    count = len(pairs)
    stride = int(count * 0.618) + 1
    while math.gcd(stride, count) > 1:
        stride += 1
    return pairs[np.arange(count) * stride % count]
