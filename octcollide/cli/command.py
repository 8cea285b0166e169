"""Parsing the command line, running a command, and turning its errors into exit statuses."""

from __future__ import annotations

import argparse
import io
import sys
import traceback
from typing import TYPE_CHECKING, NoReturn

from octcollide.cli import check, demo, info, robots
from octcollide.cli.inputs import add_files
from octcollide.cli.output import BAD_INPUT, INTERNAL_ERROR, INTERRUPTED, complain, flush
from octcollide.errors import LoadError
from octcollide.runtime import __version__

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class _Parser(argparse.ArgumentParser):
    """Reports a malformed command in one line, like any other bad input."""

    def error(self, message: str) -> NoReturn:
        complain(f"octcollide: error: {message}. See '{self.prog} --help'.")
        self.exit(BAD_INPUT)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and give its exit status."""
    try:
        return _run(_parser().parse_args(argv))
    finally:
        flush()


def _run(arguments: argparse.Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.closed:
        sys.stdout.reconfigure(errors="backslashreplace")  # A part's name may be in any script.
    try:
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        complain("Interrupted.")
        return INTERRUPTED
    except (ValueError, OSError, MemoryError, ImportError) as error:
        complain(f"octcollide: error: {_one_line(error)}")
        return BAD_INPUT
    except Exception:  # Python would exit with 1, which a script takes for a failed check.
        complain(traceback.format_exc().rstrip())
        complain("octcollide: internal error: the traceback above says where.")
        return INTERNAL_ERROR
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

    checking = command("check", check.run, "report the parts that clash, touch or come too close")
    add_files(checking)
    check.add_options(checking)
    listing = command("info", info.run, "list the parts and groups, and a robot's joints")
    add_files(listing)
    robots.add_options(listing, with_path=False)
    command(
        "demo", demo.run, "run vertex rays, falling balls and a clash check on generated shapes"
    )
    return parser


def _one_line(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.filename is not None:
        message = f"{str(error.filename)!r}: {error.strerror}."
    elif isinstance(error, MemoryError):
        message = f"Out of memory: {message}" if message else "Out of memory."
    elif isinstance(error, LoadError):
        message = error._command_line_message or message
    return " ".join(message.splitlines())
