"""glTF 2.0, as text and as GLB: one object per node, named as in the file.

trimesh renames repeated nodes in its own way and walks them in its own order. So it is given a
document whose nodes have no names, which makes it call each by its index.
"""

from __future__ import annotations

import json
import struct
from typing import TYPE_CHECKING, Any

from octcollide.io.formats.common import parse
from octcollide.io.model import Model

if TYPE_CHECKING:
    from octcollide.io.file import File

# Magic, version and total length; then the length and type of the first chunk, the document.
_GLB_HEADER = struct.Struct("<4sIII4s")


def read_text(file: File) -> Model:
    document = json.loads(file.data)
    names = _take_names(document, file)
    _blank_materials(document)
    return _read(json.dumps(document).encode(), names, file)


def read_binary(file: File) -> Model:
    if not file.data.startswith(b"glTF") or len(file.data) < _GLB_HEADER.size:
        raise ValueError("it does not begin with a GLB header")
    magic, version, _, length, chunk_type = _GLB_HEADER.unpack_from(file.data)
    if version != 2:
        raise ValueError(f"it is glTF {version}; export it as glTF 2")
    end = _GLB_HEADER.size + length
    document = json.loads(file.data[_GLB_HEADER.size : end])
    names = _take_names(document, file)
    _blank_materials(document)
    text, buffers = json.dumps(document).encode(), memoryview(file.data)[end:]
    total = _GLB_HEADER.size + len(text) + len(buffers)
    header = _GLB_HEADER.pack(magic, version, total, len(text), chunk_type)
    return _read(b"".join([header, text, buffers]), names, file)


def _take_names(document: dict[str, Any], file: File) -> dict[str, str]:
    """Move the nodes' names out, by index. A node without one takes its mesh's, or the stem."""
    names = {}
    for index, node in enumerate(document.get("nodes", [])):
        mesh = document["meshes"][node["mesh"]] if "mesh" in node else None
        fallback = f"node {index}" if mesh is None else mesh.get("name") or file.stem
        names[str(index)] = str(node.pop("name", None) or fallback)
    return names


def _blank_materials(document: dict[str, Any]) -> None:
    """Leave no texture to decode. Before 5.2, trimesh merges only primitives with a material."""
    document.pop("images", None)
    document.pop("textures", None)
    document["materials"] = [{}]
    for mesh in document.get("meshes", []):
        for primitive in mesh["primitives"]:
            primitive["material"] = 0


def _read(data: bytes, names: dict[str, str], file: File) -> Model:
    scene = parse(
        data, file.type, resolver=_Neighbours(file), merge_primitives=True, skip_materials=False
    )
    shown = scene.graph.transforms.node_data
    model = Model.of_scene(scene, [*(index for index in names if index in shown), *shown])
    return model.renamed(names.get(row.name, file.stem) for row in model.rows)


class _Neighbours:
    """The buffers that a document keeps in other files, in its own folder or below."""

    def __init__(self, file: File) -> None:
        self._path = file.path

    def __getitem__(self, uri: str) -> bytes:
        from trimesh.resolvers import FilePathResolver

        if self._path is None:
            raise FileNotFoundError(f"{uri}. Pass the path, so that it can be looked for.")
        return bytes(FilePathResolver(str(self._path))[uri])
