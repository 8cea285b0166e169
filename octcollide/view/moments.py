"""The times at which a continuous report is drawn, and where its parts are then."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.scene.snapshot import STILL

if TYPE_CHECKING:
    from octcollide.analysis.records import Records
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats

# Enough for a path of a few poses to play smoothly, and for its trace to follow the arcs.
_LEAST_SHOWN = 120


def of(records: Records) -> Floats:
    """Give each finding's time, or its pose if it has none. That may be STILL."""
    return np.where(np.isnan(records["time"]), records["pose"], records["time"])


def has_steps(report: Report) -> bool:
    """Tell whether the report knows where its parts are between poses."""
    return report._motion is not None and report._motion.step_count > 0


def to_show(report: Report) -> Floats:
    """Give every pose, the time of every finding, and some more, of a report that has steps."""
    steps = (report.pose_count or 0) - 1
    pieces = max(_LEAST_SHOWN // steps, 1)
    found = of(report._records)
    return np.union1d(np.arange(steps * pieces + 1) / pieces, found[found != STILL])


def matrices_at(report: Report, times: Floats) -> dict[int, Floats]:
    """Give a stack for each part that moves, by its number. Without steps, poses are held."""
    snapshot, motion = report._snapshot, report._motion
    assert snapshot is not None
    held = times.astype(np.int64)
    stacks = {i: matrix[held] for i, matrix in enumerate(snapshot.matrices) if matrix.ndim == 3}
    if motion is not None and stacks:
        for row in np.flatnonzero(times != held):
            for number, matrix in motion.matrices_at(float(times[row])).items():
                if number in stacks:
                    stacks[number][row] = matrix
    return stacks
