"""Drawing a report: the parts at fault in colour, and the rest as ghosts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from octcollide.analysis.formats.tables import length
from octcollide.analysis.records import KINDS, NEAR, OVERLAP, TOUCH, is_between_poses
from octcollide.scene.snapshot import STILL
from octcollide.view import moments, palette
from octcollide.view.drawing import Drawing, Marks, Note, Part, printable

if TYPE_CHECKING:
    from octcollide.analysis.records import Records, Setup
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.snapshot import Snapshot

# A part's roles at a pose, as bits: it may have one in each of its faults.
_SMALLER_IN_CLASH, _LARGER_IN_CLASH, _SMALLER_IN_GAP, _LARGER_IN_GAP = 1, 2, 4, 8

_MOST_NOTES = 8


def add_parts(drawing: Drawing, report: Report, name: str) -> None:
    """Add every part that was checked, in the order of the report's names."""
    snapshot = report._snapshot
    if snapshot is None:
        raise ValueError(
            "This report came from a file or a pickle, which hold no meshes. To see it, run "
            "check() again."
        )
    if report.pose_count is not None:
        drawing.count_poses(report.pose_count, name)
    for part in zip(snapshot.names, snapshot.meshes, snapshot.matrices, strict=True):
        drawing.parts.append(Part(*part, palette.PARTS[0]))
    drawing.title = printable(report._summary().verdict)


def add_faults(drawing: Drawing, report: Report, first_part: int) -> None:
    """Colour the report's parts, move them between poses if it is spread, and add the contacts."""
    faults, snapshot = report._faults(), report._snapshot
    assert snapshot is not None
    colors = _colors(faults, snapshot, drawing)
    stacks = {} if drawing.times is None else moments.matrices_at(report, drawing.times)
    for number in range(snapshot.size):
        part = drawing.parts[first_part + number]
        color = colors.get(number, palette.GHOST if len(faults) else part.color)
        matrix = stacks.get(number, part.matrix)
        drawing.parts[first_part + number] = replace(part, color=color, matrix=matrix)
    poses = drawing.poses_at(moments.of(faults))
    drawing.marks.append(Marks("contacts", faults["point"][:, None], poses, palette.INK))


def add_notes(drawing: Drawing, report: Report) -> None:
    """Describe the worst faults at the drawing's pose."""
    faults, setup = report._faults(), report._setup
    here = faults[np.isin(drawing.poses_at(moments.of(faults)), [STILL, drawing.pose])]
    shown = here[:_MOST_NOTES]
    for record, between in zip(shown, is_between_poses(shown), strict=True):
        a, b = setup.pair_labels(record)
        text = f"{a} / {b}: {'contact between poses' if between else _measure(record, setup)}"
        pose = STILL if record["pose"] == STILL else drawing.pose
        drawing.notes.append(Note(printable(text), record["point"], pose))
    drawing.unnoted += len(here) - len(shown)


def _measure(record: np.void, setup: Setup) -> str:
    kind = record["kind"]
    if kind == NEAR:
        return f"gap {length(record['distance'], setup.units)}"
    if kind == OVERLAP and not record["converged"]:
        return "overlap of unproved depth"
    if kind == OVERLAP and np.isfinite(record["depth"]):
        return f"overlap {length(record['depth'], setup.units)}"
    return str(KINDS[kind])


def _colors(faults: Records, snapshot: Snapshot[str], drawing: Drawing) -> dict[int, Floats]:
    """Colour each part that is in a fault: pose by pose, if any of its faults moves.

    A fault's colours last from its time until the next of the report's poses.
    """
    involved = np.unique([faults["a"], faults["b"]])
    sizes = np.zeros(len(snapshot.names))
    for part in involved:
        first = snapshot.matrices[part].reshape(-1, 4, 4)[0]
        low, high = snapshot.meshes[part]._core.placed_bounds(first)
        sizes[part] = np.linalg.norm(high - low)
    inner = faults["inner"]
    is_a_smaller = np.where(inner < 0, sizes[faults["a"]] <= sizes[faults["b"]], inner == 0)
    smaller = np.where(is_a_smaller, faults["a"], faults["b"])
    larger = np.where(is_a_smaller, faults["b"], faults["a"])

    # The last column, which STILL indexes, is for the faults that hold at every pose.
    roles: Integers = np.zeros((len(involved), (drawing.pose_count or 0) + 1), np.int64)
    times = moments.of(faults)
    starts = drawing.poses_at(times)
    spans = np.where(times == STILL, 1, drawing.poses_at(np.floor(times) + 1) - starts)
    is_clash = faults["kind"] < TOUCH
    for parts, role in (
        (smaller, np.where(is_clash, _SMALLER_IN_CLASH, _SMALLER_IN_GAP)),
        (larger, np.where(is_clash, _LARGER_IN_CLASH, _LARGER_IN_GAP)),
    ):
        rows = np.searchsorted(involved, parts)
        for offset in range(spans.max(initial=0)):
            lasts = spans > offset
            np.bitwise_or.at(roles, (rows[lasts], starts[lasts] + offset), role[lasts])
    colors = np.array([_color_of(bits) for bits in range(2 * _LARGER_IN_GAP)])
    return {
        part: colors[row[:-1] | row[-1] if row[:-1].any() else row[-1]]
        for part, row in zip(involved.tolist(), roles, strict=True)
    }


def _color_of(roles: int) -> Floats:
    """The larger part of a clash is always seen through: the smaller often lies within it."""
    if roles & _LARGER_IN_CLASH and roles & _SMALLER_IN_CLASH:
        return palette.faded(palette.PURPLE, 0.6)
    if roles & _LARGER_IN_CLASH or roles == _LARGER_IN_GAP:
        return palette.faded(palette.SKY)
    if roles & _SMALLER_IN_CLASH:
        return palette.VERMILION
    return palette.AMBER if roles else palette.GHOST
