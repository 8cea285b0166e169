"""Findings as tables for people to read."""

from __future__ import annotations

import math

import numpy as np

from octcollide._base.units import readable
from octcollide.analysis.formats.text_format import Table
from octcollide.analysis.records import (
    CONTAINED,
    KINDS,
    NEAR,
    OVERLAP,
    Records,
    Setup,
    is_between_poses,
    is_unproved,
    runs,
    worst_of_each_pair,
)
from octcollide.matrices import Integers
from octcollide.scene.snapshot import STILL

_FIRST_LINES = 16
_FIRST_LINES_OF_A_KIND = 4
_MOST_RUNS = 2
_NUMERIC = {"depth", "gap", "pairs", "pose", "worst at"}


def grouped(records: Records, setup: Setup) -> tuple[Table, int]:
    """Tabulate the worst of some sorted findings, and count the pairs that there is no room for.

    A line stands for all pairs of the same two meshes and of one kind, and shows their worst.
    """
    pairs = worst_of_each_pair(records, setup)
    rows, counts = _groups(pairs, setup)
    shown = _shown(pairs["kind"][rows])
    lines, counts = pairs[rows[shown]], counts[shown]
    columns = {
        **_measures(lines, setup),
        "pairs": [f"{count:,}" if counts.max() > 1 else "" for count in counts],
        "parts": _parts(lines, setup, setup.labels),
        "poses": _runs_of_poses(lines, records, setup),
        "worst at": _poses(lines),
        "where": _places(lines),
    }
    return _table(columns, _parts(lines, setup, {})), len(pairs) - int(counts.sum())


def in_full(records: Records, setup: Setup) -> dict[str, list[str]]:
    """Write the measures of every finding, in the columns that are not all blank."""
    return _filled(_measures(records, setup) | {"pose": _poses(records), "where": _places(records)})


def length(value: float, units: str | None, digits: int = 3) -> str:
    """Write a length for a reader.

    Examples
    --------
    >>> length(0.094974, "mm"), length(1234.5, None), length(2.81e-5, "m")
    ('0.095 mm', '1230', '0.0281 mm')
    """
    if units:
        value, units = readable(value, units)
    number = f"{float(f'{value:.{digits}g}'):g}"
    return f"{number} {units}" if units and "*" not in units else number


def moment(record: np.void) -> str:
    """Write a finding's pose, with the fraction of the step if it has one."""
    if not record["time"] > record["pose"]:
        return str(record["pose"])
    return f"{math.floor(record['time'] * 1000) / 1000:.3f}"


def _filled(columns: dict[str, list[str]]) -> dict[str, list[str]]:
    return {heading: cells for heading, cells in columns.items() if any(cells)}


def _table(columns: dict[str, list[str]], hints: list[str]) -> Table:
    filled = _filled(columns)
    rows = [list(row) for row in zip(*filled.values(), strict=True)]
    return Table(list(filled), rows, _NUMERIC, hints)


def _groups(pairs: Records, setup: Setup) -> tuple[Integers, Integers]:
    """Give the first row and the size of each group of alike pairs, in the order of the rows."""
    meshes = np.array(setup.meshes, np.int64)
    a, b = meshes[pairs["a"]], meshes[pairs["b"]]
    keys = (np.minimum(a, b) * len(meshes) + np.maximum(a, b)) * len(KINDS) + pairs["kind"]
    _, rows, counts = np.unique(keys, return_index=True, return_counts=True)
    order = np.argsort(rows)
    return rows[order], counts[order]


def _shown(kinds: Integers) -> Integers:
    """Choose the first lines, and the first few of each kind so that no kind hides another."""
    places = np.arange(len(kinds))
    places_in_kind = places - np.searchsorted(kinds, kinds)
    return np.flatnonzero((places < _FIRST_LINES) | (places_in_kind < _FIRST_LINES_OF_A_KIND))


def _measures(lines: Records, setup: Setup) -> dict[str, list[str]]:
    depths, gaps = [], []
    for line, unproved, between in zip(
        lines, is_unproved(lines), is_between_poses(lines), strict=True
    ):
        depth = length(line["depth"], setup.units) if line["depth"] > 0 else ""
        if math.isnan(line["depth"]):
            depth = "between poses" if between else "crossing"
        elif not line["converged"]:
            depth = "unproved" if unproved else f">= {depth or 0}"
        depths.append(depth)
        has_gap = line["kind"] == NEAR or line["distance"] > 0
        gaps.append(length(line["distance"], setup.units) if has_gap else "")
    return {"kind": [KINDS[kind] for kind in lines["kind"]], "depth": depths, "gap": gaps}


def _parts(lines: Records, setup: Setup, labels: dict[str, str]) -> list[str]:
    phrases = []
    for line in lines:
        names = setup.names[line["a"]], setup.names[line["b"]]
        a, b = (labels.get(name, name) for name in (names[::-1] if line["inner"] == 1 else names))
        phrases.append(f"{a} inside {b}" if line["kind"] == CONTAINED else f"{a} and {b}")
    return phrases


def _poses(lines: Records) -> list[str]:
    return ["" if line["pose"] == STILL else moment(line) for line in lines]


def _runs_of_poses(lines: Records, records: Records, setup: Setup) -> list[str]:
    """Tell when each line's pair clashes, or, if it never does, when it is of the line's kind."""
    if (lines["pose"] == STILL).all():
        return [""] * len(lines)
    keys, texts = setup.pair_keys(records), []
    for line, key in zip(lines, setup.pair_keys(lines), strict=True):
        alike = records[(keys == key) & (records["kind"] <= max(line["kind"], OVERLAP))]
        firsts, lasts, _ = runs(alike, setup)
        ends = zip(firsts[:_MOST_RUNS], lasts[:_MOST_RUNS], strict=True)
        text = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in ends)
        more = f", +{len(firsts) - _MOST_RUNS:,} more" if len(firsts) > _MOST_RUNS else ""
        texts.append("all" if line["pose"] == STILL else text + more)
    return texts


def _places(lines: Records) -> list[str]:
    """Write points to three digits of the farthest, or finer if the largest finding needs it."""
    step = np.fmax.reduce(np.abs(lines["point"]), axis=None, initial=0) / 100
    largest = np.fmax.reduce(np.fmax(lines["depth"], lines["distance"]), initial=0)
    if largest > step * 1e-7:
        step = min(step, largest * 10)
    decimals = max(0, -math.floor(math.log10(step))) if step > 0 else 0
    return [f"({', '.join(f'{x:z.{decimals}f}' for x in point)})" for point in lines["point"]]
