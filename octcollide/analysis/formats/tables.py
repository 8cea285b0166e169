"""Findings as tables for people to read."""

from __future__ import annotations

import math

import numpy as np

from octcollide._base.lengths import read_tolerance
from octcollide._base.units import factor, readable
from octcollide._base.wording import counted
from octcollide.analysis.formats.text_format import Table
from octcollide.analysis.records import (
    CONTAINED,
    KINDS,
    NEAR,
    OVERLAP,
    Records,
    RuleEffect,
    Setup,
    is_between_poses,
    is_unproved,
    runs,
    worst_of_each_pair,
)
from octcollide.analysis.rules.rule import Rule
from octcollide.matrices import Integers
from octcollide.scene.snapshot import STILL

_FIRST_LINES = 16
_FIRST_LINES_OF_A_KIND = 4
_MOST_RUNS = 2
_NUMERIC = {"depth", "gap", "volume", "rule", "pairs", "pose", "worst at"}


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


def volume(value: float, units: str | None) -> str:
    """Write a volume for a reader.

    Examples
    --------
    >>> volume(2.97e-10, "m"), volume(1234.5, None)
    ('0.297 mm3', '1230')
    """
    if not units or "*" in units:
        return length(value, None)
    unit = readable(2 * value ** (1 / 3), units)[1]
    return f"{length(value * factor(units, unit) ** 3, None)} {unit}3"


def of_rules(setup: Setup) -> tuple[Table, int]:
    """Tabulate the rules that did the most, and count those that there is no room for."""
    effects = setup.effects
    ranked = sorted(
        range(len(effects)),
        key=lambda i: -effects[i].ignored - effects[i].forgiven - effects[i].too_close,
    )
    shown = sorted(ranked[:_FIRST_LINES])
    rules = [setup.rules[i] for i in shown]
    parts = [f"within {rule.a}" if rule.within else f"{rule.a} and {rule.b}" for rule in rules]
    columns = {
        "rule": [str(i + 1) for i in shown],
        "parts": parts,
        "setting": [_setting(rule, setup.units) for rule in rules],
        "effect": [_effect(setup.rules[i], effects[i], setup) for i in shown],
        "reason": [rule.reason for rule in rules],
    }
    return _table(columns, parts), len(effects) - len(shown)


def _setting(rule: Rule, units: str | None) -> str:
    told = [] if rule.ignore is None else ["ignore" if rule.ignore else "test"]
    for key, value in ("tolerance", rule.tolerance), ("clearance", rule.clearance):
        if value is not None:
            read = read_tolerance(value, units)
            told.append(f"{key} {length(read, units, 6) if isinstance(read, float) else read}")
    return ", ".join(told) or "none"


def _effect(rule: Rule, effect: RuleEffect, setup: Setup) -> str:
    told = [f"left out {counted(effect.ignored, 'pair')}"] * bool(effect.ignored)
    if effect.forgiven:
        depth = f", up to {length(effect.deepest, setup.units)} deep" if effect.deepest else ""
        told.append(f"forgave {counted(effect.forgiven, 'pair')}{depth}")
    told += [f"found {counted(effect.too_close, 'pair')} too close"] * bool(effect.too_close)
    # What a rule spares between poses is never looked for, and so not counted.
    spares_steps = setup.continuous and (rule.ignore or rule.clearance is not None)
    return "; ".join(told) or "forgave nothing" + " at the poses" * spares_steps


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
    kinds = [KINDS[kind] for kind in lines["kind"]]
    volumes = ["" if math.isnan(each) else volume(each, setup.units) for each in lines["volume"]]
    return {"kind": kinds, "depth": depths, "gap": gaps, "volume": volumes}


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
