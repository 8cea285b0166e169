"""Running the jobs of one check, under one progress meter."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from octcollide._base.progress import Meter, Progress
from octcollide.analysis.records import ACCURACY, NEAR, OVERLAP, RECORD, Records, look_up
from octcollide.analysis.running.executors import runner_for
from octcollide.analysis.running.job import FORGIVEN, Job, interleaved

if TYPE_CHECKING:
    from octcollide.matrices import Floats, Integers


class Outcome(NamedTuple):
    records: Records
    judged: Integers  # (N, 2) pairs of parts that came near each other, once for each pose
    left_out: Integers  # (K, 2) those that did too, but were ignored
    forgiven: Records  # what would fail without the rules' tolerances and clearances


class Runner:
    """Making one checks the arguments, before any work is done."""

    def __init__(self, executor: object, progress: Progress) -> None:
        self._meter = Meter(progress)
        self._run = runner_for(executor)

    def run(self, jobs: list[Job], part_count: int) -> Outcome:
        """The jobs number their parts alike, and have no pair in common."""
        for job in jobs:
            _ = job.motion and job.motion.native  # A bad step is refused here, and not by a worker.
        pairs, left_out = zip(*(_pairs_to_judge(job, part_count) for job in jobs), strict=True)
        work = [
            interleaved(np.concatenate([p, job.steps()]))
            for p, job in zip(pairs, jobs, strict=True)
        ]
        total, done, found, forgiven = sum(map(len, work)), 0, [], []
        with contextlib.closing(self._meter):
            self._meter.show(done, total)
            for job, rows in zip(jobs, work, strict=True):
                chunks = [np.zeros(0, RECORD)]
                with contextlib.closing(self._run(job, rows)) as answers:
                    for count, records in answers if len(rows) else ():
                        chunks.append(records)
                        done += count
                        self._meter.show(done, total)
                records = np.concatenate(chunks)
                is_found = records["kind"] < FORGIVEN
                found.append(_merged(records[is_found], job, part_count))
                forgiven.append(records[~is_found])
        records = np.concatenate(found)
        judged = np.concatenate(
            [*(each[:, 1:] for each in pairs), np.column_stack([records["a"], records["b"]])]
        )
        without_rules = np.concatenate(forgiven)
        without_rules["kind"] -= FORGIVEN
        return Outcome(records, judged, np.concatenate(left_out), without_rules)


def _pairs_to_judge(job: Job, part_count: int) -> tuple[Integers, Integers]:
    """Give the near pairs that are not ignored, and the (N, 2) pairs of parts that are."""
    kept, left_out = [], []
    for pairs in job.near_pairs():
        a, b = pairs[:, 1], pairs[:, 2]
        is_ignored = np.zeros(len(a), bool) if job.ignored is None else job.ignored.ignores(a, b)
        kept.append(pairs[~is_ignored])
        left_out.append(np.unique(a[is_ignored] * part_count + b[is_ignored]))
    keys = np.unique(np.concatenate(left_out))
    return np.concatenate(kept), np.column_stack(np.divmod(keys, part_count))


def _merged(records: Records, job: Job, part_count: int) -> Records:
    """Drop the findings of steps that their ends show already, and mark the pairs that move."""
    if job.motion is None:
        return records
    of_step = records["must_stay_apart"].copy()
    _, pairs = np.unique(records["a"] * part_count + records["b"], return_inverse=True)
    moments = pairs * (len(job.motion.path) + 2) + records["pose"]
    clashes = moments[~of_step & (records["kind"] <= OVERLAP)]
    is_shown = np.isin(moments, clashes) | np.isin(moments + 1, clashes)
    at_ends = _least_gap_at_ends(moments, moments[~of_step], records["distance"][~of_step])
    is_shown |= (records["kind"] == NEAR) & (records["distance"] >= (1 - ACCURACY) * at_ends)
    is_shown &= of_step
    records["must_stay_apart"] |= job.motion.move_relatively(records["a"], records["b"], part_count)
    return records[~is_shown]


def _least_gap_at_ends(steps: Integers, poses: Integers, gaps: Floats) -> Floats:
    """Give each step the lesser of the gaps at its two poses, or infinity if neither is listed."""
    order = np.argsort(poses)
    listed, gaps = poses[order], np.append(gaps[order], np.inf)
    return np.minimum(gaps[look_up(listed, steps)], gaps[look_up(listed, steps + 1)])
