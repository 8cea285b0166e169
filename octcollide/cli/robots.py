"""A robot on the command line: its options, its path and its obstacles."""

from __future__ import annotations

import math
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.units import factor
from octcollide._base.wording import some_of
from octcollide.cli import inputs
from octcollide.cli.output import warn
from octcollide.cli.path_file import read_path
from octcollide.errors import LoadError, LoadWarning
from octcollide.robots.poses import pose_matrix
from octcollide.robots.robot import Robot, load_robot
from octcollide.scene import Scene
from octcollide.scene.conversion import convert

if TYPE_CHECKING:
    import argparse

    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats

_SUFFIXES = (".urdf", ".xacro")
_OPTIONS = ("srdf", "package", "geometry", "path", "base", "degrees", "self_clearance")

# In metres. Few robot cells reach this far, and nearly all do if millimetres are read as metres.
_FARTHEST_WITHOUT_UNIT = 50.0


def add_options(parser: argparse.ArgumentParser, *, with_path: bool) -> None:
    group = parser.add_argument_group("for a robot, where FILE is one .urdf or .xacro")
    group.add_argument("--srdf", metavar="FILE", help="leave out the pairs that this disables")
    group.add_argument(
        "--package",
        action="append",
        metavar="NAME=DIR",
        help="the folder that package://NAME stands for; may be repeated",
    )
    group.add_argument(
        "--geometry",
        choices=["collision", "visual"],
        help="which of the links' shapes to load (default: collision)",
    )
    if not with_path:
        return
    group.add_argument(
        "--path",
        metavar="Q.csv",
        help="a header of joint names and a row for each pose, in radians and metres; the motion "
        "between the rows is checked too",
    )
    group.add_argument(
        "--base",
        nargs=6,
        type=float,
        metavar=("X", "Y", "Z", "ROLL", "PITCH", "YAW"),
        help="where the root link stands, in metres and radians, as a URDF's xyz and rpy",
    )
    group.add_argument(
        "--degrees",
        action="store_true",
        default=None,
        help="the path's turning joints and the angles of --base are in degrees",
    )
    group.add_argument(
        "--self-clearance",
        metavar="L",
        help="also fail the robot's own links if closer than this; --clearance is for obstacles",
    )


def is_given(arguments: argparse.Namespace) -> bool:
    """Tell whether the command is about a robot, and refuse one that is so only in part."""
    files = arguments.files
    if robot := next(filter(_is_robot, getattr(arguments, "against", None) or ()), None):
        raise ValueError(f"{robot!r} is a robot, which goes first: --against takes its obstacles.")
    robot = next(filter(_is_robot, files), None)
    if robot and len(files) > 1:
        raise ValueError(
            f"{robot!r} is a robot, which must be the only FILE. To check it, give its obstacles "
            "with --against."
        )
    given = [name for name in _OPTIONS if getattr(arguments, name, None) is not None]
    if given and not robot:
        raise ValueError(
            f"--{given[0].replace('_', '-')} is for a robot, but {files[0]!r} is not a .urdf or "
            ".xacro file."
        )
    return robot is not None


def load(arguments: argparse.Namespace) -> Robot:
    """Load the robot in silence: it keeps its warnings, for the report or `info` to give."""
    packages = _packages(arguments.package or [])
    with warnings.catch_warnings(action="ignore", category=LoadWarning):
        try:
            return load_robot(
                arguments.files[0],
                srdf=arguments.srdf,
                packages=packages,
                geometry=arguments.geometry or "collision",
            )
        except LoadError as error:
            message = error._command_line_message or str(error)
            for kind in "collision", "visual":
                message = message.replace(f'geometry="{kind}"', f"--geometry {kind}")
            error._command_line_message = message
            raise


def check(arguments: argparse.Namespace, **options: Any) -> Report:
    """Check the robot's path. `options` are those that a check of parts has too."""
    if arguments.path is None:
        raise ValueError(
            "A robot is checked along a path: give --path Q.csv, with a column for each joint "
            "that 'octcollide info' lists."
        )
    _refuse_bare_lengths(arguments)
    robot, degrees = load(arguments), bool(arguments.degrees)
    if not robot.joints:
        raise ValueError(f"{arguments.files[0]!r} has no joint that moves, so it has no path.")
    path = read_path(arguments.path, robot.joints, degrees=degrees)
    if degrees:
        path = np.where(turns(robot), np.radians(path), path)
    base = None if arguments.base is None else _base(arguments.base, degrees)
    obstacles = None
    if arguments.against:
        obstacles = _obstacles(arguments, base)
    elif arguments.clearance:
        warn("--clearance is for obstacles, and there are none. See --self-clearance.")
    own = arguments.self_clearance or 0.0
    return robot.check(path, obstacles, base=base, self_clearance=own, **options)


def turns(robot: Robot) -> list[bool]:
    """Tell which of the robot's `joints` turn. The rest slide."""
    linkage = robot._linkage
    frame_of = dict(zip(linkage.joint_names, linkage.frames[1:], strict=False))
    return [frame_of[joint].kind == "revolute" for joint in robot.joints]


def _is_robot(name: str) -> bool:
    return Path(name).suffix.lower() in _SUFFIXES


def _packages(entries: list[str]) -> dict[str, str]:
    packages: dict[str, str] = {}
    for entry in entries:
        name, _, folder = entry.partition("=")
        if not name or not folder:
            raise ValueError(f"--package is {entry!r}; it must be NAME=DIR.")
        if not Path(folder).expanduser().is_dir():
            raise ValueError(f"--package is {entry!r}, but {folder!r} is not a folder.")
        if packages.setdefault(name, folder) != folder:
            raise ValueError(f"--package gives two folders for {name!r}. Keep one.")
    return packages


def _refuse_bare_lengths(arguments: argparse.Namespace) -> None:
    """Beside --units mm, a tolerance of 0.1 is likely not meant as the 0.1 m that it would be."""
    if arguments.units is None or factor(arguments.units, "m") == 1:
        return
    for option, given, _ in inputs.bare_lengths(arguments):
        raise ValueError(
            f"{option} is {given}, which could be in the robot's metres or in --units. Write "
            f"{given}m or {given}{arguments.units}."
        )


def _base(numbers: list[float], degrees: bool) -> Floats:
    if not all(map(math.isfinite, numbers)):
        raise ValueError(f"--base is {' '.join(map(str, numbers))}; all must be finite.")
    roll, pitch, yaw = map(math.radians, numbers[3:]) if degrees else numbers[3:]
    return pose_matrix(numbers[:3], roll, pitch, yaw)


def _obstacles(arguments: argparse.Namespace, base: Floats | None) -> Scene:
    """Load files in metres. Those that state no unit are in `units`, or else taken for metres."""
    units = arguments.units
    scene, stated = inputs.load(arguments.against, arguments, units or "m")
    warn(*inputs.lengths_in_doubt(arguments, scene))
    if units is not None:
        rows: list[Any] = scene._rows()
        return Scene._from_rows(convert(rows, scale=factor(units, "m")), "m", scene._provenance)
    if silent := [label for label, each in stated if each is None]:
        unknown = f"No unit is stated by {some_of(silent)}"
        reach = np.abs(scene.bounds - (0 if base is None else base[:3, 3])).max()
        if reach > _FARTHEST_WITHOUT_UNIT:
            raise ValueError(
                f"{unknown}, and in metres the obstacles would reach {reach:,.0f} m from the "
                "robot. Give the unit, as in --units mm or --units m."
            )
        warn(f"{unknown}, so metres were assumed. Name the unit with --units.")
    return scene
