"""Saving and loading reports."""

from __future__ import annotations

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from octcollide._base.paths import as_path, replacing, require_writable
from octcollide.analysis.formats import csv_format, json_format
from octcollide.errors import LoadError

if TYPE_CHECKING:
    from octcollide.analysis.comparison import Comparison
    from octcollide.analysis.records import Records, Setup
    from octcollide.analysis.report import Report


def save(report: Report, path: str | os.PathLike[str]) -> None:
    """Write a whole report in the format that the path's suffix names."""
    destination = require_savable(path)
    with replacing(destination) as file:
        _WRITERS[destination.suffix.lower()](report, file)


def save_comparison(changes: Comparison, path: str | os.PathLike[str]) -> None:
    destination = as_path(path)
    if not is_page(destination):
        raise ValueError(
            f"A comparison cannot be saved as {str(destination)!r}; the name must end in .html. "
            "For other formats, save the later report."
        )
    require_writable(destination)
    with replacing(destination) as file:
        _write_html(changes, file)


def is_page(path: str | os.PathLike[str]) -> bool:
    return as_path(path).suffix.lower() == ".html"


def load(path: str | os.PathLike[str]) -> tuple[Records, Setup]:
    """Read a report's JSON."""
    source = as_path(path)
    if source.is_dir():
        raise LoadError(f"Cannot read {str(source)!r}: it is a folder. Pass a .json report.")
    try:
        return json_format.read(source.read_bytes())
    except (ValueError, OverflowError) as error:
        raise LoadError(f"Cannot read {str(source)!r}: {str(error).rstrip('.')}.") from None


def require_savable(path: str | os.PathLike[str]) -> Path:
    """Refuse a path that cannot be written to, as far as that can be known before any work."""
    destination = as_path(path)
    if destination.suffix.lower() not in _WRITERS:
        raise ValueError(
            f"A report cannot be saved as {str(destination)!r}; the name must end in .csv, .json "
            "or .html, or in .bcf for a BIM viewer."
        )
    if destination.suffix.lower() == ".bcf":
        importlib.import_module("octcollide.analysis.formats.bcf_format")  # It needs an extra.
    require_writable(destination)
    return destination


def _write_json(report: Report, file: TextIO) -> None:
    json_format.write(report._records, report._setup, file)


def _write_html(subject: Report | Comparison, file: TextIO) -> None:
    from octcollide.view import page

    file.write(page.render(subject))


def _write_bcf(report: Report, file: TextIO) -> None:
    from octcollide.analysis.formats import bcf_format

    file.buffer.write(bcf_format.as_bytes(report))


_WRITERS = {
    ".bcf": _write_bcf,
    ".csv": csv_format.write,
    ".json": _write_json,
    ".html": _write_html,
}
