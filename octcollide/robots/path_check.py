"""The continuous check of a robot's path."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.flags import read_flag
from octcollide._base.lengths import read_length, read_tolerance
from octcollide._base.names import unique
from octcollide._base.wording import some_of
from octcollide.analysis.background import background_of
from octcollide.analysis.checking import report_of
from octcollide.analysis.rules.files import read_rules
from octcollide.analysis.rules.matched import MatchedRules
from octcollide.analysis.running.job import Job
from octcollide.analysis.running.runner import Runner
from octcollide.matrices import IDENTITY
from octcollide.robots.linkage import LONE_OBSTACLE
from octcollide.scene.frames import FrameList
from octcollide.scene.graph import lock
from octcollide.scene.ignoring import read_ignore
from octcollide.scene.metadata import Provenance
from octcollide.scene.motion import Motion, moving_parts
from octcollide.scene.pair_scope import index_of
from octcollide.scene.snapshot import Snapshot, common_pose_count
from octcollide.scene.targets import snapshot_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats
    from octcollide.robots.linkage import Linkage
    from octcollide.scene.targets import Resolved

# A position may pass a limit by this much unremarked, as one that was printed to six places does.
_LIMIT_ROUNDING = 1e-6


def check_path(
    linkage: Linkage,
    limits: Floats,
    load_warnings: tuple[str, ...],
    path: ArrayLike,
    obstacles: Resolved | None,
    base: Floats | None,
    file_name: str,
    **options: Any,
) -> Report:
    """The robot's own pairs are one job and its obstacles another, as their clearances differ."""
    runner = Runner(options["executor"], options["progress"])
    ignore, rules = read_ignore(options["ignore"]), read_rules(options["rules"])
    strict, volumes = (read_flag(options[flag], flag) for flag in ("strict", "volumes"))
    tolerance = read_tolerance(options["tolerance"], "m")
    clearance = read_length(options["clearance"], "clearance", "m")
    self_clearance = read_length(options["self_clearance"], "self_clearance", "m")
    robot = linkage.scene(path, base, "path")
    robot._provenance = Provenance(sources=((file_name, None),))
    positions = np.array(path, float)
    root = linkage.frames[0]._replace(kind="fixed", matrix=IDENTITY if base is None else base)
    frames = FrameList((root, *linkage.frames[1:]))
    own_frames = tuple(frames.frames)
    with lock:
        first = snapshot_of(robot, "a")
        background = background_of(robot, obstacles)
        second = None if obstacles is None else snapshot_of(obstacles, LONE_OBSTACLE)
        index = index_of(robot, obstacles, LONE_OBSTACLE) if ignore or rules else None
        movers = (
            []
            if obstacles is None or second is None
            else moving_parts(frames, obstacles, second, first.size)
        )
    pose_count = common_pose_count(
        ("path", len(positions) if positions.ndim == 2 else None),
        ("base", len(root.matrix) if root.matrix.ndim == 3 else None),
        ("obstacles", None if second is None else second.pose_count),
    )
    steps = np.tile(positions, (pose_count or 0, 1)) if positions.ndim == 1 else positions
    matched = MatchedRules(rules, ignore, index, "m", first.size, linkage.pairs)
    motion = Motion(own_frames, linkage.parts, steps, linkage.joints, linkage.pairs)
    jobs, parts = (
        [
            Job(
                first,
                None,
                first.pose_count,
                tolerance,
                self_clearance,
                matched.filter,
                motion,
                matched.limits,
            )
        ],
        first,
    )
    if second is not None:
        motion = Motion(tuple(frames.frames), (*linkage.parts, *movers), steps, linkage.joints)
        jobs.append(
            Job(
                first,
                second,
                common_pose_count(("", first.pose_count), ("", second.pose_count)),
                tolerance,
                clearance,
                matched.filter,
                motion,
                matched.limits,
            )
        )
        both = first.followed_by(second)
        parts = Snapshot(unique(both.names), both.meshes, both.matrices)
    warnings = *load_warnings, _beyond_limits(linkage.joints, limits, np.atleast_2d(positions))
    if second is None and not len(linkage.pairs) and first.size > 1:
        warnings += (
            "There is no pair of parts to test, since the robot has none and no obstacles.",
        )
    return report_of(
        runner.run(jobs, parts.size),
        parts,
        matched,
        motion,
        background._replace(warnings=(*filter(None, warnings), *background.warnings)),
        volumes,
        other_start=None,
        units="m",
        tolerance=tolerance,
        clearance=clearance if second is not None else 0.0,
        pose_count=pose_count,
        strict=strict,
        robot_parts=first.size,
        self_clearance=self_clearance,
    )


def _beyond_limits(joints: tuple[str, ...], limits: Floats, path: Floats) -> str:
    is_beyond = (path < limits[:, 0] - _LIMIT_ROUNDING) | (path > limits[:, 1] + _LIMIT_ROUNDING)
    phrases = []
    for column in np.flatnonzero(is_beyond.any(axis=0)):
        pose, (low, high) = is_beyond[:, column].argmax(), limits[column]
        phrases.append(
            f"{joints[column]} ({path[pose, column]:g} at pose {pose}, outside {low:g} to {high:g})"
        )
    if not phrases:
        return ""
    return f"The path leaves the limits of {some_of(phrases)}. These are radians and metres."
