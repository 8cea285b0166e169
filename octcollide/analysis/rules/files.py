"""Rules as tables of keys, which TOML files and JSON reports hold."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

from octcollide._base.names import suggestion
from octcollide.analysis.rules.rule import Rule
from octcollide.errors import LoadError
from octcollide.io.text import decode
from octcollide.scene.patterns import Only

Rules: TypeAlias = Iterable[Rule] | Rule | str | os.PathLike[str]

_KEYS = [field.name for field in dataclasses.fields(Rule)]


def read_rules(rules: object) -> tuple[Rule, ...]:
    """Give the `rules` argument of a check as rules."""
    if isinstance(rules, str | os.PathLike):
        return _load(Path(rules))
    listed = tuple(rules) if isinstance(rules, Iterable) else (rules,)
    for rule in listed:
        if not isinstance(rule, Rule):
            raise TypeError(
                f"rules holds {rule!r}; it must be a list of Rule, or the path of a TOML file."
            )
    return listed


def _load(path: Path) -> tuple[Rule, ...]:
    import tomllib

    try:
        document = tomllib.loads(decode(path.read_bytes()))
        tables = document.pop("rule", [])
        if document or not isinstance(tables, list):
            found = f"it has {next(iter(document))!r}" if document else "'rule' is not a list"
            raise ValueError(f"{found}, but it may hold only tables that start with [[rule]].")
        return from_tables(tables)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LoadError(f"Cannot read {str(path)!r}: it is not TOML. {error}.") from None
    except ValueError as error:
        raise LoadError(f"Cannot read {str(path)!r}: {error}") from None


def from_tables(tables: list[Any]) -> tuple[Rule, ...]:
    """Raise a ValueError with the number and the key of the first rule that is wrong."""
    rules = []
    for number, table in enumerate(tables, 1):
        try:
            rules.append(_from_table(table))
        except (TypeError, ValueError) as error:
            cause = str(error).replace("be True or False", "be true or false, without quotes")
            raise ValueError(f"in rule {number}, {cause}") from None
    return tuple(rules)


def _from_table(table: object) -> Rule:
    if not isinstance(table, dict):
        raise ValueError(f"{table!r} is not a table of keys.")
    for key in table:
        if key not in _KEYS:
            raise ValueError(f"the key {key!r} is unknown. {suggestion(key, _KEYS, 'format')}")
    if "a" not in table:
        raise ValueError("the key 'a' is missing.")
    return Rule(**(table | {key: _side(table[key]) for key in "ab" if key in table}))


def _side(value: object) -> Any:
    if isinstance(value, dict) and list(value) == ["only"] and isinstance(value["only"], str):
        return Only(value["only"])
    return value


def as_table(rule: Rule) -> dict[str, Any]:
    """The rule's sides must be names or patterns."""
    given = rule._given().items()
    return {key: {"only": v.pattern} if isinstance(v, Only) else v for key, v in given}


def as_toml(rule: Rule) -> str:
    r"""Write a rule as it stands in a file, with room for a reason.

    Examples
    --------
    >>> print(as_toml(Rule('6" pipe', Only("wall"), tolerance=0.5)), end="")
    [[rule]]
    a = "6\" pipe"
    b = { only = "wall" }
    tolerance = 0.5
    reason = ""
    """
    table = as_table(rule) | {"reason": rule.reason}
    return "[[rule]]\n" + "".join(f"{key} = {_value(value)}\n" for key, value in table.items())


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ only = {_value(value['only'])} }}"
    # JSON's values are TOML's, but for DEL. A lone surrogate becomes "?", which matches it.
    text = json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return text.encode(errors="replace").decode()
