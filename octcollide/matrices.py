"""Building 4x4 matrices, one or a stack of poses at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from octcollide import _core

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import ArrayLike

__all__ = ["transform"]

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

IDENTITY: Floats = _core.checked_matrix(np.eye(4), "matrix")

# Lets through a rotation that was typed or printed with two decimals.
_ORTHONORMAL_TOLERANCE = 0.02

_NO_ROTATION = np.eye(3)


class RotationLike(Protocol):
    """A rotation object, such as ``scipy.spatial.transform.Rotation``."""

    def as_matrix(self) -> ArrayLike: ...


def transform(
    position: ArrayLike | None = None,
    *,
    rotation: ArrayLike | RotationLike | None = None,
    quaternion_xyzw: ArrayLike | None = None,
    scale: ArrayLike | None = None,
) -> Floats:
    """Make the matrix that scales, then rotates, then moves to a position.

    If any argument has a leading axis of N poses, the result is a stack of N matrices, and the
    other arguments apply to every pose.

    Parameters
    ----------
    position : (3,) or (N, 3) array_like, optional
    rotation : (3, 3) or (N, 3, 3) array_like, or an object with ``as_matrix()``, optional
        Such as SciPy's ``Rotation``. It acts on column vectors, and is used as given. It is refused
        if ``R @ R.T`` is over 0.02 from the identity in any entry, which catches Euler angles and
        scaled matrices.
    quaternion_xyzw : (4,) or (N, 4) array_like, optional
        Instead of `rotation`. The real part comes last, as in three.js, SciPy and ROS. It need not
        have unit length.
    scale : scalar or (3,), (N, 1) or (N, 3) array_like, optional
        Three numbers are always one per axis. A negative factor mirrors.

    Returns
    -------
    (4, 4) or (N, 4, 4) ndarray

    Examples
    --------
    >>> import octcollide as oc
    >>> oc.transform([1, 2, 3], quaternion_xyzw=[0, 0, 1, 1], scale=2)
    array([[ 0., -2.,  0.,  1.],
           [ 2.,  0.,  0.,  2.],
           [ 0.,  0.,  2.,  3.],
           [ 0.,  0.,  0.,  1.]])
    >>> oc.transform([[0, 0, 0], [5, 0, 0]]).shape
    (2, 4, 4)
    """
    if rotation is not None and quaternion_xyzw is not None:
        raise ValueError("Both rotation and quaternion_xyzw are given; pass only one of them.")

    # Each factor is held as one matrix or a stack of them, so that they all broadcast alike.
    factors: dict[str, Floats] = {}
    if position is not None:
        factors["position"] = _items(position, "position", (3,))[..., None]
    if rotation is not None:
        factors["rotation"] = _rotations(rotation)
    if quaternion_xyzw is not None:
        factors["quaternion_xyzw"] = _quaternion_rotations(quaternion_xyzw)
    if scale is not None:
        factors["scale"] = _scales(scale)[..., None, :]

    matrix = np.zeros((*_pose_shape(factors), 4, 4))
    turn = factors.get("rotation", factors.get("quaternion_xyzw", _NO_ROTATION))
    linear = turn if scale is None else turn * factors["scale"]
    matrix[..., :3, :3] = (
        linear if linear is _NO_ROTATION else linear + 0.0
    )  # Clears negative zeros.
    matrix[..., :3, 3:] = factors.get("position", 0.0)
    matrix[..., 3, 3] = 1
    return matrix


def _pose_shape(factors: dict[str, Floats]) -> tuple[int, ...]:
    lengths = {name: len(factor) for name, factor in factors.items() if factor.ndim == 3}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"Stacks must have equally many poses, but {found}.")
    return tuple(set(lengths.values()))


def _rotations(rotation: ArrayLike | RotationLike) -> Floats:
    given = rotation.as_matrix() if hasattr(rotation, "as_matrix") else rotation
    matrices = _items(given, "rotation", (3, 3), _rotation_hint)
    with np.errstate(over="ignore", invalid="ignore"):
        error = abs(matrices @ matrices.swapaxes(-1, -2) - _NO_ROTATION)
    need = "it must be a rotation matrix, with perpendicular rows of length 1. Resize with scale="
    _require(error <= _ORTHONORMAL_TOLERANCE, 2, matrices, "rotation", need)
    return matrices


def _rotation_hint(shape: tuple[int, ...]) -> str:
    """Say what to do with a rotation in another form, judging by its shape."""
    if shape[-2:] == (4, 4):
        return " Of a 4x4 matrix, pass matrix[..., :3, :3]; pass quaternions as quaternion_xyzw=."
    if shape[-1:] == (4,):
        return " Pass a quaternion as quaternion_xyzw=."
    if shape[-1:] == (3,):
        return " For Euler angles, pass SciPy's Rotation.from_euler(order, angles)."
    return ""


def _quaternion_rotations(quaternion_xyzw: ArrayLike) -> Floats:
    quaternions = _items(quaternion_xyzw, "quaternion_xyzw", (4,))
    largest = np.maximum.reduce(abs(quaternions), axis=-1)
    _require(largest > 0, 0, quaternions, "quaternion_xyzw", "it must not be zero")
    # Dividing by the largest keeps the squares in range, and makes quarter turns exact.
    parts = quaternions.T / largest
    x, y, z, w = (
        parts if parts.ndim > 1 else parts.tolist()
    )  # Python floats are faster than NumPy scalars.
    s = 2 / (x * x + y * y + z * z + w * w)
    rows = [
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ]
    return np.array(rows).T.swapaxes(-1, -2)


def _scales(scale: ArrayLike) -> Floats:
    factors = _numbers(scale, "scale")
    if factors.shape not in ((), (3,)) and factors.shape[1:] not in ((1,), (3,)):
        hint = " For one factor per pose, pass scale[:, None]." if factors.ndim == 1 else ""
        raise ValueError(
            f"scale has shape {factors.shape}; it must be a scalar, (3,), (N, 1) or (N, 3).{hint}"
        )
    rows = factors if factors.ndim else factors[None]
    _require(np.isfinite(rows) & (rows != 0), 1, factors, "scale", "it must be finite and not zero")
    return rows


def _items(
    value: ArrayLike,
    name: str,
    shape: tuple[int, ...],
    hint: Callable[[tuple[int, ...]], str] = lambda _: "",
) -> Floats:
    """Read one finite item of `shape`, or a stack of them. `hint` is for any other shape."""
    items = _numbers(value, name)
    if shape not in (items.shape, items.shape[1:]):
        stacked = ", ".join(map(str, ("N", *shape)))
        raise ValueError(
            f"{name} has shape {items.shape}; it must be {shape} or ({stacked}).{hint(items.shape)}"
        )
    _require(np.isfinite(items), len(shape), items, name, "it must be finite")
    return items


def _numbers(value: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; it must be an array.") from None
    if array.dtype.kind in "biufO":
        try:
            return np.asarray(array, np.float64)
        except (TypeError, ValueError, OverflowError):
            pass
    raise TypeError(f"{name} holds {array.dtype.name} values; it must hold real numbers.")


def _require(tests: NDArray[np.bool_], axes: int, items: Floats, name: str, need: str) -> None:
    """Raise for the first item that fails. The last `axes` of `tests` belong to one item."""
    if np.count_nonzero(tests) == tests.size:  # For one pose, `all` takes several times as long.
        return
    passed = tests.all(axis=tuple(range(-axes, 0)))
    if passed.ndim:
        row = int(passed.argmin())
        name, items = f"{name}[{row}]", items[row]
    raise ValueError(f"{name} is {items.tolist()}; {need}.")
