"""One rule."""

from __future__ import annotations

import dataclasses
from typing import Any

from octcollide._base.flags import read_flag
from octcollide._base.lengths import read_length, read_tolerance
from octcollide.scene.objects import SceneObject
from octcollide.scene.part_finder import Side
from octcollide.scene.patterns import Only


@dataclasses.dataclass(frozen=True, repr=False)
class Rule:
    """Settings of `check` for some pairs of parts, and the reason for them.

    None leaves a setting alone. Of the rules that give a setting for a pair, the last holds.

    Parameters
    ----------
    a, b : name, pattern or object
        It applies to the pairs that match these, in either order. They are as in `check`'s
        `ignore`, so a group stands for its descendants.
    tolerance : None, "auto" or a length
        As in `check`. It accepts a shallow clash, which comes back if it deepens.
    clearance : None or a length
        As in `check`. 0 lets these parts touch where the rest must keep a gap.
    ignore : None or bool
        True leaves the pairs out, and False takes back what an earlier rule left out.
    within : bool
        If true, it applies to the pairs inside one group that matches `a`, and not between two
        such groups. It then takes no `b`.
    reason : str
        For the reader of the report.

    Examples
    --------
    >>> import octcollide as oc
    >>> scene = oc.Scene(units="mm")
    >>> _ = scene.add("plate", oc.Mesh(*oc.shapes.box([0, 0, 0], [40, 40, 5])))
    >>> _ = scene.add("seal", oc.Mesh(*oc.shapes.box([10, 10, 4.75], [20, 20, 15])))
    >>> rule = oc.Rule("seal", "plate", tolerance="0.3mm", reason="The seal is squeezed.")
    >>> oc.check(scene).ok, oc.check(scene, rules=[rule]).ok
    (False, True)
    >>> rule.a, rule.b, rule.tolerance, rule.clearance, rule.ignore, rule.within, rule.reason
    ('seal', 'plate', '0.3mm', None, None, False, 'The seal is squeezed.')
    """

    a: Side
    b: Side = "*"
    _: dataclasses.KW_ONLY
    tolerance: float | str | None = None
    clearance: float | str | None = None
    ignore: bool | None = None
    within: bool = False
    reason: str = ""

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {"within": read_flag(self.within, "within")}
        for key, side in ("a", self.a), ("b", self.b):
            if not isinstance(side, Side):
                raise TypeError(f"{key} is {side!r}; it must be one name or pattern.")
            checked[key] = str(side) if isinstance(side, str) else side
        if self.within and self.b != "*":
            raise ValueError(f"b is {self.b!r}, but a rule with within takes no b.")
        if self.within and isinstance(self.a, Only):
            raise ValueError(f"a is {self.a!r}, but within is about an object's descendants.")
        if self.tolerance is not None:  # Any unit serves to try the text.
            checked["tolerance"] = _as_given(self.tolerance, read_tolerance(self.tolerance, "m"))
        if self.clearance is not None:
            length = read_length(self.clearance, "clearance", "m")
            checked["clearance"] = _as_given(self.clearance, length)
        if self.ignore is not None:
            checked["ignore"] = read_flag(self.ignore, "ignore")
        if not isinstance(self.reason, str):
            raise TypeError(f"reason is {self.reason!r}; it must be a string.")
        vars(self).update(checked)

    def _given(self) -> dict[str, Any]:
        """Give the fields that differ from their defaults."""
        fields = ((field, getattr(self, field.name)) for field in dataclasses.fields(self))
        return {field.name: value for field, value in fields if value != field.default}

    def _by_name(self) -> Rule:
        """Give the rule as a report keeps it, which holds no scene."""
        a, b = _named(self.a), _named(self.b)
        return self if (a, b) == (self.a, self.b) else dataclasses.replace(self, a=a, b=b)

    def __repr__(self) -> str:
        given = self._given().items()
        arguments = (repr(v) if key in ("a", "b") else f"{key}={v!r}" for key, v in given)
        return f"Rule({', '.join(arguments)})"


def _as_given(value: object, read: object) -> object:
    """Text is kept, since only a check knows what unit to convert it to."""
    return str(value) if isinstance(value, str) else read


def _named(side: Side) -> Side:
    if isinstance(side, Only):
        return Only(_named(side.pattern))
    return side.name if isinstance(side, SceneObject) else side
