"""Building 4x4 matrices, one or a stack of poses at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

__all__ = ["transform"]

Floats: TypeAlias = NDArray[np.float64]

# Lets through a rotation that was typed or printed with two decimals.
_ORTHONORMAL_TOLERANCE = 0.02


@runtime_checkable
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
        It acts on column vectors, and is used as given.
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
    turn = factors.get("rotation", factors.get("quaternion_xyzw", np.eye(3)))
    matrix[..., :3, :3] = turn * factors.get("scale", 1.0) + 0.0  # The sum clears negative zeros.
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
    given = rotation.as_matrix() if isinstance(rotation, RotationLike) else rotation
    numbers = _numbers(given, "rotation")
    matrices = _items(numbers, "rotation", (3, 3), _rotation_hint(numbers.shape))
    with np.errstate(over="ignore", invalid="ignore"):
        error = np.abs(matrices @ matrices.swapaxes(-1, -2) - np.eye(3)).max(axis=(-2, -1))
    need = "it must be a rotation matrix, with perpendicular rows of length 1. Resize with scale="
    _require(error <= _ORTHONORMAL_TOLERANCE, matrices, "rotation", need)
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
    largest = np.abs(quaternions).max(axis=-1)
    _require(largest > 0, quaternions, "quaternion_xyzw", "it must not be zero")
    # Dividing by the largest keeps the squares in range, and makes quarter turns exact.
    x, y, z, w = quaternions.T / largest
    s = 2 / (x * x + y * y + z * z + w * w)
    rows = [
        [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
        [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
        [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def _scales(scale: ArrayLike) -> Floats:
    factors = _numbers(scale, "scale")
    if factors.shape not in ((), (3,)) and factors.shape[1:] not in ((1,), (3,)):
        hint = " For one factor per pose, pass scale[:, None]." if factors.ndim == 1 else ""
        raise ValueError(
            f"scale has shape {factors.shape}; it must be a scalar, (3,), (N, 1) or (N, 3).{hint}"
        )
    per_axis = np.broadcast_to(factors, (*factors.shape[:-1], 3))
    usable = (np.isfinite(per_axis) & (per_axis != 0)).all(axis=-1)
    _require(usable, factors, "scale", "it must be finite and not zero")
    return per_axis


def _items(value: ArrayLike, name: str, shape: tuple[int, ...], hint: str = "") -> Floats:
    """Read one finite item of `shape`, or a stack of them. `hint` is for any other shape."""
    items = _numbers(value, name)
    if shape not in (items.shape, items.shape[1:]):
        stacked = ", ".join(map(str, ("N", *shape)))
        raise ValueError(
            f"{name} has shape {items.shape}; it must be {shape} or ({stacked}).{hint}"
        )
    finite = np.isfinite(items).all(axis=tuple(range(-len(shape), 0)))
    _require(finite, items, name, "it must be finite")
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


def _require(passed: NDArray[np.bool_] | np.bool_, items: Floats, name: str, need: str) -> None:
    """Raise for the first item that has not passed. `passed` is a scalar for a single item."""
    if passed.all():
        return
    if passed.ndim:
        row = int(passed.argmin())
        name, items = f"{name}[{row}]", items[row]
    raise ValueError(f"{name} is {items.tolist()}; {need}.")
