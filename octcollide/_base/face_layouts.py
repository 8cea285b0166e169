"""Telling VTK's layout of faces, where each polygon follows its number of corners, from triples."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


def refuse_vtk_layout(faces: object) -> None:
    """Raise a ValueError if `faces` is better read as VTK's. Other faults are left to the core."""
    try:
        array = np.asarray(faces)
    except (TypeError, ValueError):
        return
    if array.dtype.kind in "iu" and array.size and _is_vtk_layout(array):
        raise ValueError(
            "faces looks like VTK's layout, as in PyVista, where each polygon starts with its "
            "number of corners: 3, a, b, c, 3, ... Pass the PolyData itself, or for triangles "
            "faces.reshape(-1, 4)[:, 1:]. If it is plain triples, pass it with shape (N, 3)."
        )


def _is_vtk_layout(array: NDArray[Any]) -> bool:
    if array.ndim == 2:
        return array.shape[1] > 3 and bool((array[:, 0] == array.shape[1] - 1).all())
    if array.ndim != 1 or (heads := count_positions(array, 3)) is None:
        return False
    if len(array) % 3:
        return True
    # Both readings fit. The wrong one tears the surface, and takes some vertices for counts.
    corners = np.delete(array, heads)
    lost_vertices = len(np.setdiff1d(array[heads], corners))
    as_polygons = _unpaired_edges(corners, array[heads].astype(np.int64)) + 2 * lost_vertices
    return as_polygons <= _unpaired_edges(array, np.full(len(array) // 3, 3))


def count_positions(array: NDArray[Any], least: int) -> NDArray[np.int64] | None:
    """Give the places of the counts, if stepping from each to the next ends with the array."""
    step = int(array[0]) + 1
    if step > least and len(array) % step == 0 and (array[::step] == array[0]).all():
        return np.arange(0, len(array), step)
    heads, place = [], 0
    while place < len(array) and array[place] >= least:
        heads.append(place)
        place += int(array[place]) + 1
    return np.array(heads) if place == len(array) else None


def _unpaired_edges(corners: NDArray[Any], sizes: NDArray[np.int64]) -> int:
    """Count the polygons' edges that are not shared by exactly two of them."""
    ends = np.cumsum(sizes)
    following = np.roll(corners, -1)
    following[ends - 1] = corners[ends - sizes]
    low = np.minimum(corners, following).astype(np.int64)
    high = np.maximum(corners, following).astype(np.int64)
    uses = np.unique(low << 32 | high, return_counts=True)[1]
    return int(uses[uses != 2].sum())
