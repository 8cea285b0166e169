"""Wavefront OBJ: one object per `o` statement, whatever its materials."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.io.formats.common import named_after, parse
from octcollide.io.model import Model

if TYPE_CHECKING:
    from octcollide.io.file import File


def read(file: File) -> Model:
    scene = parse(file.data, "obj", split_objects=True, group_material=False)
    in_file_order = reversed(scene.geometry)  # trimesh lists them last to first.
    return named_after(file, Model.of_scene(scene, in_file_order))
