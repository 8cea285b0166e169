"""A download that stops leaves the rest of its file as zeros, and zeros are valid numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.model import Model

# No mesh ends with so many faces, or vertices, that are nothing but zeros.
_TELLING_COUNT = 8


def unwritten_end() -> ContentError:
    return ContentError("its geometry ends in zeros, so it is cut short. Copy or fetch it again.")


def ends_in_zeros(rows: NDArray[Any], width: int = 1) -> bool:
    """`width` is how many rows make one face or vertex."""
    count = _TELLING_COUNT * width
    return len(rows) >= count and not rows[-count:].any()


def refuse_unwritten_end(data: bytes, model: Model) -> None:
    """Refuse a file that ends in zeros if they were read as geometry. Padding is fine."""
    if not data.endswith(bytes(6 * _TELLING_COUNT)):
        return
    for mesh in {id(row.mesh): row.mesh for row in model.rows}.values():
        if mesh is None or len(mesh.faces) == 0:
            continue
        vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
        uses_last_vertices = faces.max() >= len(vertices) - _TELLING_COUNT
        if ends_in_zeros(faces) or (uses_last_vertices and ends_in_zeros(vertices)):
            raise unwritten_end()
