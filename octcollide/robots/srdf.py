"""SRDF: which pairs of links are not to be tested."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.io.errors import ContentError
from octcollide.robots import elements

if TYPE_CHECKING:
    from collections.abc import Collection

    from octcollide.io.markup import Element


def read_disabled(
    root: Element, links: Collection[str]
) -> tuple[frozenset[tuple[str, str]], list[str]]:
    """Give the disabled pairs, each sorted, and the names that are not among `links`.

    As in MoveIt, <enable_collisions> overrides <disable_default_collisions>, and
    <disable_collisions> overrides both, in whatever order they stand.
    """
    if elements.children(root, "link"):
        raise ContentError("it has <link> elements, so it is a URDF and not an SRDF.")
    by_default = {
        elements.attribute(element, "link")
        for element in elements.children(root, "disable_default_collisions")
    }
    enabled = _pairs(root, "enable_collisions")
    disabled = _pairs(root, "disable_collisions")
    unknown = by_default.union(*enabled, *disabled).difference(links)
    disabled |= {_pair(a, b) for a in by_default - unknown for b in links} - enabled
    known = frozenset((a, b) for a, b in disabled if a != b and unknown.isdisjoint((a, b)))
    return known, sorted(unknown)


def _pairs(root: Element, tag: str) -> set[tuple[str, str]]:
    return {
        _pair(elements.attribute(element, "link1"), elements.attribute(element, "link2"))
        for element in elements.children(root, tag)
    }


def _pair(a: str, b: str) -> tuple[str, str]:
    return (a, b) if a < b else (b, a)
