"""What can be told of a STEP file from its text, before OpenCASCADE sees it."""

from __future__ import annotations

import re
from collections import Counter

from octcollide.io import markup
from octcollide.io.errors import ContentError

_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|/\*.*?\*/", re.DOTALL)
_DEFINITION = re.compile(r"#(\d+)\s*=")
_REFERENCE = re.compile(r"#(\d+)")
_OTHER_FILE = re.compile(
    r"=\s*(?:DOCUMENT_FILE|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT)\s*\(\s*'([^']+)'",
    re.IGNORECASE,
)
_LONG_VECTOR = re.compile(
    r"#(\d+)\s*=\s*(?:CARTESIAN_POINT|DIRECTION)\s*\([^();]*\((?:[^,()]*,){3}", re.IGNORECASE
)
_STEP_SUFFIXES = (".step", ".stp", ".stpz")
_PAPER_SUFFIXES = (".doc", ".docx", ".jpg", ".pdf", ".png", ".tif", ".txt", ".xls", ".xlsx")


def checked(data: bytes) -> str:
    """Give the text with plain line ends, if it is whole and stands alone."""
    text = markup.decode(data)
    if "ISO-10303-21" not in text:
        raise ContentError("it does not begin with ISO-10303-21, as STEP does.")
    if "END-ISO-10303-21" not in text:
        raise ContentError("it is cut short: END-ISO-10303-21 is missing.")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    for name in other_models(text):
        if name.lower().endswith(_STEP_SUFFIXES):
            raise in_other_files(name)
    _check_references(code := _code(text))
    if found := _LONG_VECTOR.search(code):  # OpenCASCADE would take the first three numbers.
        raise ContentError(
            f"its record #{found[1]} has more than three coordinates, as with decimal commas. "
            "Export it again."
        )
    return text


def other_models(text: str) -> list[str]:
    """List the files that it refers to, but for those that cannot hold a part."""
    names = (name.replace("\n", "") for name in _OTHER_FILE.findall(text))
    return [name for name in names if not name.lower().endswith(_PAPER_SUFFIXES)]


def in_other_files(name: str) -> ContentError:
    return ContentError(
        f"some of its parts are in other files, such as {name!r}. Export the assembly as one file."
    )


def references(text: str) -> dict[int, list[int]]:
    """Give each record's id, in file order, with the ids that it refers to."""
    _, *pieces = _DEFINITION.split(_code(text))
    return {
        int(own): list(map(int, _REFERENCE.findall(rest)))
        for own, rest in zip(pieces[::2], pieces[1::2], strict=True)
    }


def _code(text: str) -> str:
    """A line may break anywhere."""
    return _STRINGS_AND_COMMENTS.sub("", text).replace("\n", "")


def _check_references(code: str) -> None:
    """OpenCASCADE would leave out whatever refers to a missing entity, and carry on."""
    defined = Counter(map(int, _DEFINITION.findall(code)))
    used = set(map(int, _REFERENCE.findall(code))) - {0}  # Some exporters write #0 for "none".
    if missing := used - defined.keys():
        raise ContentError(f"it refers to #{min(missing)}, which is not in it. Export it again.")
    if repeated := [own for own, count in defined.items() if count > 1]:
        raise ContentError(f"it has several records called #{repeated[0]}. Export it again.")
