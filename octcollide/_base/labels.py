"""Short names for the parts in a summary."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

_LONGEST = 32
_HEAD = 12

# CAD exports name an instance by its part and its path through the assembly: bolt#1:17:14:16.
_INSTANCE = re.compile(r"(.+)#(\d+(?::\d+)+)", re.DOTALL)


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Give each of a report's names a label that fits no other part.

    Examples
    --------
    >>> list(short_names(["lid#1:5:2:4", "pin#1:9:6:8", "pin#1:10:6:8"]).values())
    ['lid', 'pin #9', 'pin #10']
    """
    instances: dict[str, dict[str, list[str]]] = {}
    for name in names:
        stem, path = _split(name)
        instances.setdefault(stem, {})[name] = path
    stems_fitting = Counter(map(_elided, instances))
    labels = {}
    for stem, paths in instances.items():
        short = _elided(stem)
        for name, mark in zip(paths, _instance_marks(list(paths.values())), strict=True):
            labels[name] = (short if stems_fitting[short] == 1 else stem) + mark
    uses = Counter(labels.values())
    return {name: label if uses[label] == 1 else name for name, label in labels.items()}


def _split(name: str) -> tuple[str, list[str]]:
    found = _INSTANCE.fullmatch(name)
    return (found[1], found[2].split(":")) if found else (name, [])


def _elided(stem: str) -> str:
    """Drop the middle of a long name, in whole words if it has any. The end tells more."""
    if len(stem) <= _LONGEST:
        return stem
    head = re.sub(r"(?<=\w)[\W_]+[^\W_]*$", "", stem[: _HEAD + 1])
    tail = re.sub(r"^[^\s_/-]*[\s_/-]+(?=.{4})", "", stem[len(head) + 2 - _LONGEST :])
    return f"{head}...{tail}"


def _instance_marks(paths: list[list[str]]) -> list[str]:
    """Give for each path a step that no other has, or else all between their common ends."""
    if len(paths) == 1:
        return [""]
    uses = Counter(step for path in paths for step in set(path))
    start, end = _common_start(paths), _common_start([path[::-1] for path in paths])
    marks = []
    for path in paths:
        own = [step for step in path if uses[step] == 1][:1]
        steps = own or path[start : len(path) - end] or path
        marks.append(f" #{':'.join(steps)}" if steps else "")
    return marks


def _common_start(paths: list[list[str]]) -> int:
    """Count the steps that all the paths begin with."""
    is_common = [len(set(steps)) == 1 for steps in zip(*paths, strict=False)]
    return [*is_common, False].index(False)
