"""Detecting the zero-filled tail of an interrupted download, which parses as valid numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.model import Model

# A real mesh does not end with this many all-zero faces or vertices.
_MIN_ZERO_ROWS = 8


def zero_fill_error() -> ContentError:
    return ContentError("its geometry ends in zeros, so it is cut short. Copy or fetch it again.")


def ends_in_zeros(rows: NDArray[Any], width: int = 1) -> bool:
    """`width` is how many rows make one face or vertex."""
    count = _MIN_ZERO_ROWS * width
    return len(rows) >= count and not rows[-count:].any()


def refuse_zero_fill(data: bytes, model: Model) -> None:
    """Refuse a file that ends in zeros if they were read as geometry. Padding is fine."""
    if not data.endswith(bytes(6 * _MIN_ZERO_ROWS)):
        return
    for mesh in {id(row.mesh): row.mesh for row in model.rows}.values():
        if mesh is None or len(mesh.faces) == 0:
            continue
        vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
        uses_last_vertices = faces.max() >= len(vertices) - _MIN_ZERO_ROWS
        if ends_in_zeros(faces) or (uses_last_vertices and ends_in_zeros(vertices)):
            raise zero_fill_error()
