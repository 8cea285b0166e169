"""Units of length: their names, and the factors between them."""

from __future__ import annotations

import math
from fractions import Fraction

# Each unit's length in metres, then its other names. The first name is the one that is reported.
_TABLE = {
    "angstrom": ("1e-10", ""),
    "nm": ("1e-9", "nanometer nanometre"),
    "um": ("1e-6", "micron micrometer micrometre \N{GREEK SMALL LETTER MU}m"),
    "mm": ("1e-3", "millimeter millimetre"),
    "cm": ("1e-2", "centimeter centimetre"),
    "dm": ("1e-1", "decimeter decimetre"),
    "m": ("1", "meter metre"),
    "km": ("1e3", "kilometer kilometre"),
    "microinch": ("0.0000000254", "microinches"),
    "mil": ("0.0000254", "mils thou"),
    "in": ("0.0254", 'inch inches "'),
    "ft": ("0.3048", "foot feet '"),
    "yd": ("0.9144", "yard"),
    "mi": ("1609.344", "mile"),
}
_METRES = {unit: Fraction(length) for unit, (length, _) in _TABLE.items()}
_UNIT_NAMED = {name: unit for unit, (_, names) in _TABLE.items() for name in (unit, *names.split())}

# Files state a unit's length as a number, often one that has been through float32.
_SAME_UNIT = 1e-7

# How trimesh spells the units whose short names it does not know.
_TRIMESH_NAMES = {
    "nm": "nanometers",
    "um": "microns",
    "dm": "decimeters",
    "km": "kilometers",
    "ft": "feet",
    "yd": "yards",
    "mi": "miles",
}


def canonical(units: str) -> str:
    """Give the one name under which a unit is reported.

    Examples
    --------
    >>> canonical("Millimetres"), canonical("0.0254 * meters"), canonical("5 * cm")
    ('mm', 'in', '0.05 * m')
    """
    length = _metres(units)
    for unit, known in _METRES.items():
        if math.isclose(length, known, rel_tol=_SAME_UNIT):
            return unit
    return f"{float(length)!r} * m"


def factor(source: str, target: str) -> float:
    """Give the number that turns a length in `source` units into one in `target` units.

    Examples
    --------
    >>> factor("in", "mm")
    25.4
    """
    return float(_metres(canonical(source)) / _metres(canonical(target)))


def trimesh_name(units: str) -> str:
    """Spell a canonical unit so that trimesh can convert from it."""
    return _TRIMESH_NAMES.get(units, units)


def _metres(units: str) -> Fraction:
    if not isinstance(units, str):
        raise TypeError(f"units is {units!r}; it must be a string such as 'mm', or None.")
    number, times, name = (part.strip() for part in units.casefold().rpartition("*"))
    singular = name.removesuffix("s") if len(name) > 4 else name
    unit = _UNIT_NAMED.get(name) or _UNIT_NAMED.get(singular)
    try:
        multiple = float(number) if times else 1.0
    except ValueError:
        multiple = math.nan
    if unit is None or not 1e-40 <= multiple <= 1e40:
        raise ValueError(
            f"units is {units!r}; it must be one of {', '.join(_TABLE)}, a full name such as "
            "'millimeters', or a multiple such as '0.5 * m'."
        )
    return Fraction(repr(multiple)) * _METRES[unit]
