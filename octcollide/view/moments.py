"""The times at which a continuous report is drawn, and where its parts are then."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.analysis.records import is_between_poses
from octcollide.scene.snapshot import STILL

if TYPE_CHECKING:
    from octcollide.analysis.records import Records
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers

# Enough for a path of a few poses to play smoothly, and for its trace to follow the arcs.
_LEAST_SHOWN = 120


def of(records: Records) -> Floats:
    """Give each finding's time, or its pose if it has none. That may be STILL."""
    return np.where(np.isnan(records["time"]), records["pose"], records["time"])


def has_steps(report: Report) -> bool:
    """Tell whether the report knows where its parts are between poses."""
    return report._motion is not None and report._motion.step_count > 0


def worst(report: Report) -> float | None:
    """Give the time of the worst fault between parts that move, if there is one.

    Contacts between poses have no depth to rank them by, so it is the first of those.
    """
    faults = report._faults()
    moving = faults[faults["pose"] != STILL]
    if not len(moving):
        return None
    between = is_between_poses(moving)
    return float(of(moving[between] if between[0] else moving[:1]).min())


def to_show(report: Report) -> Floats:
    """Give every pose, the time of every finding, and some more, of a report that has steps."""
    steps = (report.pose_count or 0) - 1
    pieces = max(_LEAST_SHOWN // steps, 1)
    found = of(report._records)
    return np.union1d(np.arange(steps * pieces + 1) / pieces, found[found != STILL])


def matrices_at(report: Report, times: Floats) -> dict[int, Floats]:
    """Give a stack for each part that moves, by its number."""
    assert report._snapshot is not None
    moving = [i for i, matrix in enumerate(report._snapshot.matrices) if matrix.ndim == 3]
    stacks = matrices_of(report, np.array(moving, np.int64)[:, None], times)
    return dict(zip(moving, stacks, strict=True))


def matrices_of(report: Report, parts: Integers, times: Floats) -> Floats:
    """Place each part at its time; the two broadcast. Without steps, poses are held."""
    snapshot, motion = report._snapshot, report._motion
    assert snapshot is not None
    parts, times = np.broadcast_arrays(parts, times)
    shape, parts, times = parts.shape, parts.ravel(), times.ravel()
    held, matrices = times.astype(np.int64), np.empty((len(parts), 4, 4))
    for rows in _rows_of_each_value(parts):
        own = snapshot.matrices[parts[rows[0]]]
        matrices[rows] = own[held[rows]] if own.ndim == 3 else own
    between = np.flatnonzero(times != held)
    if motion is not None:
        for rows in _rows_of_each_value(times[between]):
            moved = motion.matrices_at(float(times[between[rows[0]]]))
            for row in between[rows]:
                matrices[row] = moved.get(int(parts[row]), matrices[row])
    return matrices.reshape(*shape, 4, 4)


def _rows_of_each_value(values: Integers | Floats) -> list[Integers]:
    order = np.argsort(values, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(values[order])) + 1) if len(order) else []
