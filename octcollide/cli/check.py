"""``octcollide check``: the clash report."""

import argparse

from octcollide._base.sources import AXES
from octcollide.analysis import Rule, check, load_report
from octcollide.analysis.formats.files import is_page, require_savable
from octcollide.analysis.rules.files import read_rules
from octcollide.cli import robots
from octcollide.cli.inputs import lengths_in_doubt, load, missing_units
from octcollide.cli.output import FAILED, PASSED, show, warn
from octcollide.scene import Scene
from octcollide.scene.patterns import only


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The exit status is 0 if the check passes, 1 if it fails, 2 if the input is bad, and 3 "
        "after an internal error."
    )
    parser.add_argument(
        "--against",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="test each part against the parts of these files instead; for a robot, the obstacles",
    )
    parser.add_argument(
        "--tolerance",
        metavar="L|auto",
        help="forgive overlaps up to a length such as 0.1mm, or with auto those that the facets of "
        "curved surfaces explain (default: forgive rounding only)",
    )
    parser.add_argument(
        "--clearance",
        metavar="L",
        default=0.0,
        help="also fail parts that touch, or are closer than this",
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
        "--ignore-only",
        nargs=2,
        action="append",
        default=[],
        metavar=("A", "B"),
        help="as --ignore, but for those objects alone, without their descendants",
    )
    parser.add_argument(
        "--ignore-within",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out the pairs inside each group that matches, such as a bought subassembly; "
        "may be repeated",
    )
    parser.add_argument(
        "--rules",
        action="append",
        default=[],
        metavar="FILE",
        help="a TOML file of [[rule]] tables, with other settings for some pairs; may be repeated",
    )
    parser.add_argument(
        "--volumes", action="store_true", help="measure the volume that clashing parts share"
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="also fail on any warning of the report and, with --baseline, on parts that are gone",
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
        help="save the report as .json, .csv, .html or .bcf; may be repeated",
    )
    parser.add_argument(
        "--up",
        type=str.lower,
        choices=AXES,
        metavar="AXIS",
        help="x, y or z: which way is up in pictures (default: as the files state, or else z)",
    )
    robots.add_options(parser, with_path=True)


def run(arguments: argparse.Namespace) -> int:
    for path in arguments.output:
        require_savable(path)
    baseline = None if arguments.baseline is None else load_report(arguments.baseline)
    arguments.rules = [rule for path in arguments.rules for rule in read_rules(path)]
    arguments.rules += [Rule(each, within=True, ignore=True) for each in arguments.ignore_within]
    options = {
        "tolerance": arguments.tolerance,
        "clearance": arguments.clearance,
        "ignore": [*arguments.ignore, *((only(a), only(b)) for a, b in arguments.ignore_only)],
        "rules": arguments.rules,
        "volumes": arguments.volumes,
        "strict": arguments.strict,
    }
    doubts: list[str | None] = []
    if robots.is_given(arguments):
        report = robots.check(arguments, **options)
    else:
        scene, stated = load(arguments.files, arguments, arguments.units)
        other = None
        if arguments.against:
            other, stated_by_other = load(arguments.against, arguments, arguments.units)
            stated += stated_by_other
        doubts = [_lone_part(scene, other), None if arguments.units else missing_units(stated)]
        doubts += lengths_in_doubt(arguments, scene, other)
        report = check(scene, other, **options)
    if arguments.up and report._background is not None:
        report._background = report._background._replace(up=arguments.up)
    verdict = report if baseline is None else report.compare(baseline)
    for path in arguments.output:
        (verdict if is_page(path) else report).save(path)
    show(str(verdict))
    warn(*doubts)
    return PASSED if verdict.ok else FAILED


def _lone_part(scene: Scene, other: Scene | None) -> str | None:
    """Say so if a pass means only that there was nothing to test."""
    if other is not None or len(scene.names) > 1:
        return None
    return (
        "There is only one part, so no pair was checked. Pass a file for each part, a format "
        "that keeps parts apart, such as GLB or 3MF, or --split-bodies."
    )
