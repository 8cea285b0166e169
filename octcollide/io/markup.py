"""Decoding XML and JSON, parsing XML, and reading the numbers in it."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from octcollide.io import text
from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from collections.abc import Collection

    from numpy.typing import NDArray

    from octcollide.matrices import Floats

Element: TypeAlias = Any  # Of lxml, which ships without types.

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)""")
_PADDING = "\0\x1a \t\r\n"


def decode(data: bytes) -> str:
    """Give the text without padding. Valid UTF-8 overrides an XML declaration.

    Editors re-encode a file without updating its declaration. Given the raw bytes, lxml would
    garble the names in such a file, and both it and `json` would refuse padding and Windows-1252.
    """
    declared = _DECLARED_ENCODING.match(data)
    if declared and b"utf" not in declared[1].lower():
        for encoding in ("utf-8", declared[1].decode()):
            with contextlib.suppress(UnicodeError, LookupError):
                return data.decode(encoding).strip(_PADDING)
    return text.decode(data).strip(_PADDING)


def parse_xml(data: bytes, *, tolerated: Collection[str] = ()) -> Element:
    """Give the root element. Nothing outside the bytes is ever opened.

    `tolerated` names errors of libxml2 to read past.
    """
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8",
        huge_tree=True,  # One array of vertices can pass the default limit of 10 MB.
        no_network=True,
        recover=bool(tolerated),
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
        resolve_entities=False,
    )
    try:
        root = etree.fromstring(decode(data).encode(), parser)
    except etree.XMLSyntaxError as error:
        raise ContentError(f"its XML is damaged or cut short: {error.msg}.") from None
    for entry in parser.error_log.filter_from_errors():
        if entry.type_name not in tolerated:
            raise ContentError(
                f"its XML is damaged or cut short: {entry.message}, line {entry.line}."
            )
    # An unresolved entity ends its element's text, which would lose the numbers after it. From an
    # attribute it vanishes, and leaves only a warning.
    is_undeclared = any(entry.type_name == "WAR_UNDECLARED_ENTITY" for entry in parser.error_log)
    if is_undeclared or next(root.iter(etree.Entity), None) is not None:
        raise ContentError("its XML uses entities of its own, which are not expanded.")
    return root


def tag(element: Element) -> str:
    """Give an element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def floats(words: str | None) -> Floats:
    return np.array((words or "").split(), np.float64)


def local_floats(words: str | None) -> Floats:
    """Allow decimal commas, which exporters write if they follow the locale."""
    return floats(words and words.replace(",", "."))


def integers(words: str | None) -> NDArray[np.int64]:
    return np.array((words or "").split(), np.int64)


def affine(words: str) -> Floats:
    """Read twelve numbers: the images of the three axes, and then the translation."""
    numbers = floats(words)
    if len(numbers) != 12:
        raise ContentError(f"a transform has {len(numbers)} numbers, but needs 12.")
    return np.vstack([numbers.reshape(4, 3).T, [0, 0, 0, 1]])
