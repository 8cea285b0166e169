"""Short names for the parts in a summary."""

from __future__ import annotations

import re
from collections import Counter
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

_LONGEST = 32
_HEAD = 12

# CAD exports name an instance by its part and its path through the assembly: bolt#1:17:14:16.
_INSTANCE = re.compile(r"(.+)#(\d+(?::\d+)+)", re.DOTALL)


def short_names(wanted: Iterable[str], names: Sequence[str]) -> dict[str, str]:
    """Shorten some of a scene's names, keeping enough to tell them apart.

    Examples
    --------
    >>> names = ["lid#1:5:2:4", "pin#1:9:6:8", "pin#1:10:6:8"]
    >>> list(short_names(names, names).values())
    ['lid', 'pin #9', 'pin #10']
    """
    paths: dict[str, list[list[str]]] = {}
    for name in dict.fromkeys(names):
        stem, path = _split(name)
        paths.setdefault(stem, []).append(path)
    # A short stem must not fit any other part, listed or not.
    stems_fitting = Counter(map(_elided, paths))
    labels = {}
    for name in dict.fromkeys(wanted):
        stem, path = _split(name)
        short = _elided(stem)
        is_clear = stems_fitting[short] == 1
        labels[name] = (short if is_clear else stem) + _instance_mark(path, paths[stem])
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


def _instance_mark(path: list[str], siblings: list[list[str]]) -> str:
    """Give a step of the path that no sibling has, or else all between their common ends."""
    if not path or len(siblings) == 1:
        return ""
    taken = {step for sibling in siblings if sibling != path for step in sibling}
    own = [step for step in path if step not in taken][:1]
    if not own:
        start = _common_start(siblings)
        end = _common_start([sibling[::-1] for sibling in siblings])
        own = path[start : len(path) - end] or path
    return f" #{':'.join(own)}"


def _common_start(paths: list[list[str]]) -> int:
    """Count the steps that all the paths begin with."""
    is_common = [len(set(steps)) == 1 for steps in zip(*paths, strict=False)]
    return [*is_common, False].index(False)
