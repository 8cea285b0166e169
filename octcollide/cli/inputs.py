"""The files that a command is given, and their units."""

import argparse
import contextlib
import itertools
from collections.abc import Iterable, Iterator

from octcollide._base.units import factor
from octcollide._base.wording import joined
from octcollide.io.loading import StatedUnits, common_units, load_with_units
from octcollide.scene import Scene


def add_files(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="an assembly, its parts, or a robot"
    )
    parser.add_argument(
        "--units",
        metavar="U",
        help="such as mm: files that state a unit are converted, and the rest taken to be in it",
    )
    parser.add_argument(
        "--deflection",
        metavar="L",
        help="how far triangles may depart from the exact surfaces of STEP, IGES and IFC "
        "(default: 0.01mm, and more for large parts; for IFC, 0.1mm)",
    )
    parser.add_argument(
        "--split-bodies",
        action="store_true",
        help="make a part of each body, as for an assembly that was saved as one STL",
    )


def load(
    files: list[str], arguments: argparse.Namespace, units: str | None
) -> tuple[Scene, StatedUnits]:
    return load_with_units(
        files, units=units, deflection=arguments.deflection, split_bodies=arguments.split_bodies
    )


def bare_lengths(arguments: argparse.Namespace) -> Iterator[tuple[str, str, float]]:
    """Give the option, the text and the value of each length that has no unit and is not 0.

    Of the rules, only the first such length is given.
    """
    names = "tolerance", "clearance", "self_clearance", "deflection"
    yield from _bare((f"--{n.replace('_', '-')}", getattr(arguments, n, None)) for n in names)
    rules = enumerate(getattr(arguments, "rules", ()), 1)
    of_rules = ((f"Rule {i}'s {n}", getattr(rule, n)) for i, rule in rules for n in names[:2])
    yield from itertools.islice(_bare(of_rules), 1)


def _bare(lengths: Iterable[tuple[str, float | str | None]]) -> Iterator[tuple[str, str, float]]:
    for label, given in lengths:
        with contextlib.suppress(ValueError):
            if length := float(given or 0):
                yield label, str(given).strip(), length


def lengths_in_doubt(arguments: argparse.Namespace, *scenes: Scene | None) -> list[str]:
    """Say how each bare length was taken, if a file was drawn in another unit than its scene."""
    loaded = [scene for scene in scenes if scene is not None]
    units = next((scene.units for scene in loaded if scene.units), None)
    if units is None or arguments.units:
        return []
    drawn_in = dict.fromkeys(each for scene in loaded for each in scene._provenance.drawn_in)
    if not (others := [each for each in drawn_in if factor(each, units) != 1]):
        return []
    doubts = []
    for option, given, length in bare_lengths(arguments):
        example = others[0] if "*" not in others[0] else "mm"
        doubts.append(
            f"{option} {given} was taken as {given} {units}, which is "
            f"{length * factor(units, example):g} {example}, though the model was drawn in "
            f"{joined(others)}. Give a length its unit, as in {given}{example}."
        )
    return doubts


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
