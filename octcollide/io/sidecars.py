"""The files of an archive that are known to be no models. Any other may be one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from octcollide.io.text import decode

if TYPE_CHECKING:
    from pathlib import PurePosixPath

_MEDIA = {
    *("avif", "basis", "bmp", "dds", "exr", "gif", "hdr", "heic", "ico", "jpeg", "jpg", "ktx"),
    *("ktx2", "png", "psd", "svg", "tga", "tif", "tiff", "webp", "xcf"),
    *("avi", "mkv", "mov", "mp3", "mp4", "ogg", "wav", "webm", "otf", "ttf"),
}
_DOCUMENTS = {"doc", "docx", "ods", "odt", "pdf", "ppt", "pptx", "rtf", "xls", "xlsx"}
_SETTINGS = {
    *("cfg", "ini", "mat", "material", "meta", "mtl", "mtlx", "toml", "yaml", "yml"),
    *("bgcode", "gcode", "css", "frag", "glsl", "vert", "md5", "sha256", "url", "webloc"),
}
# A model may be saved under these too, so their content is looked at.
_TEXT = {"config", "csv", "htm", "html", "json", "log", "md", "rst", "tsv", "txt", "xml"}
_NOTE = re.compile(
    r"(readme|licen[cs]e|copying|notice|authors|credits|changelog|version)([-_]\w+)*"
    r"|\.ds_store|thumbs\.db|\.git(attributes|ignore|keep)",
    re.IGNORECASE,
)
_MODEL_TEXT = re.compile(
    r"<(\w+:)?(COLLADA|X3D|amf|ifcXML|iso_10303_28|dae_root|kml|mujoco|robot|sdf|VTKFile|dolfin"
    r"|Viewport3D|MeshGeometry3D|vertices|vertexbuffer)\b"
    r'|"(vertices|geometries|meshes|accessors|CityObjects)"\s*:\s*[\[{]'
    r"|\A\s*(ISO-10303|#VRML|#usda|# vtk|ply\s+format|\w{0,3}OFF\s+\d)"
    r"|^\s*(facet\s+normal|v(\s+[-+.\d]\S*){3}\s*$)",
    re.MULTILINE,
)
_HEAD_SIZE = 2**16


def is_sidecar(path: PurePosixPath) -> bool:
    """Tell by the name alone."""
    return path.suffix.lower()[1:] in _MEDIA | _DOCUMENTS | _SETTINGS


def is_note(path: PurePosixPath) -> bool:
    """Tell whether the name is that of a text. It is a sidecar unless it `looks_like_a_model`."""
    return path.suffix.lower()[1:] in _TEXT or _NOTE.fullmatch(path.name) is not None


def looks_like_a_model(data: bytes) -> bool:
    lines = decode(data[:_HEAD_SIZE]).splitlines()
    # Without blank lines, no pattern can scan far from each of many starts.
    return _MODEL_TEXT.search("\n".join(filter(str.strip, lines))) is not None


def is_apple_double(data: bytes) -> bool:
    """Beside "part.stl" macOS puts "._part.stl", which holds its attributes."""
    return data.startswith(b"\0\5\26\7")
