"""Phrases that messages and summaries share."""

from __future__ import annotations

import numpy as np


def counted(number: int | np.integer, one: str, many: str = "") -> str:
    """Give "1 part" or "1,200 parts". `many` is for a plural that is not `one` with an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def joined(phrases: list[str]) -> str:
    """Give "a, b and c"."""
    return " and ".join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def some_of(labels: list[str], most: int = 4) -> str:
    """Give "a, b, c, d and 12 more"."""
    rest = len(labels) - most
    return joined(labels[:most] + ([f"{rest:,} more"] if rest > 0 else []))
