"""Names of objects: listing them, making them unique, and matching them against patterns."""

from __future__ import annotations

import difflib
import fnmatch
import itertools
import re
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence

# Looking for a near miss costs tens of microseconds a name.
_MOST_NAMES_COMPARED = 5000


class NameList(list[str]):
    """A list that cannot be changed, so that `scene.names[i]` in a loop need not copy it.

    A scene makes a new one when its structure changes. So `derived` can keep what follows from
    that.
    """

    __slots__ = ("derived",)

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__(names)
        self.derived: dict[object, Any] = {}

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("names is read-only; make a copy with list(names).")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[type, tuple[list[str]]]:
        return list, (list(self),)


def unique(names: Sequence[str]) -> list[str]:
    """Number the repeats. A name that is not a repeat is never changed.

    Examples
    --------
    >>> unique(["bolt", "nut", "bolt", "bolt", "bolt#2"])
    ['bolt', 'nut', 'bolt#3', 'bolt#4', 'bolt#2']
    """
    taken = set(names)
    last_number: dict[str, int] = {}
    result = []
    for name in names:
        if name in last_number:
            numbers = itertools.count(last_number[name] + 1)
            last_number[name] = next(n for n in numbers if f"{name}#{n}" not in taken)
            result.append(f"{name}#{last_number[name]}")
        else:
            last_number[name] = 1
            result.append(name)
    return result


def match(pattern: str, names: Collection[str], argument: str = "pattern") -> list[str]:
    """List the names that a pattern stands for, in their order. There is at least one.

    A pattern that is one of the names stands for that name alone. Otherwise `*` is any run of
    characters and `?` is any one; nothing else is special, and case counts. Pass a dict or a set
    as `names`, so that an exact name is found without a search. `argument` is for error messages.

    Examples
    --------
    >>> match("bolt[?]", ["bolt[1]", "bolt1", "bolt[2]"])
    ['bolt[1]', 'bolt[2]']
    """
    if isinstance(pattern, str) and (found := matching(pattern, names)):
        return found
    raise no_match(pattern, names, argument)


def no_match(pattern: object, names: Collection[str], argument: str) -> Exception:
    if not isinstance(pattern, str):
        return TypeError(f"{argument} is {pattern!r}; it must be a name or a pattern, as a string.")
    return ValueError(f"{argument} {pattern!r} matches no object. {suggestion(pattern, names)}")


def matching(pattern: str, names: Collection[str]) -> list[str]:
    """Do as `match` does, but give an empty list where it would raise."""
    if pattern in names:
        return [pattern]
    if "*" not in pattern and "?" not in pattern:
        return []
    expression = re.compile(fnmatch.translate(pattern.replace("[", "[[]")))
    return list(filter(expression.match, names))


def suggestion(name: str, names: Collection[str], owner: str = "scene") -> str:
    """Write the sentence that helps someone who asked for a name that does not exist."""
    if not names:
        return f"The {owner} is empty."
    longer = list(itertools.islice((known for known in names if known.startswith(name)), 3))
    close = longer or difflib.get_close_matches(name, itertools.islice(names, _MOST_NAMES_COMPARED))
    if close:
        return f"Did you mean {' or '.join(map(repr, close))}?"
    first = ", ".join(map(repr, itertools.islice(names, 5)))
    return f"The {owner} has {first}{', ...' if len(names) > 5 else '.'}"
