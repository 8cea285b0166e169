"""Saving and loading reports."""

from __future__ import annotations

import contextlib
import csv
import errno
import os
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from octcollide.analysis import json_format, page
from octcollide.errors import LoadError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.analysis.records import Records, Setup
    from octcollide.analysis.report import Report

# A spreadsheet runs a cell that starts with one of these as a formula, and hides an apostrophe.
_NOT_PLAIN_TEXT = tuple("=+-@'\uff1d\uff0b\uff0d\uff20")


def save(report: Report, path: str | os.PathLike[str]) -> None:
    """Write a whole report in the format that the path's suffix names."""
    destination = require_savable(path)
    with _replacing(destination) as file:
        _WRITERS[destination.suffix.lower()](report, file)


def load(path: str | os.PathLike[str]) -> tuple[Records, Setup]:
    """Read a report's JSON."""
    source = _as_path(path)
    if source.is_dir():
        raise LoadError(f"Cannot read {str(source)!r}: it is a folder. Pass a .json report.")
    try:
        return json_format.read(source.read_bytes())
    except (ValueError, OverflowError) as error:
        raise LoadError(f"Cannot read {str(source)!r}: {str(error).rstrip('.')}.") from None


def require_savable(path: str | os.PathLike[str]) -> Path:
    """Refuse a path that names no format or has no folder, as can be known before any work."""
    destination = _as_path(path)
    if destination.suffix.lower() not in _WRITERS:
        raise ValueError(
            f"A report cannot be saved as {str(destination)!r}; the name must end in .csv, .json "
            "or .html."
        )
    require_writable(destination)
    return destination


def require_writable(destination: Path) -> None:
    """Refuse a path at which no ordinary file can be put."""
    if not destination.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(destination.parent))
    if destination.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(destination))
    if destination.exists() and not destination.is_file():  # Saving would destroy a pipe or device.
        raise OSError(errno.EINVAL, "Not an ordinary file", str(destination))


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is of type {type(path).__name__}; it must be a string or a Path.")
    return Path(path)


@contextlib.contextmanager
def _replacing(path: Path) -> Iterator[TextIO]:
    """Give a file that takes the place of `path`, in one step, once it is complete."""
    final = Path(os.path.realpath(path))
    draft = final.with_name(f".octcollide-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="") as file:
            with contextlib.suppress(OSError):  # There is no file yet, or no modes on this disk.
                draft.chmod(final.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _write_json(report: Report, file: TextIO) -> None:
    json_format.write(report._records, report._setup, file)


def _write_csv(report: Report, file: TextIO) -> None:
    columns = {heading: column.tolist() for heading, column in report._flat_columns().items()}
    for side in "ab":
        columns[side] = [_as_plain_text(name) for name in columns[side]]
    columns["units"] = [report.units] * len(report)
    if not all(name.isascii() for name in report._setup.names):
        file.write("\N{BYTE ORDER MARK}")  # Without it, Excel assumes a local encoding.
    csv.writer(file).writerow(columns)
    # Names are always quoted, since some spreadsheets also split cells at semicolons and tabs.
    rows = ([x if x == x else None for x in row] for row in zip(*columns.values(), strict=True))
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def _as_plain_text(name: str) -> str:
    return f"'{name}" if name.lstrip().startswith(_NOT_PLAIN_TEXT) else name


def _write_html(report: Report, file: TextIO) -> None:
    file.write(page.render(report))


_WRITERS = {".csv": _write_csv, ".json": _write_json, ".html": _write_html}
