"""Patterns that stand for objects without their descendants."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from octcollide.scene.graph import Node


@dataclass(frozen=True, repr=False)
class Only:
    """What `only` gives: a name, a pattern or a scene object, marked."""

    pattern: Any

    def __repr__(self) -> str:
        return f"only({self.pattern!r})"


def only(pattern: str | Node | Only) -> Only:
    """Make a name, a pattern or an object stand for what it matches alone, without descendants.

    It works wherever patterns do: in `Scene.select`, and in the `ignore` of `check`.

    Examples
    --------
    >>> import octcollide as oc
    >>> scene, cube = oc.Scene(), oc.Mesh(*oc.shapes.box(0, 1))
    >>> _ = scene.add("hand", cube, parent=scene.add("arm", cube))
    >>> scene.select("arm").names, scene.select(oc.only("arm")).names
    (['arm', 'hand'], ['arm'])
    """
    if isinstance(pattern, Only):
        return pattern
    if not isinstance(pattern, str | Node):
        raise TypeError(f"pattern is {pattern!r}; it must be one name, pattern or scene object.")
    return Only(str(pattern) if isinstance(pattern, str) else pattern)
