"""Running trimesh's parsers, and the formats that need nothing more."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any

from octcollide.io.model import Model

if TYPE_CHECKING:
    import trimesh

    from octcollide.io.file import File

# What trimesh calls a mesh that has no name.
_PLACEHOLDER = re.compile(r"geometry(_\d+)?")


def parse(data: bytes, file_type: str, **options: Any) -> trimesh.Scene:
    """Read bytes as a trimesh scene of bare geometry, just as it is stored.

    The parser is called directly because ``trimesh.load_scene(process=False)`` still welds, and
    drops faces, in files of several meshes.
    """
    import trimesh
    from trimesh.exchange.load import mesh_loaders

    loaders: dict[str, Any] = mesh_loaders
    options = {"resolver": None, "skip_materials": True, **options}
    parsed = loaders[file_type](file_obj=io.BytesIO(data), file_type=file_type, **options)
    if "geometry" not in parsed:
        parsed = {"geometry": {parsed.get("metadata", {}).get("name") or "geometry": parsed}}

    scene = trimesh.Scene()
    for name, mesh in parsed["geometry"].items():
        if mesh.get("faces") is not None:
            scene.geometry[name] = trimesh.Trimesh(mesh["vertices"], mesh["faces"], process=False)
            scene.geometry[name].metadata["units"] = (mesh.get("metadata") or {}).get("units")
    unplaced = [{"frame_to": name, "geometry": name} for name in scene.geometry]
    for edge in parsed.get("graph", unplaced):
        scene.graph.update(**edge)
    return scene


def read_assembly(file: File) -> Model:
    """Read a format in which everything has a name."""
    return Model.of_scene(parse(file.data, file.type))


def read_meshes(file: File) -> Model:
    """Read a format in which a mesh may have no name."""
    # By default trimesh renumbers a PLY file's vertices to suit its texture coordinates.
    return named_after(file, Model.of_scene(parse(file.data, file.type, fix_texture=False)))


def named_after(file: File, model: Model) -> Model:
    """Give the file's stem to the meshes that have no name."""
    names = (row.name for row in model.rows)
    return model.renamed(file.stem if _PLACEHOLDER.fullmatch(name) else name for name in names)
