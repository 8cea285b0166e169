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

# The units that lengths are told in, largest first, each with the least number that it is used for.
_METRIC_LADDER = {"m": 0.1, "mm": 1e-4, "nm": 1e-4}
_IMPERIAL_LADDER = {"ft": 0.1, "in": 1e-4, "microinch": 1e-4}
_IMPERIAL = ("microinch", "mil", "in", "ft", "yd", "mi")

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


def readable(length: float, units: str) -> tuple[float, str]:
    """Give a length in a unit of the same system in which it reads well: its own, if that does.

    Examples
    --------
    >>> readable(0.5, "m"), readable(0.002, "m"), readable(0.0625, "ft")
    ((0.5, 'm'), (2.0, 'mm'), (0.75, 'in'))
    """
    ladder = _IMPERIAL_LADDER if units in _IMPERIAL else _METRIC_LADDER
    is_plain = ladder.get(units, 0.1) <= length < 1e5
    if is_plain or units not in _METRES or not 0 < length < math.inf:
        return length, units
    for unit, least in ladder.items():
        if (converted := length * factor(units, unit)) >= least:
            return converted, unit
    return length, units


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
