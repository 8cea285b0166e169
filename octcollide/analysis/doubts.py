"""What a check did not look at, or could not be sure of: the warnings of a report.

Each kind of doubt is a function in `_KINDS` that gives one sentence, or "" if it does not arise.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.wording import some_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    from octcollide.analysis.records import Setup
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.ignoring import IgnoredPairs
    from octcollide.scene.snapshot import Snapshot

_MOST_NAMED = 8

# As in csrc/depth/tolerance.c: the rounding of float32, and its cap as a share of a diagonal.
_STORAGE_ROUNDING = 2.0**-22
_FLOAT32_CAP = 1e-3


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What a check knows besides its findings. Pairs are (N, 2) arrays of part numbers."""

    setup: Setup
    parts: Snapshot[str]
    judged: Integers  # the pairs that came near each other, once for each pose
    left_out: Integers  # those that did too, but were ignored
    ignored: IgnoredPairs | None


def warnings_of(evidence: Evidence) -> tuple[str, ...]:
    return tuple(filter(None, (kind(evidence) for kind in _KINDS)))


def stated_warnings(setup: Setup) -> tuple[str, ...]:
    """Give a report's warnings. For one that 0.1.0 stored, give those that its setup shows."""
    if setup.warnings is not None:
        return setup.warnings
    return tuple(filter(None, [_no_pair(setup), _mere_surfaces(setup, setup.surfaces)]))


def _named(setup: Setup, parts: Iterable[int]) -> str:
    return some_of([setup.labels[setup.names[part]] for part in parts], _MOST_NAMED)


def _no_pair(setup: Setup) -> str:
    total = len(setup.names)
    if total < 2 or setup.other_start in (0, total):
        return "There is no pair of parts to test."
    if setup.pose_count == 0:
        return "There is no pose to test, since a stack of poses is empty."
    return ""


def _nothing_to_check(evidence: Evidence) -> str:
    setup = evidence.setup
    if (sentence := _no_pair(setup)) or len(evidence.judged):
        return sentence
    first = second = np.setdiff1d(np.arange(len(setup.names)), _empty_parts(evidence.parts))
    if setup.other_start is not None:
        first, second = first[first < setup.other_start], second[second >= setup.other_start]
    if not len(first) or len(second) < (2 if setup.other_start is None else 1):
        return "There is no pair of parts with faces to test."
    if evidence.ignored is None or not evidence.ignored.covers_all(first, second):
        return ""
    if _descendants_left_out(evidence):  # That tells the cause.
        return ""
    return "There is no pair of parts to test, since every pair is ignored."


def _empty_parts(parts: Snapshot[str]) -> list[int]:
    empty = {mesh for mesh in set(parts.meshes) if not mesh._face_count}
    return [part for part, mesh in enumerate(parts.meshes) if mesh in empty] if empty else []


def _without_faces(evidence: Evidence) -> str:
    empty = _empty_parts(evidence.parts)
    return f"Not tested, for want of any face: {_named(evidence.setup, empty)}." if empty else ""


def _mere_surfaces(setup: Setup, parts: Sequence[int]) -> str:
    if not parts:
        return ""
    what = "a mere surface" if len(parts) == 1 else "mere surfaces"
    return f"Treated as {what}, with no inside: {_named(setup, parts)}."


def _without_inside(evidence: Evidence, *, clouds: bool) -> list[int]:
    meshes = evidence.parts.meshes
    return [part for part in evidence.setup.surfaces if meshes[part]._is_cloud == clouds]


def _clouds(evidence: Evidence) -> str:
    if not (parts := _without_inside(evidence, clouds=True)):
        return ""
    return (
        "Tested as points alone, so that what lies between or behind them is not found: "
        f"{_named(evidence.setup, parts)}."
    )


def _holes(evidence: Evidence) -> str:
    meshes = evidence.parts.meshes
    near = np.flatnonzero(np.bincount(evidence.judged.ravel())).tolist()
    with_holes = {mesh for mesh in {meshes[part] for part in near} if mesh._has_holes}
    parts = [part for part in near if meshes[part] in with_holes]
    if not parts:
        return ""
    return (
        "Treated as solid in spite of holes, near which the inside is a guess: "
        f"{_named(evidence.setup, parts)}."
    )


def _coarse_coordinates(evidence: Evidence) -> str:
    """A part is too coarse for its own size even with nothing near: rounding can part a pair."""
    if not any(mesh._is_float32 for mesh in evidence.parts.meshes):
        return ""
    rounding, diagonal = _rounding_and_diagonal(evidence.parts)
    diagonal[diagonal == 0] = np.inf  # A single point has no size to be too coarse for.
    smallest = diagonal.copy()
    for own, other in evidence.judged.T, evidence.judged.T[::-1]:
        np.minimum.at(smallest, own, diagonal[other])
    coarse = np.flatnonzero(rounding > _FLOAT32_CAP * smallest).tolist()
    if not coarse:
        return ""
    return (
        "Stored as float32 too far from the origin for their size or a neighbour's, so that "
        f"rounding may have made or hidden a clash: {_named(evidence.setup, coarse)}."
    )


def _rounding_and_diagonal(parts: Snapshot[str]) -> tuple[Floats, Floats]:
    """Give each part's greatest float32 rounding and its least diagonal, over its poses."""
    bounds_of = {mesh: mesh.bounds for mesh in set(parts.meshes)}
    bounds = np.nan_to_num([bounds_of[mesh] for mesh in parts.meshes])
    extent, size = np.abs(bounds).max(axis=1), bounds[:, 1] - bounds[:, 0]
    rounding, diagonal = np.zeros(len(bounds)), np.zeros(len(bounds))

    still = [part for part, matrix in enumerate(parts.matrices) if matrix.ndim == 2]
    stretch = _axis_lengths(np.reshape([parts.matrices[part] for part in still], (-1, 4, 4)))
    rounding[still] = (extent[still] * stretch).max(axis=1)
    diagonal[still] = np.linalg.norm(size[still] * stretch, axis=1)
    for part, matrix in enumerate(parts.matrices):
        if matrix.ndim == 3:
            stretch = _axis_lengths(matrix)
            rounding[part] = (extent[part] * stretch).max(initial=0)
            diagonal[part] = np.linalg.norm(size[part] * stretch, axis=1).min(initial=np.inf)
    return _STORAGE_ROUNDING * rounding * [mesh._is_float32 for mesh in parts.meshes], diagonal


def _axis_lengths(matrices: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(matrices[:, :3, :3], axis=1)
    return lengths


def _descendants_left_out(evidence: Evidence) -> str:
    if evidence.ignored is None:
        return ""
    pairs = evidence.left_out[evidence.ignored.covers_by_descent(*evidence.left_out.T)]
    if not len(pairs):
        return ""
    setup = evidence.setup
    phrases = [" with ".join(setup.labels[setup.names[part]] for part in pair) for pair in pairs]
    return (
        "Ignoring a part also left out its descendants, which only() or --ignore-only would not, "
        f"so these neighbours were not tested: {some_of(phrases, _MOST_NAMED)}."
    )


_KINDS: tuple[Callable[[Evidence], str], ...] = (
    _nothing_to_check,
    _without_faces,
    lambda evidence: _mere_surfaces(evidence.setup, _without_inside(evidence, clouds=False)),
    _clouds,
    _holes,
    _coarse_coordinates,
    _descendants_left_out,
)
