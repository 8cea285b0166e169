"""The two phases of a check: the broad phase, and the narrow phase that judges each pair."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide import _core
from octcollide.analysis.records import NEAR, OVERLAP, RECORD, Records
from octcollide.matrices import Integers
from octcollide.scene.snapshot import STILL

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide._base.lengths import Tolerance
    from octcollide.scene.ignoring import PairFilter
    from octcollide.scene.motion import Motion
    from octcollide.scene.snapshot import Snapshot

# Long enough to keep every thread busy, and short enough for a lively progress bar.
_SECONDS_PER_STEP = 0.25


STEP = -1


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

    def near_pairs(self) -> Iterator[Integers]:
        """List, a batch of poses at a time, the pairs whose bounds are near enough to matter."""
        first, second = self._targets
        for start, stop in paced(STILL, self.pose_count or 0):
            found = _core.near_pairs(first, second, start, stop, self._length, self.clearance)
            pairs = np.column_stack([found["pose"], found["a"], found["b"] + self._offset])
            if self.motion is not None and self.motion.pairs is not None:
                weights = self.first.size, 1
                pairs = pairs[np.isin(pairs[:, 1:] @ weights, self.motion.pairs @ weights)]
            yield pairs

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
        first, second = self._targets
        pose, a, b = pairs.T
        rules = self._length, self.tolerance == "auto", self.clearance
        columns = _core.findings(first, second, pose, a, b - self._offset, *rules)
        columns |= {"pose": pose, "a": a, "b": b, "time": np.where(pose == STILL, np.nan, pose)}
        return _records(columns)[np.flatnonzero(columns["kind"] >= 0)]

    def _judge_steps(self, motion: Motion, steps: Integers) -> Records:
        """Only these records come with `must_stay_apart` set."""
        ignored = None if self.ignored is None else self.ignored.native
        found = _core.approaches(
            motion.native, motion.path, *self._targets, ignored, self.clearance, steps
        )
        hit = found["hit"]
        return _records(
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


def _records(columns: dict[str, Any]) -> Records:
    records = np.zeros(len(columns["pose"]), RECORD)
    for field, column in columns.items():
        records[field] = column
    return records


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
