"""The volumes that clashing parts share."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from octcollide.analysis.records import OVERLAP, is_between_poses
from octcollide.queries.overlap import shared_solid

if TYPE_CHECKING:
    from octcollide.analysis.records import Records
    from octcollide.scene.snapshot import Snapshot


def measure_volumes(records: Records, parts: Snapshot[str]) -> None:
    """Fill in the volume of each clash of two closed parts at a pose."""
    for row in np.flatnonzero((records["kind"] <= OVERLAP) & ~is_between_poses(records)):
        record, sides = records[row], []
        for part in record["a"], record["b"]:
            mesh, matrix = parts.meshes[part], parts.matrices[part]
            if mesh._has_volume:
                sides.append([(mesh, matrix[record["pose"]] if matrix.ndim == 3 else matrix)])
        if len(sides) == 2:
            record["volume"] = shared_solid(*sides).volume
