"""The files that a command is given, and their units."""

import argparse

from octcollide.io.loading import StatedUnits, common_units


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="an assembly, its parts, or a robot"
    )
    parser.add_argument(
        "--units",
        metavar="U",
        help="such as mm: files that state a unit are converted, and the rest taken to be in it",
    )


def missing_units(stated: StatedUnits) -> str | None:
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
