"""The files that geometry came from, and which way is up in them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from collections.abc import Iterable

Axis: TypeAlias = Literal["x", "y", "z"]
AXES: tuple[Axis, ...] = ("x", "y", "z")

# A file's name without its folder, or "" for a stream, and its up axis if it states one. Meshes
# and scenes pickle it, so it is a plain tuple.
SourceFile: TypeAlias = tuple[str, Axis | None]


def up_axis(sources: Iterable[SourceFile]) -> Axis:
    """Give the axis that the files state, or z if none does or they disagree."""
    stated = {up for _, up in sources if up is not None}
    return stated.pop() if len(stated) == 1 else "z"
