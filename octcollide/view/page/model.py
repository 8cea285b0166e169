"""The geometry in a page: each mesh once, the parts that place them, and each finding's own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from octcollide.analysis.records import OVERLAP, is_between_poses
from octcollide.scene.snapshot import STILL
from octcollide.view import moments
from octcollide.view.page import close_ups
from octcollide.view.page.packing import Arrays

if TYPE_CHECKING:
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers
    from octcollide.mesh import Mesh
    from octcollide.scene.snapshot import Snapshot
    from octcollide.view.page.listing import Listing

# What a browser draws smoothly. The parts of findings may pass the first limit, but not the second.
_MOST_PARTS = 5000
_MOST_TRIANGLES = 5_000_000
_MOST_POINTS = 1_000_000  # of one cloud

_MOST_MATRICES = 200_000  # of the parts that move, over all of the slider's stops


class Model(NamedTuple):
    description: dict[str, Any]  # for JSON; it refers to `arrays`
    arrays: Arrays
    notes: list[str]  # on what had no room


def model_of(report: Report, listing: Listing) -> Model:
    snapshot, arrays = report._snapshot, Arrays()
    assert snapshot is not None
    kept, notes = _kept_parts(snapshot, listing)
    meshes = dict.fromkeys(snapshot.meshes[part] for part in kept)
    if any(_drawn_count(mesh) < mesh._face_count for mesh in meshes):
        notes.append(f"The view has room for {_MOST_POINTS:,} points of a cloud. All were checked.")
    number_of = {mesh: number for number, mesh in enumerate(meshes)}
    times, start = _times(report, listing), moments.worst(report) or 0.0
    moving = [part for part in kept if snapshot.matrices[part].ndim == 3]
    stops, stop_count = _stops(report, start, times[listing.by_importance], len(moving))
    if len(stops) < stop_count:
        notes.append(f"The slider has room for {len(stops):,} of {stop_count:,} positions.")
    stacks = moments.matrices_of(report, np.array(moving, np.int64)[None], stops[:, None])
    stack_of = dict(zip(moving, stacks.swapaxes(0, 1), strict=True))
    parts = {
        part: {
            "mesh": number_of[snapshot.meshes[part]],
            "matrices": arrays.add(stack_of.get(part, snapshot.matrices[part]), "f8"),
        }
        for part in kept
    }
    description = {
        "meshes": [_mesh(mesh, arrays) for mesh in meshes],
        "parts": parts,
        "stops": stops.tolist(),
        "start": start,
        "findings": _findings(report, listing, times, set(kept), arrays),
    }
    return Model(description, arrays, notes)


def _mesh(mesh: Mesh, arrays: Arrays) -> dict[str, Any]:
    """WebGL works in float32, so vertices are stored from their middle. A cloud has no faces."""
    low, high = mesh.bounds
    center = (low + high) / 2
    return {
        "center": center.tolist(),
        "halfSize": (high - center).tolist(),
        "vertices": arrays.add(_drawn_vertices(mesh) - center, "f4"),
        "faces": arrays.add([] if mesh._is_cloud else mesh.faces, "u4"),
    }


def _drawn_count(mesh: Mesh) -> int:
    return min(mesh._face_count, _MOST_POINTS) if mesh._is_cloud else mesh._face_count


def _drawn_vertices(mesh: Mesh) -> Floats:
    """A large cloud is thinned at random, since every nth point of a scan makes stripes."""
    if _drawn_count(mesh) == mesh._face_count:
        return mesh.vertices
    chosen = np.random.default_rng(0).choice(mesh._face_count, _MOST_POINTS, replace=False)
    return mesh.vertices[np.sort(chosen)]


def _kept_parts(snapshot: Snapshot[str], listing: Listing) -> tuple[list[int], list[str]]:
    """Keep the parts of the findings, and then the largest of the rest, while there is room."""
    faces = [_drawn_count(mesh) for mesh in snapshot.meshes]
    pairs = listing.pairs[listing.by_importance]
    found = dict.fromkeys(pairs[pairs < snapshot.size].tolist())
    rest = [part for part in range(snapshot.size) if faces[part] and part not in found]
    total = len(found) + len(rest)
    if total > _MOST_PARTS or sum(faces) > _MOST_TRIANGLES:
        rest.sort(key=lambda part: -_size(snapshot, part))
    kept: list[int] = []
    room = _MOST_TRIANGLES
    for part in *found, *rest:
        if 0 < faces[part] <= room and (part in found or len(kept) < _MOST_PARTS):
            kept.append(part)
            room -= faces[part]
    note = (
        f"The view has room for {len(kept):,} of {total:,} parts: first those of the findings, "
        "and then the largest."
    )
    return kept, [note] * (len(kept) < total)


def _size(snapshot: Snapshot[str], part: int) -> float:
    first = snapshot.matrices[part].reshape(-1, 4, 4)[0]
    low, high = snapshot.meshes[part]._core.placed_bounds(first)
    return float(np.linalg.norm(high - low))


def _times(report: Report, listing: Listing) -> Floats:
    """Give when each row is drawn. A resolved one may be from a longer or a finer motion."""
    times = moments.of(listing.records)
    if report.pose_count is None:
        return np.full(len(times), float(STILL))
    return np.minimum(
        times if moments.has_steps(report) else np.floor(times), report.pose_count - 1
    )


def _stops(report: Report, start: float, found: Floats, moving: int) -> tuple[Floats, int]:
    """Give the slider's times, and how many it would have with room for all.

    Up to half of the room goes to the first of the times in `found`, and the rest is spread evenly.
    """
    if report.pose_count is None:
        return np.zeros(1), 1
    every = moments.to_show(report) if moments.has_steps(report) else np.arange(report.pose_count)
    found = np.append(start, found[found != STILL])
    every, room = np.union1d(every, found), max(_MOST_MATRICES // max(moving, 1), 4)
    if len(every) <= room:
        return every.astype(float), len(every)
    first = np.array(list(dict.fromkeys(found.tolist()))[: room // 2])
    spread = np.linspace(0, len(every) - 1, room - len(first)).astype(np.int64)
    return np.union1d(first, every[spread]), len(every)


def _findings(
    report: Report, listing: Listing, times: Floats, kept: set[int], arrays: Arrays
) -> list[dict[str, Any]]:
    """Describe each row. It has `matrices` and more only if both of its parts are in the view."""
    snapshot, records = report._snapshot, listing.records
    assert snapshot is not None
    pairs: Integers = listing.pairs
    is_drawn = np.isin(pairs, list(kept)).all(axis=1) & np.isfinite(records["point"]).all(axis=1)
    matrices = np.zeros((len(pairs), 2, 4, 4))
    matrices[is_drawn] = moments.matrices_of(
        report, pairs[is_drawn], np.maximum(times[is_drawn, None], 0)
    )
    has_overlap = (records["kind"] <= OVERLAP) & ~is_between_poses(records) & ~listing.is_resolved
    extents = np.nan_to_num(np.fmax(records["depth"], records["distance"]), posinf=0)
    findings = [
        {"time": None if time == STILL else time, "extent": extent}
        for time, extent in zip(times.tolist(), extents.tolist(), strict=True)
    ]
    overlaps = close_ups.Overlaps(arrays)
    for row in listing.by_importance:
        if is_drawn[row]:
            meshes, point = [snapshot.meshes[part] for part in pairs[row]], records["point"][row]
            a, b = (mesh.at(matrix) for mesh, matrix in zip(meshes, matrices[row], strict=True))
            findings[row] |= {
                "point": point.tolist(),
                "matrices": arrays.add(matrices[row], "f8"),
                "areSolid": [mesh.solid for mesh in meshes],
                **close_ups.measurement(a, b, point),
                **(overlaps.between(a, b, point) if has_overlap[row] else {}),
            }
    return findings
