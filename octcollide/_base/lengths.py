"""Reading a length such as a tolerance, which may carry a unit."""

from __future__ import annotations

import numbers
import re
from typing import Any, Literal, TypeAlias

import numpy as np

from octcollide._base.units import factor

Tolerance: TypeAlias = float | Literal["auto"] | None

_LONGEST = 1e40
_NUMBER_AND_UNIT = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*([^\d\s.,*]*)\s*")
_A_LENGTH = "a length such as 0.1 or '0.1mm'"


def read_tolerance(value: object, units: str | None) -> Tolerance:
    """Give None, "auto", or a length in `units`."""
    if value is None:
        return None
    if isinstance(value, str) and value == "auto":
        return "auto"
    return read_length(value, "tolerance", units, f"'auto' or {_A_LENGTH}")


def read_length(value: object, argument: str, units: str | None, needed: str = _A_LENGTH) -> float:
    """Give a length in `units`. `argument` and `needed` are for error messages.

    Examples
    --------
    >>> read_length("0.5 in", "clearance", "mm")
    12.7
    """
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    length: Any
    found = f"{argument} is {value!r}"
    if isinstance(value, str):
        if not (parts := _NUMBER_AND_UNIT.fullmatch(value)):
            raise ValueError(f"{found}; it must be {needed}.")
        length = float(parts[1]) * (_scale(parts[2], units, found) if parts[2] else 1)
    elif isinstance(value, numbers.Real) and not isinstance(value, bool):
        length = value
    else:
        raise TypeError(f"{found}; it must be {needed}.")
    if not 0 <= length <= _LONGEST:
        raise ValueError(f"{found}; it must be a length from 0 to {_LONGEST:g}.")
    return abs(float(length))


def _scale(unit: str, units: str | None, found: str) -> float:
    try:
        scale = factor(unit, units or unit)
    except ValueError:
        raise ValueError(
            f"{found}, but {unit!r} is not a known unit. Use one such as um, mm, cm, m, in or ft."
        ) from None
    if units is None:
        raise ValueError(
            f"{found}, but the parts state no unit to convert it to. Pass a plain number, or say "
            "what they are drawn in: units='mm' in load_scene or Scene, --units mm in the command."
        )
    return scale
