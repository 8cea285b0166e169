"""Lists and fans of corners as triangles."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from numpy.typing import NDArray


def from_list(indices: NDArray[Any]) -> NDArray[Any]:
    if len(indices) % 3:
        raise ContentError(f"a list of triangles has {len(indices)} corners, not a multiple of 3.")
    return indices.reshape(-1, 3)


def from_fan(indices: NDArray[Any]) -> NDArray[Any]:
    return np.column_stack([indices[:1].repeat(len(indices[2:])), indices[1:-1], indices[2:]])
