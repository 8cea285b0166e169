"""Joint positions: by name, and at random."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from octcollide._base.wording import some_of

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.matrices import Floats

Positions: TypeAlias = ArrayLike | Mapping[str, ArrayLike]

_SAMPLES_AT_ONCE = 1024


def as_columns(q: Positions, joints: tuple[str, ...], argument: str) -> ArrayLike:
    """Put what is given by joint name in the order of `joints`. The core checks the numbers."""
    table: Any = q
    names = (
        table.keys() if hasattr(q, "keys") else getattr(getattr(q, "dtype", None), "names", None)
    )
    if names is None:
        return cast("ArrayLike", q)
    given = list(names)
    if missing := [repr(joint) for joint in joints if joint not in given]:
        found = f"It has {some_of(list(map(repr, given)), 8)}." if given else "It is empty."
        raise ValueError(f"{argument} has no position for {some_of(missing, 8)}. {found}")
    columns = [_column(table[joint], f"{argument}[{joint!r}]") for joint in joints]
    lengths = {
        len(column): joint for joint, column in zip(joints, columns, strict=True) if column.ndim
    }
    if len(lengths) > 1:
        found = ", ".join(f"{joint!r} has {length}" for length, joint in lengths.items())
        raise ValueError(f"The joints of {argument} must have equally many positions, but {found}.")
    return np.stack(np.broadcast_arrays(*columns), axis=-1) if columns else np.empty(0)


def _column(positions: Any, name: str) -> Floats:
    try:
        column = np.asarray(positions, float)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be numbers: {error}") from None
    if column.ndim > 1:
        raise ValueError(f"{name} has shape {column.shape}; it must be one number or one column.")
    return column


def sampled(limits: Floats, count: int, seed: int) -> Iterator[Floats]:
    """Draw configurations evenly within the limits, and over one turn where a joint has none."""
    low, high = limits.T
    low = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 2 * np.pi, -np.pi))
    high = np.where(np.isfinite(high), high, low + 2 * np.pi)
    random = np.random.default_rng(seed)
    for done in range(0, count, _SAMPLES_AT_ONCE):
        yield low + (high - low) * random.random((min(_SAMPLES_AT_ONCE, count - done), len(low)))
