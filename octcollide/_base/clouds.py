"""Point clouds as arrays: the points, and the faces that stand for them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

_FIELDS = ("x", "y", "z")


def point_faces(count: int) -> NDArray[np.int64]:
    """Give the faces of a cloud: face i has vertex i at all three corners."""
    return np.broadcast_to(np.arange(count, dtype=np.int64)[:, None], (count, 3))


def checked_points(points: object) -> NDArray[Any]:
    """Give finite (N, 3) points of the dtype that they came in."""
    try:
        array = np.asanyarray(points)
    except ValueError:
        raise ValueError("points has rows of different lengths; each must be x, y, z.") from None
    if array.dtype.names is not None:
        array = _from_records(array)
    if array.dtype.kind not in "fiu":
        found = f"dtype {array.dtype}" if array.ndim else f"type {type(points).__name__}"
        raise TypeError(f"points is of {found}; it must be an array of real numbers.")
    if np.ma.is_masked(array):
        raise ValueError(
            "points has masked values. Leave their rows out, as in "
            "points[~points.mask.any(axis=-1)]."
        )
    rows = _as_rows(np.asarray(array))
    if not np.isfinite(rows).all():
        missing = np.flatnonzero(~np.isfinite(rows).all(axis=1))
        raise ValueError(
            f"{len(missing):,} of {len(rows):,} points are NaN or infinite, first point "
            f"{missing[0]}, as where a sensor saw nothing. Dropping them would renumber the rest, "
            "so do that yourself: Mesh.from_points(points[np.isfinite(points).all(axis=-1)])."
        )
    return rows


def _from_records(records: NDArray[Any]) -> NDArray[Any]:
    names = records.dtype.names or ()
    if not set(_FIELDS) <= set(names):
        raise ValueError(
            f"points has the fields {', '.join(names)}, but needs x, y and z. Pass the three "
            "that are coordinates as the columns of an (N, 3) array."
        )
    stack = np.ma.stack if np.ma.isMaskedArray(records) else np.stack
    columns: NDArray[Any] = stack([records[name] for name in _FIELDS], axis=-1)
    return columns


def _as_rows(array: NDArray[Any]) -> NDArray[Any]:
    if array.shape[-1:] == (3,) or array.shape == (0,):
        return array.reshape(-1, 3)
    hints = []
    if array.ndim > 1 and array.shape[0] == 3:
        hints.append("If x, y and z are along its first axis, pass np.moveaxis(points, 0, -1).")
    if array.ndim > 1 and array.shape[-1] > 3:
        hints.append("If x, y and z are its first columns, pass points[..., :3].")
    if array.ndim == 1:
        hints.append("If it is a flat buffer of x, y and z alone, pass points.reshape(-1, 3).")
    if array.ndim > 1 and array.shape[-1] == 2:
        hints.append("For points in a plane, add a column of z.")
    fault = f"points has shape {array.shape}; it must be (N, 3), or (H, W, 3) for an image of them."
    raise ValueError(" ".join([fault, *hints]))
