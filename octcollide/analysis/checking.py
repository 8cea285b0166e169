"""Finding what interferes in an assembly."""

from __future__ import annotations

import contextlib
import dataclasses
import warnings
from typing import TYPE_CHECKING

import numpy as np

from octcollide.analysis.doubts import Evidence, warnings_of
from octcollide.analysis.ignoring import IgnoredPairs, read_rules
from octcollide.analysis.lengths import read_length, read_tolerance
from octcollide.analysis.records import RECORD, Setup, worst_first
from octcollide.analysis.report import Report
from octcollide.analysis.running.job import Job, interleaved
from octcollide.analysis.running.progress import Meter, Progress
from octcollide.matrices import Integers
from octcollide.mesh import Body, Mesh
from octcollide.scene.graph import lock
from octcollide.scene.snapshot import common_pose_count
from octcollide.scene.subtree_index import SubtreeIndex
from octcollide.scene.targets import require_disjoint, resolve, snapshot_of, units_of

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from concurrent.futures import Executor

    from distributed import Client

    from octcollide.scene import SceneObject
    from octcollide.scene.patterns import Only
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Resolved, Target


def check(
    scene: Target,
    other: Target | None = None,
    *,
    tolerance: float | str | None = None,
    clearance: float | str = 0.0,
    ignore: Iterable[Sequence[str | SceneObject | Only]] = (),
    strict: bool = False,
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
    strict : bool
        Whether any of the report's `warnings` fails it.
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
    from octcollide.analysis.running.executors import runner_for  # Its imports are slow to load.

    if not isinstance(strict, bool | np.bool_):
        raise TypeError(f"strict is {strict!r}; it must be True or False.")
    meter, run, rules = Meter(progress), runner_for(executor), read_rules(ignore)
    scene = resolve(scene, "scene")
    if other is None and isinstance(scene, Mesh | Body):
        warnings.warn(
            "One mesh has no pair of parts to check, so nothing is found. load_scene(path) keeps "
            "a file's parts apart, and self_intersections(mesh) tests a mesh against itself.",
            stacklevel=2,
        )
    other = None if other is None else resolve(other, "other")
    index = SubtreeIndex()
    with lock:  # so that the snapshots and the index are of one moment
        first = snapshot_of(scene, "a")
        second = None if other is None else snapshot_of(other, "b")
        if second is not None:
            require_disjoint(first, second)
        units = _common_units(scene, other)
        if rules:
            index.add(scene, first)
            if other is not None and second is not None:
                index.add(other, second)
    pose_count = common_pose_count(
        ("scene", first.pose_count), ("other", None if second is None else second.pose_count)
    )
    job = Job(
        first,
        second,
        pose_count,
        read_tolerance(tolerance, units),
        read_length(clearance, "clearance", units),
    )
    parts = first if second is None else first.followed_by(second)
    ignored_pairs = IgnoredPairs(rules, index) if rules else None
    pairs, left_out = _pairs_to_judge(job, ignored_pairs, len(parts.names))
    found, done = [np.zeros(0, RECORD)], 0
    with contextlib.closing(meter), contextlib.closing(run(job, pairs)) as answers:
        meter.show(done, len(pairs))
        for count, records in answers if len(pairs) else ():
            found.append(records)
            done += count
            meter.show(done, len(pairs))
    setup = _setup(job, parts, units, pairs, len(left_out))
    evidence = Evidence(
        setup=setup, parts=parts, judged=pairs[:, 1:], left_out=left_out, ignored=ignored_pairs
    )
    setup = dataclasses.replace(setup, strict=bool(strict), warnings=warnings_of(evidence))
    return Report._of(worst_first(np.concatenate(found)), setup, parts)


def _common_units(scene: Resolved, other: Resolved | None) -> str | None:
    ours, theirs = units_of(scene), None if other is None else units_of(other)
    if ours and theirs and ours != theirs:
        raise ValueError(
            f"scene is in {ours} but other is in {theirs}. Load both in one unit, as in "
            f"load_scene(path, units={ours!r})."
        )
    return ours or theirs


def _pairs_to_judge(
    job: Job, ignored: IgnoredPairs | None, part_count: int
) -> tuple[Integers, Integers]:
    """Give the near pairs that are not ignored, and the (N, 2) pairs of parts that are."""
    kept, left_out = [], []
    for pairs in job.near_pairs():
        a, b = pairs[:, 1], pairs[:, 2]
        is_ignored = np.zeros(len(pairs), bool) if ignored is None else ignored.covers(a, b)
        kept.append(pairs[~is_ignored])
        left_out.append(np.unique(a[is_ignored] * part_count + b[is_ignored]))
    keys = np.unique(np.concatenate(left_out))
    return interleaved(np.concatenate(kept)), np.column_stack(np.divmod(keys, part_count))


def _setup(
    job: Job, parts: Snapshot[str], units: str | None, pairs: Integers, ignored: int
) -> Setup:
    number_of = {mesh: number for number, mesh in enumerate(dict.fromkeys(parts.meshes))}
    meshes = tuple(map(number_of.__getitem__, parts.meshes))
    # Solidity takes work to find out, and only matters for the parts that were judged.
    judged = np.flatnonzero(np.bincount(pairs[:, 1:].ravel())).tolist()
    return Setup(
        names=tuple(parts.names),
        meshes=meshes,
        other_start=job.other_start,
        surfaces=tuple(part for part in judged if not parts.meshes[part].solid),
        units=units,
        tolerance=job.tolerance,
        clearance=job.clearance,
        pose_count=job.pose_count,
        ignored=ignored,
    )
