"""Reading a robot's path from a CSV file, as people and spreadsheets save one."""

from __future__ import annotations

import csv
import math
import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from octcollide._base.wording import counted, some_of
from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.file import read_file, refuse_placeholder
from octcollide.io.text import plain

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from octcollide.matrices import Floats

# The header decides among these. csv.Sniffer goes by counts, which decimal commas mislead.
_DELIMITERS = ",;\t| "
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# The space tells a comment from a spreadsheet's #N/A, which must not cost the path a row.
_COMMENT = "# "
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class _Header(NamedTuple):
    row: int  # from 1, as editors and spreadsheets count
    delimiter: str
    names: list[str]
    columns: dict[str, list[int]]  # of the joints that it names


class _Cell(NamedTuple):
    row: int
    joint: str
    text: str

    def __str__(self) -> str:
        return f"row {self.row} has {self.text!r} for {self.joint!r}"


def read_path(name: str, joints: Sequence[str], *, degrees: bool = False) -> Floats:
    """Give the file's numbers, (N, J) in the order of `joints`. None is converted."""
    file = read_file(name, None)
    try:
        refuse_placeholder(file.data)
        if file.data.startswith(_WORKBOOK_STARTS):
            raise ContentError("it is a workbook or an archive. Save the sheet as CSV.")
        lines = plain(file.data).decode().removesuffix("\x1a").split("\n")
        header = _find_header(lines, joints)
        cells = list(_cells(lines, header))
        if not cells:
            raise ContentError(f"there is no row of positions under its header, row {header.row}.")
        numbers = [_number(cell) for cell in cells]
        _require_one_decimal_mark(cells)
        if degrees:  # In radians or metres, no position runs to thousands.
            _refuse_thousands(cells, header.delimiter)
    except ContentError as error:
        raise cannot_load(file.label, error) from None
    return np.reshape(numbers, (-1, len(joints)))


def _find_header(lines: list[str], joints: Sequence[str]) -> _Header:
    """Find the first row that names every joint. Titles may stand above it, but no positions."""
    best, first_of_numbers = None, None
    for row, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            names = _split(line.removeprefix(_COMMENT), delimiter)
            header = _Header(row, delimiter, names, _columns(names, joints))
            if len(header.columns) > (len(best.columns) if best else 0):
                best = header
            filled = [name for name in names if name]
            if len(filled) >= len(joints) and all(map(_NUMBER.fullmatch, filled)):
                first_of_numbers = first_of_numbers or (not line.startswith(_COMMENT) and row)
        if first_of_numbers or (best and len(best.columns) == len(joints)):
            break
    if best is None:
        above = f" above the numbers in row {first_of_numbers}" if first_of_numbers else ""
        raise ContentError(f"it has no header{above} that names the joints: {_listed(joints)}.")
    if missing := [joint for joint in joints if joint not in best.columns]:
        raise ContentError(
            f"its header, row {best.row}, has no column for {_listed(missing)}. It has "
            f"{_listed(best.names)}."
        )
    for joint, columns in best.columns.items():
        if len(columns) > 1:
            raise ContentError(
                f"its header, row {best.row}, has {joint!r} in columns {columns[0] + 1} and "
                f"{columns[1] + 1}. Keep one."
            )
    return best


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(_reader([line], delimiter), [])]
    except csv.Error:
        return []


def _reader(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    trimmed = (line.strip(" ") + "\n" for line in lines)
    return csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True, strict=True)


def _columns(names: list[str], joints: Sequence[str]) -> dict[str, list[int]]:
    """Case is passed over, but for joints whose names differ in nothing else."""
    folded = [joint.casefold() for joint in joints]
    found: dict[str, list[int]] = {}
    for joint, key in zip(joints, folded, strict=True):
        for column, name in enumerate(names):
            if name == joint or (name.casefold() == key and folded.count(key) == 1):
                found.setdefault(joint, []).append(column)
    return found


def _cells(lines: list[str], header: _Header) -> Iterator[_Cell]:
    body = ["" if line.startswith(_COMMENT) else line for line in lines[header.row :]]
    row = header.row + 1
    try:
        for cells in _reader(body, header.delimiter):
            texts = [cell.strip() for cell in cells]
            _refuse_quoted_rows(cells, row, header)
            if any(texts):
                _require_width(texts, row, header)
                for joint, (column,) in header.columns.items():
                    yield _Cell(row, joint, texts[column].replace("\N{MINUS SIGN}", "-"))
            row += 1 + "".join(cells).count("\n")
    except csv.Error as error:
        raise ContentError(f"row {row} is not valid CSV ({error}). Check its quotes.") from None


def _refuse_quoted_rows(cells: list[str], row: int, header: _Header) -> None:
    """Two stray quotes, such as ditto marks, make one cell of all the rows between them."""
    for cell in (cell for cell in cells if "\n" in cell):
        for line in cell.split("\n"):
            texts = [text.strip() for text in line.split(header.delimiter)]
            if len(texts) > 1 and sum(map(bool, map(_NUMBER.fullmatch, texts))) >= len(
                header.columns
            ):
                raise ContentError(
                    f"row {row} opens a quote that takes in positions from the rows below it. "
                    "Check its quotes."
                )


def _require_width(texts: list[str], row: int, header: _Header) -> None:
    """A cell too many or too few may have shifted the rest into other joints' columns."""
    width = max(column for column, name in enumerate(header.names, 1) if name)
    has_commas = header.delimiter == ","
    # A decimal comma pushes a blank last cell past the header's end, where it looks harmless.
    may_be_pushed = (
        has_commas
        and len(texts) > len(header.names)
        and [width - 1] not in header.columns.values()
        and "." not in "".join(texts)
    )
    if len(texts) >= width and not any(texts[width:]) and not may_be_pushed:
        return
    told = f"row {row} has {counted(len(texts), 'cell')}, but the header has {width}."
    if lacking := [joint for joint, (column,) in header.columns.items() if column >= len(texts)]:
        told += f" There is none for {_listed(lacking)}."
    elif has_commas and len(texts) > width:
        told += " If its numbers have decimal commas, save it with semicolons between the cells."
    raise ContentError(told)


def _number(cell: _Cell) -> float:
    if not cell.text:
        raise ContentError(f"row {cell.row} has no position for {cell.joint!r}.")
    number = float(cell.text.replace(",", ".")) if _NUMBER.fullmatch(cell.text) else math.nan
    if not math.isfinite(number):
        raise ContentError(f"{cell}; it must be a finite number, with no unit and no grouping.")
    return number


def _require_one_decimal_mark(cells: list[_Cell]) -> None:
    point, comma = (next((cell for cell in cells if mark in cell.text), None) for mark in ".,")
    if point and comma:
        raise ContentError(
            f"{point}, but {comma}, so one of the two marks may group thousands. Use one decimal "
            "mark throughout."
        )


def _refuse_thousands(cells: list[_Cell], delimiter: str) -> None:
    """Among whole degrees, 1,080 may be three turns. So may 1.080, where semicolons are used."""
    marked = [cell for cell in cells if "," in cell.text or "." in cell.text]
    if not marked or ("." in marked[0].text and delimiter != ";"):
        return
    has_whole = any(cell.text.lstrip("+-0").isdigit() for cell in cells)
    if has_whole and all(_THOUSANDS.fullmatch(cell.text) for cell in marked):
        raise ContentError(
            f"{marked[0]}, which may be a decimal or thousands. Write it with a fourth decimal, "
            "or with no grouping."
        )


def _listed(names: Sequence[str]) -> str:
    return some_of([repr(name) for name in names], 12)
