"""A report's findings as CSV that a spreadsheet opens safely."""

from __future__ import annotations

import csv
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from octcollide.analysis.findings import Findings

# A spreadsheet runs a cell that starts with one of these as a formula, and hides an apostrophe.
_NOT_PLAIN_TEXT = tuple("=+-@'\uff1d\uff0b\uff0d\uff20")

# Columns keep their places from release to release, so new ones go last.
_AFTER_UNITS = ("inner", "time", "id_a", "id_b", "volume")


def write(report: Findings, file: TextIO) -> None:
    columns = {heading: column.tolist() for heading, column in report._flat_columns().items()}
    for heading in "a", "b", "id_a", "id_b":
        columns[heading] = [text and _as_plain_text(text) for text in columns[heading]]
    columns["units"] = [report.units] * len(report)
    columns |= {heading: columns.pop(heading) for heading in _AFTER_UNITS}
    if not all(name.isascii() for name in (*report._setup.names, *filter(None, report._setup.ids))):
        file.write("\N{BYTE ORDER MARK}")  # Without it, Excel assumes a local encoding.
    csv.writer(file).writerow(columns)
    # Names are always quoted, since some spreadsheets also split cells at semicolons and tabs.
    rows = ([x if x == x else None for x in row] for row in zip(*columns.values(), strict=True))
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def _as_plain_text(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(_NOT_PLAIN_TEXT) else name
