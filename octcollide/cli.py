"""The ``octcollide`` command."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from octcollide import demo
from octcollide.runtime import info

if TYPE_CHECKING:
    from collections.abc import Sequence

# What shells report for a command that SIGINT ended.
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and give its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return _INTERRUPTED
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="octcollide", description="Collision analysis of triangle meshes."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {info()['version']}")
    commands = parser.add_subparsers(title="commands", dest="command", required=True)

    summary = "run vertex rays and falling balls on generated shapes, and print the rates"
    commands.add_parser("demo", help=summary, description=summary).set_defaults(run=_demo)
    return parser


def _demo(arguments: argparse.Namespace) -> int:
    demo.run()
    return 0
