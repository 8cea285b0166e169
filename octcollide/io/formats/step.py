"""STEP, which OpenCASCADE turns into triangles and hands over as GLB."""

from __future__ import annotations

import dataclasses
import re
from typing import TYPE_CHECKING

from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.formats import gltf

if TYPE_CHECKING:
    from octcollide.io.file import File
    from octcollide.io.model import Model

_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|/\*.*?\*/", re.DOTALL)
_OTHER_FILE = re.compile(r"=\s*DOCUMENT_FILE\s*\(\s*'([^']*\.ste?p)'", re.IGNORECASE)


def read(file: File) -> Model:
    try:
        import cascadio
    except ModuleNotFoundError:
        raise ContentError("it needs cascadio. Run: pip install cascadio") from None

    text = markup.decode(file.data)
    if "ISO-10303-21" not in text:
        raise ContentError("it does not begin with ISO-10303-21, as STEP does.")
    if "END-ISO-10303-21" not in text:
        raise ContentError("it is cut short: END-ISO-10303-21 is missing.")
    if other_file := _OTHER_FILE.search(text):
        raise ContentError(
            f"some of its parts are in other files, such as {other_file[1]!r}. "
            "Export the assembly as one file."
        )
    _check_references(text)
    converted = cascadio.load(text.replace("\r\n", "\n").replace("\r", "\n").encode())
    if not converted:
        raise ContentError("OpenCASCADE could not read it.")
    return gltf.read(dataclasses.replace(file, data=converted))


def _check_references(text: str) -> None:
    """OpenCASCADE would leave out whatever refers to a missing entity, and carry on."""
    # A line may break anywhere. Some exporters write #0 for "none".
    code = _STRINGS_AND_COMMENTS.sub("", text).replace("\n", "").replace("\r", "")
    used = set(map(int, re.findall(r"#(\d+)", code))) - {0}
    if missing := used - set(map(int, re.findall(r"#(\d+)\s*=", code))):
        raise ContentError(f"it refers to #{min(missing)}, which is not in it. Export it again.")
