"""Choosing what reads a CAD file, and handing the file to it."""

from __future__ import annotations

import dataclasses
import importlib.util
import sys
import sysconfig
from typing import TYPE_CHECKING

from octcollide.io import archives
from octcollide.io.errors import ContentError
from octcollide.io.formats import gltf
from octcollide.io.formats.cad import iges, step, step_text, worker
from octcollide.io.formats.cad.assembly import Settings
from octcollide.io.formats.cad.meshing import DEFAULT_DEFLECTION
from octcollide.scene.metadata import Provenance

if TYPE_CHECKING:
    from octcollide.io.file import File
    from octcollide.io.model import Model

# As in the extra `step` of pyproject.toml.
_LAST_PYTHON_WITH_BINDINGS = (3, 14)
_PLATFORMS_WITHOUT_BINDINGS = ("win-arm64", "win32")


def read_step(file: File) -> Model:
    if _is_installed("OCP"):
        return worker.run(step.read, file.data, _settings(file))
    if _is_installed("cascadio"):
        return _read_with_cascadio(file)
    if _needed_python():
        raise ContentError("it needs cascadio. Run: pip install cascadio")
    raise ContentError(f"it needs OpenCASCADE's bindings. {_remedy()}")


def read_compressed_step(file: File) -> Model:
    """The standard says ZIP, and many programs write gzip."""
    kind = {b"PK": "zip", b"\x1f\x8b": "step.gz"}.get(file.data[:2], "step")
    packed = dataclasses.replace(file, type=kind)
    unpacker = archives.Unpacker(("step", "stp", "p21"))
    first, *others = unpacker.files(packed)
    if others:
        raise ContentError("it holds several STEP files. Export the assembly as one file.")
    return unpacker.noted(read_step(dataclasses.replace(file, data=first.data)))


def read_iges(file: File) -> Model:
    if not _is_installed("OCP"):
        raise ContentError(f"it needs OpenCASCADE's bindings. {_remedy()}")
    return worker.run(iges.read, file.data, _settings(file))


def _settings(file: File) -> Settings:
    deflection = file.options.deflection_in("m")
    in_mm = None if deflection is None else 1000 * deflection
    return Settings(file.stem, in_mm, file.options.split_bodies, "m")


def _is_installed(module: str) -> bool:
    if module in sys.modules:
        return sys.modules[module] is not None
    return importlib.util.find_spec(module) is not None


def _needed_python() -> str:
    """Name a Python for which the bindings have a wheel, or give "" if they have one for this."""
    if sysconfig.get_platform() in _PLATFORMS_WITHOUT_BINDINGS:
        return "Python 3.14 or older for x86-64"
    return "Python 3.14 or older" if sys.version_info[:2] > _LAST_PYTHON_WITH_BINDINGS else ""


def _remedy() -> str:
    start = f"With {python}, run" if (python := _needed_python()) else "Run"
    return f"{start}: pip install cadquery-ocp-novtk"


def _read_with_cascadio(file: File) -> Model:
    """cascadio has OpenCASCADE inside it, but hands over only a GLB file."""
    import cascadio

    text = step_text.checked(file.data).encode()
    deflection = _settings(file).deflection
    converted = cascadio.load(text, tol_linear=deflection or DEFAULT_DEFLECTION)
    if not converted:
        raise ContentError("OpenCASCADE could not read it.")
    warning = (
        "STEP was read with cascadio, which cannot notice a lost part or face, a part in a JT or "
        "native file, or a part of several bodies. It keeps names such as NAUO1, and rounds to "
        f"float32. OpenCASCADE's own bindings do better. {_remedy()}"
    )
    model = gltf.read(dataclasses.replace(file, data=converted))
    return model._replace(provenance=Provenance(warnings=(warning,)))
