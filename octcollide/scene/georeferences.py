"""Noticing that building models do not share a frame, so that they would miss each other."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from octcollide._base.wording import some_of

if TYPE_CHECKING:
    from collections.abc import Iterable

# What to call a file, the name of its map's reference system or "", and the first three rows of
# the matrix that would take it onto that map, in metres. A plain tuple, since scenes pickle it.
Georeference: TypeAlias = tuple[str, str, tuple[float, ...]]

# Conversions are the same if they agree to 0.1 mm at the origin, and to as much more over 100 m.
_TOLERANCE = np.tile([1e-6, 1e-6, 1e-6, 1e-4], 3)


def disagreements(georeferences: Iterable[Georeference]) -> list[str]:
    """Give a sentence if the files' map conversions differ. None is ever applied."""
    files = list(georeferences)
    if len(files) < 2:
        return []
    systems = ["".join(system.upper().split()) for _, system, _ in files]
    common = next(filter(None, systems), "")
    others = [
        label
        for (label, _, matrix), system in zip(files, systems, strict=True)
        if system not in ("", common) or (abs(np.subtract(matrix, files[0][2])) > _TOLERANCE).any()
    ]
    if not others:
        return []
    return [
        f"The map conversion of {files[0][0]} differs from that of {some_of(others)}. Coordinates "
        "were taken as they are stored, so the models may not line up."
    ]
