"""A report as JSON, which holds all of it but the meshes."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from octcollide._base.lengths import read_length, read_tolerance
from octcollide._base.units import canonical
from octcollide.analysis.records import (
    KINDS,
    RECORD,
    Records,
    RuleEffect,
    Setup,
    ids_and_tags,
    worst_first,
)
from octcollide.analysis.rules.files import as_table, from_tables
from octcollide.runtime import __version__
from octcollide.scene.metadata import checked_metadata
from octcollide.scene.snapshot import STILL

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

FORMAT = "octcollide report"

# The newest that can be read. A file is marked with its setup's `format_version`.
FORMAT_VERSION = 2

_INNER = {-1: None, 0: "a", 1: "b"}
_INNER_CODES = {side: code for code, side in _INNER.items()}
_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}
_NUMBER = (float, int)
_NULL = type(None)

# What a file, or a finding in it, means by a key that it may lack.
_DEFAULTS = {
    "strict": False,
    "continuous": False,
    "robot_parts": 0,
    "self_clearance": 0,
    "rules": [],
}
_FINDING_DEFAULTS = {"clearance": None, "volume": None}
_DEFAULTS_AT_POSES = {"time": None, "must_stay_apart": False}


def write(records: Records, setup: Setup, file: TextIO) -> None:
    """Write a line for each part and each finding, so that changes show well in a diff."""
    surfaces, split = set(setup.surfaces), setup.other_start
    parts = [
        {"name": name, "mesh": mesh, "surface": part in surfaces}
        for part, (name, mesh) in enumerate(zip(setup.names, setup.meshes, strict=True))
    ]
    for key, values in ("id", setup.ids), ("tags", setup.tags):
        for entry, value in zip(parts, values, strict=False):
            entry[key] = value
    for part in setup.parents:
        parts[part]["has_descendants"] = True
    head = {
        "format": FORMAT,
        "format_version": setup.format_version,
        "octcollide_version": __version__,
        "ok": setup.passes(records),
        "strict": setup.strict,
        "continuous": setup.continuous,
        "units": setup.units,
        "tolerance": setup.tolerance,
        "clearance": setup.clearance,
        "pose_count": setup.pose_count,
        "ignored": setup.ignored,
    }
    if setup.robot_parts:
        head |= {"robot_parts": setup.robot_parts, "self_clearance": setup.self_clearance}
    lists: dict[str, Iterable[object] | None] = {
        "warnings": setup.warnings,
        "rules": (
            as_table(rule) | {"effect": effect._asdict()}
            for rule, effect in zip(setup.rules, setup.effects, strict=True)
        ),
        "parts": parts[:split],
        "other_parts": None if split is None else parts[split:],
        "findings": _entries(records, setup),
    }
    encode = json.JSONEncoder(allow_nan=False).encode
    file.write("{\n" + ",\n".join(f'  "{key}": {encode(value)}' for key, value in head.items()))
    for key, entries in lists.items():
        file.write(f',\n  "{key}": {"null" if entries is None else "["}')
        if entries is not None:
            file.writelines(f"{',' * bool(i)}\n    {encode(e)}" for i, e in enumerate(entries))
            file.write("\n  ]")
    file.write("\n}\n")


def _entries(records: Records, setup: Setup) -> Iterator[dict[str, object]]:
    for record in records:
        yield {
            "a": setup.names[record["a"]],
            "b": setup.names[record["b"]],
            "pose": int(record["pose"]),
            "kind": KINDS[record["kind"]],
            "depth": _number(record["depth"]),
            "distance": float(record["distance"]),
            "point": [_number(coordinate) for coordinate in record["point"].tolist()],
            "faceting": _number(record["faceting"]),
            "converged": bool(record["converged"]),
            "tolerance": float(record["tolerance"]),
            "forgivable": bool(record["forgivable"]),
            "inner": _INNER[int(record["inner"])],
            "time": _number(record["time"]),
            "must_stay_apart": bool(record["must_stay_apart"]),
            "clearance": _number(record["clearance"]),
            "volume": _number(record["volume"]),
        } | {f"id_{side}": setup.ids[record[side]] for side in "ab" if setup.ids}


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def read(content: bytes) -> tuple[Records, Setup]:
    """Raise a ValueError that says what is wrong, if anything is. Unknown keys are passed over."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error}). Only a .json report can be loaded") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("it is not a report that octcollide saved")
    version = _field(document, "format_version", int)
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(
            f"it is in format {version}, and this release reads up to format {FORMAT_VERSION}. "
            "Upgrade octcollide to open it"
        )
    setup = _read_setup(_DEFAULTS | document)
    split = setup.other_start
    numbered = [(name, number) for number, name in enumerate(setup.names)]
    sides = dict(numbered[:split]), dict(numbered[split:])
    rows = []
    for row, entry in enumerate(_field(document, "findings", list)):
        try:
            rows.append(_read_finding(entry, *sides, setup))
        except (ValueError, OverflowError) as error:
            raise ValueError(f"in findings[{row}], {error}") from None
    return worst_first(np.array(rows, RECORD)), setup


def _read_setup(document: dict[str, Any]) -> Setup:
    first, second = _field(document, "parts", list), _field(document, "other_parts", list, _NULL)
    parts = first + (second or [])
    units = _field(document, "units", str, _NULL)
    try:
        metadata = [
            checked_metadata(part.get("id"), part.get("tags"))
            for part in parts
            if isinstance(part, dict)
        ]
    except TypeError as error:
        raise ValueError(f"in a part, {error}".removesuffix(".")) from None
    rules = _field(document, "rules", list)
    effects = tuple(_read_effect(_field(rule, "effect", dict)) for rule in rules)
    return Setup(
        **ids_and_tags(metadata),
        names=tuple(_field(part, "name", str) for part in parts),
        meshes=tuple(_whole(part, "mesh", 0, len(parts)) for part in parts),
        other_start=None if second is None else len(first),
        surfaces=tuple(i for i, part in enumerate(parts) if _field(part, "surface", bool)),
        units=None if units is None else canonical(units),
        tolerance=read_tolerance(_field(document, "tolerance", *_NUMBER, str, _NULL), None),
        clearance=read_length(_field(document, "clearance", *_NUMBER), "clearance", None),
        pose_count=_field(document, "pose_count", int, _NULL),
        ignored=_field(document, "ignored", int),
        strict=_field(document, "strict", bool),
        continuous=_field(document, "continuous", bool),
        robot_parts=_whole(document, "robot_parts", 0, len(parts) + 1),
        self_clearance=read_length(
            _field(document, "self_clearance", *_NUMBER), "self_clearance", None
        ),
        warnings=_read_warnings(document),
        parents=frozenset(i for i, part in enumerate(parts) if part.get("has_descendants")),
        rules=from_tables([{k: v for k, v in rule.items() if k != "effect"} for rule in rules]),
        effects=effects,
    )


def _read_effect(entry: object) -> RuleEffect:
    counts = {key: _whole(entry, key, 0, 2**63) for key in ("ignored", "forgiven", "too_close")}
    return RuleEffect(deepest=_real(entry, "deepest"), **counts)


def _read_warnings(document: dict[str, Any]) -> tuple[str, ...] | None:
    if document.get("warnings") is None:
        return None
    sentences = _field(document, "warnings", list)
    return tuple(_field({"warnings": sentence}, "warnings", str) for sentence in sentences)


def _read_finding(
    entry: object, first: dict[str, int], second: dict[str, int], setup: Setup
) -> tuple[object, ...]:
    """Give the fields of a record, in their order."""
    if isinstance(entry, dict):
        entry = _FINDING_DEFAULTS | ({} if setup.continuous else _DEFAULTS_AT_POSES) | entry
    point = _field(entry, "point", list)
    if len(point) != 3:
        raise ValueError(f"'point' is {point!r}; it must have three coordinates")
    return (
        _choice(entry, "a", first),
        _choice(entry, "b", second),
        _whole(entry, "pose", STILL, setup.pose_count or 0),
        _real(entry, "depth", _NULL),
        _real(entry, "distance"),
        [_real({"point": coordinate}, "point", _NULL) for coordinate in point],
        _real(entry, "faceting", _NULL),
        _real(entry, "tolerance"),
        _real(entry, "clearance", _NULL),
        _real(entry, "time", _NULL),
        _real(entry, "volume", _NULL),
        _choice(entry, "kind", _KIND_CODES),
        _choice(entry, "inner", _INNER_CODES),
        _field(entry, "converged", bool),
        _field(entry, "forgivable", bool),
        _field(entry, "must_stay_apart", bool),
    )


def _field(entry: Any, key: str, *types: type) -> Any:
    if not isinstance(entry, dict) or key not in entry:
        raise ValueError(f"{key!r} is missing")
    if type(entry[key]) not in types:
        raise ValueError(f"{key!r} is {entry[key]!r:.60}; it must be of type {types[0].__name__}")
    return entry[key]


def _whole(entry: object, key: str, start: int, end: int) -> int:
    number: int = _field(entry, key, int)
    if not start <= number < end:
        raise ValueError(f"{key!r} is {number}; it must be from {start} to {end - 1}")
    return number


def _real(entry: object, key: str, *other_types: type) -> float:
    number = _field(entry, key, float, int, *other_types)
    if number is not None and not math.isfinite(number):
        raise ValueError(f"{key!r} is {number}; it must be finite")
    return math.nan if number is None else float(number)


def _choice(entry: object, key: str, codes: dict[Any, int]) -> int:
    value = _field(entry, key, str, _NULL)
    if value not in codes:
        raise ValueError(f"{key!r} is {value!r}, which is unknown")
    return codes[value]
