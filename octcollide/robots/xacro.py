"""Expanding xacro, through xacrodoc."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from pathlib import Path

    from octcollide.io.markup import Element
    from octcollide.robots.packages import Finder

# xacro and xacrodoc keep their state in globals.
_LOCK = threading.Lock()


def is_used_in(root: Element) -> bool:
    """Whether a document has xacro's tags. Read as plain XML, it would lose what they stand for."""
    return any(each.prefix == "xacro" or each.tag.startswith("xacro:") for each in root.iter("*"))


def expand(path: Path, finder: Finder) -> bytes:
    """Give the plain XML. ``$(find name)`` looks where ``package://name`` does."""
    try:
        import xacrodoc
    except ImportError:
        raise ContentError("it is xacro, which needs xacrodoc. Run: pip install xacrodoc") from None
    with _LOCK:
        # Adding to xacrodoc's own search would outlast this call, and it caches what it finds.
        own_search = xacrodoc.packages.get_path
        xacrodoc.packages.get_path = lambda name: finder.package(name).as_posix()
        try:
            document = xacrodoc.XacroDoc.from_file(path, walk_up=False, resolve_packages=False)
            return bytes(document.dom.toxml("utf-8"))
        except MemoryError:
            raise
        except Exception as error:  # An expression in the file can raise anything.
            raise ContentError(f"xacro could not expand it: {error}") from error
        finally:
            xacrodoc.packages.get_path = own_search
