"""The model of a file that has meshes but no hierarchy, matrices or unit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from octcollide.io.model import Model
from octcollide.matrices import IDENTITY
from octcollide.scene.graph import Row

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import NDArray

    from octcollide.io.file import File


class Part(NamedTuple):
    """A mesh, whose name is empty if the file gives it none. The rest is as in `Surface`."""

    name: str
    vertices: NDArray[Any]
    faces: NDArray[Any]
    is_float32: bool = False


def model_of(file: File, parts: Iterable[Part]) -> Model:
    return Model.of_rows(
        [Row(part.name or file.stem, None, part, IDENTITY) for part in parts if len(part.faces)]
    )
