"""Finding what interferes in an assembly."""

from __future__ import annotations

import dataclasses
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.flags import read_flag
from octcollide._base.lengths import read_length, read_tolerance
from octcollide.analysis.background import Background, background_of
from octcollide.analysis.doubts import Evidence, warnings_of
from octcollide.analysis.records import Setup, ids_and_tags, worst_first
from octcollide.analysis.report import Report
from octcollide.analysis.rules.files import read_rules
from octcollide.analysis.rules.matched import MatchedRules
from octcollide.analysis.running.job import Job
from octcollide.analysis.volumes import measure_volumes
from octcollide.mesh import Body, Mesh
from octcollide.scene.graph import lock
from octcollide.scene.ignoring import read_ignore
from octcollide.scene.motion import motion_of
from octcollide.scene.pair_scope import index_of, snapshots_of
from octcollide.scene.snapshot import common_pose_count
from octcollide.scene.targets import resolve, units_of

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from distributed import Client

    from octcollide._base.progress import Progress
    from octcollide.analysis.rules.files import Rules
    from octcollide.analysis.running.runner import Outcome
    from octcollide.scene.ignoring import Ignore
    from octcollide.scene.motion import Motion
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Resolved, Target


def check(
    scene: Target,
    other: Target | None = None,
    *,
    tolerance: float | str | None = None,
    clearance: float | str = 0.0,
    ignore: Ignore = (),
    rules: Rules = (),
    volumes: bool = False,
    strict: bool = False,
    continuous: bool = False,
    executor: Executor | Client | None = None,
    progress: Progress = None,
) -> Report:
    """Find the parts that clash, touch or come too close, at every pose.

    Parameters
    ----------
    scene : Target
        Each of its parts is tested against each of the rest.
    other : Target, optional
        If given, each part of `scene` is tested against each part of `other` instead.
    tolerance : None, "auto" or a length
        Depths and gaps up to this count as touching. None forgives rounding only, and ``"auto"``
        also forgives the facets of curved surfaces. A length is a number in the scene's units, or
        text such as ``"0.1mm"``. Nothing forgives a depth of over half a part's thickness.
    clearance : length
        If over 0, gaps under this are reported, and any finding fails the check.
    ignore : list of pairs
        Pairs of names, patterns or groups to leave out, in either order. A name may be shortened as
        in the summary. Each stands for its descendants too, unless it is wrapped in `only`.
    rules : list of Rule, or a path
        Other settings for some pairs, or a TOML file of ``[[rule]]`` tables with the keys of
        `Rule`. `ignore` overrides them.
    volumes : bool
        Whether to measure the volume that each two closed parts share where they clash.
    strict : bool
        Whether any of the report's `warnings` fails it.
    continuous : bool
        Whether to prove the motion between poses too, as `sweep` does. Parts that move against each
        other must then stay apart, so that any finding of theirs fails the check.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Workers to share the pairs among. The report is the same.
    progress : None, bool or function
        None shows a bar after a second, in a terminal or a notebook. A function is called with
        ``(done, total)`` on the calling thread.

    Examples
    --------
    >>> import octcollide as oc
    >>> scene = oc.Scene(units="mm")
    >>> _ = scene.add("plate", oc.Mesh(*oc.shapes.box([0, 0, 0], [40, 40, 5])))
    >>> _ = scene.add("block", oc.Mesh(*oc.shapes.box([10, 10, 4.75], [20, 20, 15])))
    >>> report = oc.check(scene)
    >>> report.ok, report[0].kind, report[0].depth
    (False, 'overlap', 0.25)
    >>> oc.check(scene, tolerance="0.3mm").ok
    True
    """
    from octcollide.analysis.running.runner import Runner  # Its imports are slow to load.

    strict, continuous = read_flag(strict, "strict"), read_flag(continuous, "continuous")
    volumes, runner = read_flag(volumes, "volumes"), Runner(executor, progress)
    ignore, rules = read_ignore(ignore), read_rules(rules)
    scene = resolve(scene, "scene")
    if other is None and isinstance(scene, Mesh | Body):
        warnings.warn(
            "One mesh has no pair of parts to check, so nothing is found. load_scene(path) keeps "
            "a file's parts apart, and self_intersections(mesh) tests a mesh against itself.",
            stacklevel=2,
        )
    other = None if other is None else resolve(other, "other")
    with lock:  # so that the snapshots, the index and the motion are of one moment
        first, second = snapshots_of(scene, other)
        units = _common_units(scene, other)
        index = index_of(scene, other) if ignore or rules else None
        background = background_of(scene, other)
        pose_count = common_pose_count(
            ("scene", first.pose_count), ("other", None if second is None else second.pose_count)
        )
        motion = (
            motion_of([(scene, first), (other, second)], pose_count or 0) if continuous else None
        )
    tolerance, clearance = (
        read_tolerance(tolerance, units),
        read_length(clearance, "clearance", units),
    )
    other_start = None if second is None else first.size
    matched = MatchedRules(rules, ignore, index, units, other_start)
    job = Job(
        first, second, pose_count, tolerance, clearance, matched.filter, motion, matched.limits
    )
    parts = first if second is None else first.followed_by(second)
    return report_of(
        runner.run([job], parts.size),
        parts,
        matched,
        motion,
        background,
        volumes,
        other_start=other_start,
        units=units,
        tolerance=tolerance,
        clearance=clearance,
        pose_count=pose_count,
        strict=strict,
    )


def report_of(
    outcome: Outcome,
    parts: Snapshot[str],
    matched: MatchedRules,
    motion: Motion | None,
    background: Background,
    volumes: bool,
    **settings: Any,
) -> Report:
    """`settings` are the fields of a `Setup` that do not follow from the rest."""
    number_of = {mesh: number for number, mesh in enumerate(dict.fromkeys(parts.meshes))}
    # Solidity takes work to find out, and only matters for the parts that were judged.
    judged = np.flatnonzero(np.bincount(outcome.judged.ravel())).tolist()
    setup = Setup(
        names=tuple(parts.names),
        meshes=tuple(map(number_of.__getitem__, parts.meshes)),
        surfaces=tuple(part for part in judged if not parts.meshes[part].solid),
        ignored=len(outcome.left_out),
        continuous=motion is not None,
        parents=background.parents,
        rules=tuple(rule._by_name() for rule in matched.rules),
        **ids_and_tags(background.metadata),
        **settings,
    )
    evidence = Evidence(
        setup=setup,
        parts=parts,
        judged=outcome.judged,
        left_out=outcome.left_out,
        ignored=matched.ignored,
    )
    records, forgiven = worst_first(outcome.records), outcome.forgiven
    failing = records[setup.fails(records)]
    forgiven = forgiven[~np.isin(setup.pair_keys(forgiven), setup.pair_keys(failing))]
    setup = dataclasses.replace(
        setup,
        warnings=(
            *background.warnings,
            *warnings_of(evidence),
            *matched.warnings(forgiven, setup.pair_labels),
        ),
        effects=matched.effects(outcome.left_out, forgiven, failing),
    )
    if volumes:
        measure_volumes(records, parts)
    return Report._of(records, setup, parts, motion, background)


def _common_units(scene: Resolved, other: Resolved | None) -> str | None:
    ours, theirs = units_of(scene), None if other is None else units_of(other)
    if ours and theirs and ours != theirs:
        raise ValueError(
            f"scene is in {ours} but other is in {theirs}. Load both in one unit, as in "
            f"load_scene(path, units={ours!r})."
        )
    return ours or theirs
