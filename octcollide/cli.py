"""The ``octcollide`` command."""

from __future__ import annotations

import argparse
import io
import os
import sys
import traceback
from typing import TYPE_CHECKING, NoReturn

from octcollide import demo, inventory
from octcollide.analysis import check, load_report
from octcollide.analysis.files import require_savable
from octcollide.io.loading import StatedUnits, common_units, load_with_units
from octcollide.runtime import __version__

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from octcollide.scene import Scene

_PASSED, _FAILED, _BAD_INPUT, _INTERNAL_ERROR = 0, 1, 2, 3
# What shells report for a command that SIGINT ended.
_INTERRUPTED = 130

# Loading's errors advise a caller in Python. This is the same advice for the command line.
_REWORDINGS = {
    "Choose one with units=.": "Choose one with --units.",
    "file_type must be": "the file's extension must be",
}


class _Parser(argparse.ArgumentParser):
    """Reports a malformed command in one line, like any other bad input."""

    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"octcollide: error: {message}. See '{self.prog} --help'.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and give its exit status."""
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A part's name may be in any script.
    try:
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED
    except (ValueError, OSError, MemoryError) as error:
        print(f"octcollide: error: {_one_line(error)}", file=sys.stderr)
        return _BAD_INPUT
    except Exception:  # Python would exit with 1, which a script takes for a failed check.
        traceback.print_exc()
        print("octcollide: internal error: the traceback above says where.", file=sys.stderr)
        return _INTERNAL_ERROR
    return status


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="octcollide", description="Collision analysis of triangle meshes.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)

    def command(
        name: str, run: Callable[[argparse.Namespace], int], summary: str
    ) -> argparse.ArgumentParser:
        # Without abbreviations, a new option can never break a script.
        own = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        own.set_defaults(run=run)
        return own

    checking = command("check", _check, "report the parts that clash, touch or come too close")
    _add_files(checking)
    _add_check_options(checking)
    _add_files(command("info", _info, "list the parts, their triangles, and which are open"))
    command("demo", _demo, "run vertex rays, falling balls and a clash check on generated shapes")
    return parser


def _add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="an assembly, or its parts")
    parser.add_argument(
        "--units",
        metavar="U",
        help="such as mm: files that state a unit are converted, and the rest taken to be in it",
    )


def _add_check_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The exit status is 0 if the check passes, 1 if it fails, 2 if the input is bad, and 3 "
        "after an internal error."
    )
    parser.add_argument(
        "--against",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="test each part against the parts of these files, and not against its own fellows",
    )
    parser.add_argument(
        "--tolerance",
        metavar="L|auto",
        help="forgive overlaps up to a length such as 0.1mm, or with auto those that the facets of "
        "curved surfaces explain (default: forgive rounding only)",
    )
    parser.add_argument(
        "--clearance", metavar="L", default=0.0, help="also fail parts that are closer than this"
    )
    parser.add_argument(
        "--ignore",
        nargs=2,
        action="append",
        default=[],
        metavar=("A", "B"),
        help="leave out a pair of names, groups or patterns with * and ?; may be repeated",
    )
    parser.add_argument(
        "--baseline", metavar="OLD.json", help="fail only on what is new or worse since this report"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="OUT",
        help="save the report as .json, .csv or .html; may be repeated",
    )


def _check(arguments: argparse.Namespace) -> int:
    for path in arguments.output:
        require_savable(path)
    baseline = None if arguments.baseline is None else load_report(arguments.baseline)
    scene, stated = load_with_units(arguments.files, units=arguments.units)
    other = None
    if arguments.against:
        other, stated_by_other = load_with_units(arguments.against, units=arguments.units)
        stated += stated_by_other
    unit_doubt = None if arguments.units else _missing_units(stated)
    report = check(
        scene,
        other,
        tolerance=arguments.tolerance,
        clearance=arguments.clearance,
        ignore=arguments.ignore,
    )
    verdict = report if baseline is None else report.compare(baseline)
    for path in arguments.output:
        report.save(path)
    _show(str(verdict))
    _warn(_lone_part(scene, other), unit_doubt)
    return _PASSED if verdict.ok else _FAILED


def _lone_part(scene: Scene, other: Scene | None) -> str | None:
    """Say so if a pass means only that there was nothing to test."""
    if other is not None or len(scene.names) > 1:
        return None
    return (
        "There is only one part, so no pair was checked. Pass a file for each part, or a format "
        "that keeps parts apart, such as GLB or 3MF."
    )


def _missing_units(stated: StatedUnits) -> str | None:
    """Say so if only some files state a unit. Files that state different ones are refused."""
    common_units(stated)
    silent = [label for label, units in stated if units is None]
    if len(silent) in (0, len(stated)):
        return None
    label, units = next(pair for pair in stated if pair[1] is not None)
    rest = f" and {len(silent) - 1:,} more" if len(silent) > 1 else ""
    return (
        f"{label} is in {units}, but no unit is known for {silent[0]}{rest}, so all were taken to "
        f"be in {units}. If that is wrong, name the missing unit with --units."
    )


def _info(arguments: argparse.Namespace) -> int:
    scene, stated = load_with_units(arguments.files, units=arguments.units)
    _show(inventory.describe(scene))
    _warn(None if arguments.units else _missing_units(stated))
    return _PASSED


def _demo(arguments: argparse.Namespace) -> int:
    for section in demo.sections():
        _show(section)
    return _PASSED


def _show(text: str) -> None:
    """Print. If the reader has gone, as ``head`` does, that must not change the exit status."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # Python flushes once more at exit, which would fail in turn.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _warn(*doubts: str | None) -> None:
    for doubt in filter(None, doubts):
        print(f"octcollide: warning: {doubt}", file=sys.stderr)


def _one_line(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.filename is not None:
        message = f"{str(error.filename)!r}: {error.strerror}."
    elif isinstance(error, MemoryError):
        message = f"Out of memory: {message}" if message else "Out of memory."
    for in_python, on_command_line in _REWORDINGS.items():
        message = message.replace(in_python, on_command_line)
    return " ".join(message.splitlines())
