"""The XML of robot files: the document, and the names, numbers and origins in it."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING

import numpy as np

from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.file import refuse_placeholder
from octcollide.matrices import transform
from octcollide.robots.poses import pose_matrix

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from octcollide.io.markup import Element
    from octcollide.matrices import Floats

# ROS reads past these faults, so files have them: prefixes that are never declared, as in Gazebo's
# <sensor:camera>, and an XML declaration that follows a comment.
_TOLERATED = ("NS_ERR_UNDEFINED_NAMESPACE", "WAR_NS_URI", "ERR_RESERVED_XML_NAME")
# ROS also allows "--" within a comment. An unclosed one matches too, so the search stays linear.
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)


def parse(data: bytes) -> Element:
    """Give the root element."""
    refuse_placeholder(data)
    text = _COMMENT_OR_CDATA.sub(_blank_comment, markup.decode(data))
    return markup.parse_xml(text.encode(), tolerated=_TOLERATED)


def _blank_comment(match: re.Match[str]) -> str:
    """Its line ends are kept, for the line numbers in messages."""
    return "<!--" + "\n" * match[0].count("\n") + "-->" if match[1] else match[0]


def require_robot(root: Element) -> None:
    if markup.tag(root) != "robot":
        raise ContentError(f"it is XML of the kind <{markup.tag(root)}>, not <robot>.")


@contextlib.contextmanager
def within(kind: str, name: str) -> Iterator[None]:
    """Name the link or joint in any error about its content."""
    try:
        yield
    except ValueError as error:
        raise ContentError(f"in the {kind} {name!r}, {error}") from None


def children(element: Element, tag: str) -> list[Element]:
    return list(element.iterchildren(f"{{*}}{tag}"))


def child(element: Element, tag: str) -> Element | None:
    """Give the child of a kind that may stand once. Repeats must say the same."""
    found = children(element, tag)
    if any(dict(other.attrib) != dict(found[0].attrib) for other in found[1:]):
        raise ContentError(f"<{tag}> stands {len(found)} times, with different values.")
    return found[0] if found else None


def attribute(element: Element, name: str) -> str:
    if value := element.get(name):
        return str(value)
    raise ContentError(f"the <{markup.tag(element)}> on line {element.sourceline} has no {name}.")


def numbers(
    element: Element, name: str, count: int, default: str | None = None, *, finite: bool = True
) -> Floats:
    """Read an attribute, which is required if there is no `default`. NaN is always refused."""
    words = attribute(element, name) if default is None else element.get(name, default)
    with contextlib.suppress(ValueError):
        values = markup.local_floats(words)
        if len(values) == count and (np.isfinite(values) if finite else ~np.isnan(values)).all():
            return values
    kind = "finite number" if finite else "number"
    needed = f"one {kind}" if count == 1 else f"{count} {kind}s, with spaces between them"
    hint = " If this is xacro, name the file .xacro." if "$" in words else ""
    raise ContentError(f'<{markup.tag(element)}> has {name}="{words}"; it must be {needed}.{hint}')


def number(
    element: Element, name: str, default: str | None = None, *, finite: bool = True
) -> float:
    return float(numbers(element, name, 1, default, finite=finite)[0])


def origin(parent: Element) -> Floats:
    """Give the matrix of an element's <origin>."""
    element = child(parent, "origin")
    if element is None:
        return np.eye(4)
    position = numbers(element, "xyz", 3, "0 0 0")
    if element.get("quat_xyzw") is not None:
        if element.get("rpy") is not None:
            raise ContentError("<origin> has both rpy and quat_xyzw; keep one.")
        return transform(position, quaternion_xyzw=numbers(element, "quat_xyzw", 4))
    return pose_matrix(position, *numbers(element, "rpy", 3, "0 0 0"))


def listed(names: Sequence[str]) -> str:
    """Quote names for a message, up to ten of them."""
    more = f" and {len(names) - 10:,} more" if len(names) > 10 else ""
    return ", ".join(map(repr, names[:10])) + more
