"""Which subassembly each finding belongs to."""

from __future__ import annotations

import itertools
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Sequence

    from octcollide.analysis.background import Hierarchy
    from octcollide.matrices import Integers

_TOP = "the top level"
_GONE = "With a part that is gone"

# Groups below this level count as their ancestor, so that a long chain takes linear time.
_MOST_LEVELS = 32

# A smaller group, such as a screw of two bodies, has only one pair, and counts as its parent.
_LEAST_PARTS = 3

_Path = tuple[str, ...]


def headings(hierarchies: Sequence[Hierarchy], pairs: Integers) -> list[str]:
    """Name for each pair the lowest group that holds both parts, or else the two that they are in.

    A group that holds a whole target is no subassembly. Parts that are not in `hierarchies` are
    those of an earlier report.
    """
    paths = [
        (target, path) for target, each in enumerate(hierarchies) for path in _paths_to_parts(each)
    ]
    return [
        _heading(paths[a], paths[b]) if max(a, b) < len(paths) else _GONE for a, b in pairs.tolist()
    ]


def _heading(a: tuple[int, _Path], b: tuple[int, _Path]) -> str:
    is_same_target = a[0] == b[0]
    if shared := _common_length(a[1], b[1]) * is_same_target:
        return f"Within {a[1][shared - 1]}"
    first, second = (path[0] if path else _TOP for _, path in sorted([a, b]))
    if is_same_target and first == second:
        return f"At {_TOP}"
    return f"Between {first} and {second}"


def _paths_to_parts(hierarchy: Hierarchy) -> list[_Path]:
    """List the groups above each part, from the top. A part that has children is a group too."""
    groups = set(hierarchy.parents.values())
    path_to: dict[str | None, _Path] = {None: ()}
    paths = []
    for part in hierarchy.parts:
        lowest = group = part if part in groups else hierarchy.parents.get(part)
        unvisited = []
        while group is not None and group not in path_to:
            unvisited.append(group)
            group = hierarchy.parents.get(group)
        for below in reversed(unvisited):
            path_to[below] = (*path_to[group], below)[:_MOST_LEVELS]
            group = below
        paths.append(path_to[lowest])
    # What the first and the last in sorted order begin with, all do.
    shared = _common_length(min(paths), max(paths)) if paths else 0
    sizes = Counter(itertools.chain.from_iterable(paths))
    return [
        tuple(
            group
            for level, group in enumerate(path[shared:])
            if level == 0 or sizes[group] >= _LEAST_PARTS
        )
        for path in paths
    ]


def _common_length(a: _Path, b: _Path) -> int:
    return [*(x == y for x, y in zip(a, b, strict=False)), False].index(False)
