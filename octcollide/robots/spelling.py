"""What a URDF says of a place or a shape in words that are not read, as after a slip of the hand.

ROS passes over these too, so the robot is still the one that ROS sees.
"""

from __future__ import annotations

import difflib
import re
from typing import TYPE_CHECKING

from octcollide.io import markup
from octcollide.robots import elements

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.io.markup import Element

_ATTRIBUTES = {
    "origin": {"xyz", "rpy", "quat_xyzw"},
    "axis": {"xyz"},
    "mimic": {"joint", "multiplier", "offset"},
    "box": {"size"},
    "sphere": {"radius"},
    "cylinder": {"radius", "length"},
    "capsule": {"radius", "length"},
    "mesh": {"filename", "scale"},
}
_PLACING = {"xyz", "rpy", "scale"}  # suspect wherever they are not read
_SDF_TAGS = {"pose", "scale", "xyz"}


def unread(root: Element, kind: str) -> list[str]:
    """Name each, with its line. `kind` is "collision" or "visual"."""
    children = {
        "robot": {"link", "joint"},
        "link": {kind},
        "joint": {"origin", "axis", "mimic"},
        kind: {"origin", "geometry"},
        "geometry": {"box", "sphere", "cylinder", "capsule", "mesh"},
    }
    return list(_unread_in(root, children))


def _unread_in(element: Element, children: dict[str, set[str]]) -> Iterator[str]:
    """Simulators add tags and attributes of their own, so only a likely slip is named."""
    tag = markup.tag(element)
    attributes, tags = _ATTRIBUTES.get(tag, set()), children.get(tag, set())
    for name in element.attrib:
        is_suspect = tag == "origin" or name in _PLACING or _resembles(name, attributes)
        if name not in attributes and is_suspect and not name.startswith("{"):
            yield f"{name} in the <{tag}> on line {element.sourceline}"
    for child in elements.children(element, "*"):
        name = markup.tag(child)
        if name in tags:
            yield from _unread_in(child, children)
        elif name == "origin" and not re.search("[1-9]", "".join(child.attrib.values())):
            continue  # It would move nothing. Some exporters put one in a <link>.
        elif name in _SDF_TAGS or name in ("origin", "geometry") or _resembles(name, tags):
            yield f"the <{name}> on line {child.sourceline}"


def _resembles(name: str, known: set[str]) -> bool:
    return any(sorted(name) == sorted(each) for each in known) or bool(
        difflib.get_close_matches(name.lower(), known, 1, 0.8)
    )
