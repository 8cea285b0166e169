"""One reader per file type.

A reader turns a `File` into a `Model`. It may raise anything: `read` makes a `LoadError` of it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.errors import LoadError
from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.file import refuse_placeholder
from octcollide.io.formats import (
    cad,
    collada,
    gltf,
    ifc,
    obj,
    off,
    ply,
    stl,
    threedxml,
    threemf,
)
from octcollide.io.zero_fill import refuse_zero_fill

if TYPE_CHECKING:
    from collections.abc import Callable

    from octcollide.io.file import File
    from octcollide.io.model import Model

_READERS: dict[str, Callable[[File], Model]] = {
    "3dxml": threedxml.read,
    "3mf": threemf.read,
    "dae": collada.read,
    "glb": gltf.read,
    "gltf": gltf.read,
    "ifc": ifc.read,
    "iges": cad.read_iges,
    "igs": cad.read_iges,
    "obj": obj.read,
    "off": off.read,
    "ply": ply.read,
    "step": cad.read_step,
    "stl": stl.read,
    "stl_ascii": stl.read,  # As trimesh calls text STL.
    "stp": cad.read_step,
    "stpz": cad.read_compressed_step,
}
TYPES = tuple(_READERS)

# Modules whose packages go by another name.
_PACKAGES = {"mapbox_earcut": "mapbox-earcut"}


def read(file: File) -> Model:
    if file.type in ("urdf", "xacro"):
        raise cannot_load(
            file.label,
            "it is a robot. Read it with load_robot, whose at(q) gives a scene.",
            on_command_line="it is a robot, which must be unpacked and be the only FILE.",
        )
    if file.type not in _READERS:
        found = f"its type is {file.type!r}" if file.type else "its type is not known"
        advice = f"must be one of {', '.join(_READERS)}. Export it as one."
        raise cannot_load(
            file.label,
            f"{found}; file_type {advice}",
            on_command_line=f"{found}; the file's extension {advice}",
        )
    try:
        refuse_placeholder(file.data)
        model = _READERS[file.type](file)
        refuse_zero_fill(file.data, model)
        return model
    except (LoadError, MemoryError):
        raise
    except Exception as error:  # A damaged file can make a parser raise anything.
        raise cannot_load(file.label, _cause(error, file)) from error


def _cause(error: Exception, file: File) -> str:
    if isinstance(error, ContentError):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name:
        module = error.name.partition(".")[0]
        return f"it needs another package. Run: pip install {_PACKAGES.get(module, module)}"
    if isinstance(error, FileNotFoundError):
        return f"it refers to a file that is missing: {error}"
    return f"it does not read as {file.type.upper()} ({type(error).__name__}: {error})."
