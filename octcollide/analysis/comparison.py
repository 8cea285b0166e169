"""What has changed from one report to another."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, ClassVar, NoReturn

import numpy as np

from octcollide.analysis.findings import Findings
from octcollide.analysis.formats import files, summary, text_format
from octcollide.analysis.records import (
    ACCURACY,
    NEAR,
    OVERLAP,
    TOUCH,
    Mask,
    Records,
    is_between_poses,
    look_up,
)
from octcollide.matrices import Integers
from octcollide.scene.snapshot import STILL

if TYPE_CHECKING:
    import os

    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats


@dataclasses.dataclass(frozen=True, kw_only=True, repr=False)
class Comparison:
    """A report set beside an earlier one. Printed, or shown in a notebook, it is a summary.

    Each finding of the later report is in one of `new`, `worse` and `unchanged`.

    Attributes
    ----------
    new : Findings
        Those that have no earlier counterpart.
    worse : Findings
        Those of a graver kind than before; or a clash that is deeper, or a near pair that is
        closer, by more than 1% plus the tolerance; or a clash whose depth was known, and no longer
        is. If both tolerances are "auto", a touch that has become an overlap through its faceting
        counts only if it is deeper. A contact between poses has no depth to compare, so it is
        never unchanged; nor is a touch of parts that did not move against each other before,
        or that passed before and now fails by a rule's clearance.
    unchanged : Findings
        Those that are no worse.
    resolved : Findings
        The earlier findings that are gone, or that no longer fail the check.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> before = oc.check(cube.at(oc.transform([1.75, 0, 0])), cube)
    >>> changes = oc.check(cube.at(oc.transform([3, 0, 0])), cube).compare(before)
    >>> changes.ok, len(changes.new), changes.resolved.depth
    (True, 0, array([0.25]))
    """

    new: Findings
    worse: Findings
    unchanged: Findings
    resolved: Findings

    # The later report, for its parts. Pickles do not hold it.
    _later: ClassVar[Report | None] = None

    @property
    def ok(self) -> bool:
        """Whether nothing that fails the later report is new or worse.

        If that report is strict, it must also have no warning, and every part of the earlier one.
        """
        later, earlier = self.new._setup, self.resolved._setup
        if later.strict and later.parts_gone_since(earlier):
            return False
        return later.passes(self.new._records) and later.passes(self.worse._records)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an ``.html`` page that marks each finding new, worse, unchanged or resolved.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> before = oc.check(cube.at(oc.transform([1.75, 0, 0])), cube)
        >>> changes = oc.check(cube.at(oc.transform([1.5, 0, 0])), cube).compare(before)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     changes.save(pathlib.Path(folder, "changes.html"))
        """
        files.save_comparison(self, path)

    def _groups(self) -> dict[str, Findings]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def __getstate__(self) -> dict[str, Findings]:
        return self._groups()

    def __bool__(self) -> NoReturn:
        raise TypeError("Comparison has no truth value: use .ok.")

    def _summary(self) -> text_format.Summary:
        groups = self._groups()
        return summary.of_changes(self.ok, **{k: (v._records, v._setup) for k, v in groups.items()})

    def __repr__(self) -> str:
        return text_format.as_text(self._summary())

    def _repr_html_(self) -> str:
        return text_format.as_html(self._summary())


def compare(later: Report, earlier: Findings) -> Comparison:
    """Compare the findings of two whole reports."""
    now, then = later._records, earlier._records
    keys_now, keys_then = _shared_pair_keys(later, earlier)
    by_pose = later._setup.pose_count == earlier._setup.pose_count
    before = _counterparts(keys_now, later.pose, keys_then, earlier.pose, by_pose)
    after = _counterparts(keys_then, earlier.pose, keys_now, later.pose, by_pose)

    is_known = before >= 0
    is_worse = np.zeros(len(now), bool)
    scale = earlier._setup.scale_to(later._setup)
    known, limits = now[is_known], then[before[is_known]]
    # A pair's worst finding is of its gravest kind, and another of its findings may be deeper.
    is_same_pose = by_pose & (limits["pose"] == known["pose"])
    greatest_depths = _greatest_of_its_pair(then["depth"], keys_then)[before[is_known]]
    limits["depth"] = np.where(is_same_pose, limits["depth"], greatest_depths)
    # 0.1.0, which stored no warnings, took flat faces for facets: its touches excuse nothing.
    by_facets = later._setup.tolerance == earlier._setup.tolerance == "auto"
    by_facets &= (earlier._setup.warnings is None) == (later._setup.warnings is None)
    is_worse[is_known] = _is_worse(known, limits, scale, by_facets)
    if later._setup.rules or earlier._setup.rules:  # A pair may have lost its leave to touch.
        needs_gap = (later._setup.clearances(known) > 0) & (known["kind"] > OVERLAP)
        is_worse[is_known] |= needs_gap & ~earlier._setup.fails(limits)

    is_resolved = after < 0
    lasts = ~is_resolved
    is_resolved[lasts] = earlier._setup.fails(then)[lasts] & ~later._setup.fails(now)[after[lasts]]
    changes = Comparison(
        new=later[~is_known],
        worse=later[is_worse],
        unchanged=later[is_known & ~is_worse],
        resolved=earlier[is_resolved],
    )
    object.__setattr__(changes, "_later", later)
    return changes


def _shared_pair_keys(*reports: Findings) -> list[Integers]:
    """Number the pairs of two reports by their ids or names.

    Between two sets one name can be on both sides, so there the order of a pair counts.
    """
    setups = [report._setup for report in reports]
    identities = [own.identities_beside(other) for own, other in (setups, setups[::-1])]
    number_of = {each: number for number, each in enumerate(identities[0] + identities[1])}
    is_ordered = all(setup.other_start is not None for setup in setups)
    keys = []
    for report, parts in zip(reports, identities, strict=True):
        numbers = np.array([number_of[part] for part in parts], np.int64)
        a, b = numbers[report._records["a"]], numbers[report._records["b"]]
        low, high = (a, b) if is_ordered else (np.minimum(a, b), np.maximum(a, b))
        keys.append(low * sum(map(len, identities)) + high)
    return keys


def _counterparts(
    keys: Integers, poses: Integers, their_keys: Integers, their_poses: Integers, by_pose: bool
) -> Integers:
    """Give each finding's row in another report, which is sorted worst first, or -1.

    That is the same pair at the same pose. Where poses do not correspond, because their numbers
    differ or the pair stands still in one report, it is the pair's worst finding.
    """
    if not len(their_keys):
        return np.full(len(keys), -1)
    pairs, worst_rows, their_pairs = np.unique(their_keys, return_index=True, return_inverse=True)
    our_pairs = look_up(pairs, keys)
    rows = worst_rows[our_pairs]
    if by_pose:
        span = max(poses.max(initial=0), their_poses.max()) + 2
        moments, moment_rows = np.unique(their_pairs * span + their_poses, return_index=True)
        places = look_up(moments, our_pairs * span + poses)
        both_move = (poses != STILL) & (their_poses[rows] != STILL)
        rows = np.where(both_move, np.where(places >= 0, moment_rows[places], -1), rows)
    return np.where(our_pairs >= 0, rows, -1)


def _greatest_of_its_pair(depths: Floats, keys: Integers) -> Floats:
    """Give each finding the greatest depth that its pair has at any pose. NaN is greatest."""
    pairs, pair_of_row = np.unique(keys, return_inverse=True)
    greatest = np.zeros(len(pairs))
    with np.errstate(invalid="ignore"):
        np.maximum.at(greatest, pair_of_row, depths)
    return greatest[pair_of_row]


def _is_worse(now: Records, then: Records, scale: float, by_facets: bool) -> Mask:
    depth, gap = then["depth"] * scale, then["distance"] * scale
    is_deeper = now["depth"] - depth > ACCURACY * now["depth"] + now["tolerance"]
    is_deeper |= np.isnan(now["depth"]) & ~np.isnan(depth)
    is_deeper |= then["converged"] & ~now["converged"]  # It may be, by any amount.
    is_closer = gap - now["distance"] > ACCURACY * gap + now["tolerance"]
    is_graver = now["kind"] < then["kind"]
    if by_facets:
        # The same surfaces in other triangles have facets that forgive more or less.
        was_forgiven = (then["kind"] == TOUCH) & (depth > then["tolerance"] * scale)
        is_graver &= ~(was_forgiven & (now["kind"] == OVERLAP) & now["converged"])
    is_clash, is_near = now["kind"] <= OVERLAP, now["kind"] == NEAR
    worse: Mask = is_graver | (is_clash & is_deeper) | (is_near & is_closer)
    worse |= now["must_stay_apart"] & ~then["must_stay_apart"] & (now["kind"] == TOUCH)
    return worse | is_between_poses(now)
