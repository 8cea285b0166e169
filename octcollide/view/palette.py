"""Colours, as RGBA from 0 to 1.

The strong ones are from Okabe and Ito, "Color Universal Design" (2008), and stay apart for
colour-blind readers.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.view.extra import require

if TYPE_CHECKING:
    from octcollide.matrices import Floats


def _rgba(code: str, opacity: float = 1.0) -> Floats:
    return np.array([*(byte / 255 for byte in bytes.fromhex(code)), opacity])


VERMILION = _rgba("D55E00")
BLUE = _rgba("0072B2")
AMBER = _rgba("E69F00")
GREEN = _rgba("009E73")
PURPLE = _rgba("CC79A7")
SKY = _rgba("56B4E9")
MAGENTA = _rgba("C4008F")
SLATE = _rgba("6B7785")
INK = _rgba("1F2933")
GHOST = _rgba("9AA5B1", 0.16)
SERIES = (VERMILION, BLUE, GREEN, AMBER, PURPLE, SKY)

# Parts are pale, so that what is drawn on them stands out.
PARTS = tuple(map(_rgba, ["C9CED6", "8FBFE0", "E8C98A", "93CDB9", "D9AFC7", "A9A9D6"]))
SEE_THROUGH = 0.35


def faded(color: Floats, opacity: float = SEE_THROUGH) -> Floats:
    """Give the same colour with another opacity."""
    return np.append(color[:3], opacity)


def packed(color: Floats) -> int:
    """Give a colour as 0xRRGGBB."""
    return int.from_bytes(bytes(round(255 * share) for share in color[:3].tolist()))


def read_color(value: object, name: str) -> Floats:
    """Read one Matplotlib colour as (4,), or one for each pose as (P, 4)."""
    colors = require("matplotlib.colors")
    try:
        rgba: Floats = colors.to_rgba_array([value] if isinstance(value, str) else value)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} is not a colour ({error}); it must be one such as 'magenta' or '#0072b2', "
            "a list of one for each pose, or None."
        ) from None
    return rgba[0] if len(rgba) == 1 else rgba
