"""Phrases that messages and summaries share."""

from __future__ import annotations

import numpy as np


def counted(number: int | np.integer, one: str, many: str = "") -> str:
    """Give "1 part" or "1,200 parts". `many` is for a plural that is not `one` with an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"
