"""What all results have in common."""

from __future__ import annotations

import dataclasses
from typing import Any, ClassVar, NoReturn, Self, TypeAlias, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import NDArray

# One input gives a Python scalar where many give an array. `Any` lets callers use either as it is.
Flags: TypeAlias = NDArray[np.bool_] | Any
Indices: TypeAlias = NDArray[np.int64] | Any
Numbers: TypeAlias = NDArray[np.float64] | Any
Vectors: TypeAlias = NDArray[np.float64]

_Class = TypeVar("_Class")


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def result(cls: type[_Class]) -> type[_Class]:
    """Make a subclass of `Result` a frozen, keyword-only dataclass."""
    return dataclasses.dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


@result
class Result:
    """Named arrays, with a short `repr`. It has no truth value, and is no array itself."""

    _truth: ClassVar[str]  # what to test instead of the result itself

    @classmethod
    def _of(cls, columns: dict[str, Any]) -> Self:
        # A frozen dataclass's own __init__ takes longer than a small query.
        self = object.__new__(cls)
        self.__dict__.update(columns)
        return self

    def __bool__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} has no truth value: use {self._truth}.")

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        # NumPy would take it for one object, so that np.argmin(result) gave 0.
        fields = ", ".join(f".{field.name}" for field in dataclasses.fields(self))
        raise TypeError(f"{type(self).__name__} is not an array: use one of {fields}.")

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__}("]
        for field in dataclasses.fields(self):
            label = f"    {field.name}="
            lines.append(f"{label}{_brief(getattr(self, field.name), label)},")
        return "\n".join([*lines, ")"])


def _brief(value: object, label: str) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if not isinstance(value, np.ndarray):
        return repr(value)
    is_long = len(value) > 6
    text = np.array2string(
        value,
        precision=6,
        separator=", ",
        prefix=label,
        threshold=0 if is_long else value.size,
        edgeitems=2,
    )
    return f"{text} ({len(value):,} rows)" if is_long else text
