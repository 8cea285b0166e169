"""Findings one at a time, and as columns."""

from __future__ import annotations

import dataclasses
import math
import operator
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, TypeVar, overload

import numpy as np

from octcollide.analysis.formats import summary, text_format
from octcollide.analysis.records import (
    FIELDS,
    KINDS,
    SIDES,
    Mask,
    Records,
    RuleEffect,
    Setup,
    records_of,
    runs,
    worst_first,
)
from octcollide.errors import refuse_newer_pickle
from octcollide.matrices import Integers

if TYPE_CHECKING:
    from collections.abc import Iterator

    import pandas
    from numpy.typing import NDArray

    from octcollide.matrices import Floats

# The newest that can be read. A pickle is marked with its setup's `format_version`.
_PICKLE_VERSION = 2

# These are pickled beside the rest of the setup, where 0.1.0 passes over them.
_LATER_FIELDS = (
    "strict",
    "warnings",
    "continuous",
    "robot_parts",
    "self_clearance",
    "ids",
    "tags",
    "parents",
    "rules",
    "effects",
)

_Array = TypeVar("_Array", bound="NDArray[Any]")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    """What a check found between two parts at one pose.

    Attributes
    ----------
    a, b : str
        The parts' names. Between two sets, `a` is of `scene` and `b` of `other`.
    pose : int
        -1 if neither part moves.
    kind : {"duplicate", "contained", "overlap", "touch", "near"}
        The first that fits. The first three are clashes.
    depth : float
        As `penetration` measures it: 0 across a gap, NaN where two mere surfaces cross, and for a
        contact between poses.
    distance : float
        The gap, or 0 if they collide.
    point : (3,)
        The deepest point, a point of contact or the middle of the gap, in the world.
    faceting : float
        An estimate of how far the meshes depart, there, from the curved surfaces they stand for.
        A tolerance of ``"auto"`` forgives a depth up to it.
    converged : bool
        False if the work ran out first, so that `depth` may be short. A pair that was not shown
        to be within the tolerance by then is an overlap, whatever its `depth`.
    inner : {"a", "b", None}
        Which part of a contained pair is inside the other. None for other kinds.
    time : float
        The pose, plus the fraction of the next step if a continuous check found it there. NaN if
        neither part moves.
    id_a, id_b : str or None
        The parts' ids.
    volume : float
        What the two share. NaN unless it is a clash of closed parts, and `check` had
        ``volumes=True``.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> (finding,) = oc.check(cube.at(oc.transform([1.5, 0, 0])), cube)
    >>> finding.a, finding.b, finding.pose, finding.kind, finding.depth
    ('a', 'b', -1, 'overlap', 0.5)
    """

    a: str
    b: str
    pose: int
    kind: str
    depth: float
    distance: float
    point: Floats
    faceting: float
    converged: bool
    inner: str | None = None
    time: float = math.nan
    id_a: str | None = None
    id_b: str | None = None
    volume: float = math.nan

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Finding) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, point=_read_only(state["point"]))

    def _key(self) -> tuple[object, ...]:
        lengths = self.depth, self.distance, self.faceting, self.volume, *self.point.tolist()
        numbers = (None if np.isnan(length) else length for length in lengths)
        fraction = 0 if math.isnan(self.time) else self.time - self.pose  # 0.1.0 stored no time
        return self.a, self.b, self.pose, fraction, self.kind, self.converged, self.inner, *numbers


@dataclasses.dataclass(frozen=True, kw_only=True)
class Interval:
    """A run of consecutive poses, at each of which two parts have a finding.

    Attributes
    ----------
    a, b : str
        The parts' names.
    first, last : int
        The poses at its ends, both included. Both are -1 if neither part moves.
    worst : Finding
        The first of its findings, in a report's order.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> path = cube.at(oc.transform([[2, 0, 0], [1.75, 0, 0], [1.5, 0, 0]]))
    >>> (run,) = oc.check(path, cube).clashes.intervals
    >>> run.first, run.last, run.worst.depth
    (1, 2, 0.5)
    """

    a: str
    b: str
    first: int
    last: int
    worst: Finding


class Findings(Sequence[Finding]):
    """Some of a report's findings: a sequence of `Finding`, with a read-only column for each field.

    A slice, a mask or an array of rows gives `Findings` again.

    Examples
    --------
    >>> import octcollide as oc
    >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
    >>> path = cube.at(oc.transform([[2, 0, 0], [1.75, 0, 0], [1.5, 0, 0]]))
    >>> clashes = oc.check(path, cube).clashes
    >>> clashes.a.tolist(), clashes.b.tolist(), clashes.kind.tolist(), clashes.units
    (['a', 'a'], ['b', 'b'], ['overlap', 'overlap'], None)
    >>> clashes.inner.tolist(), clashes.time, clashes.id_a[0], clashes.id_b[0], clashes.volume
    ([None, None], array([2., 1.]), None, None, array([nan, nan]))
    >>> clashes.pose, clashes.depth, clashes.distance, clashes.point.shape
    (array([2, 1]), array([0.5 , 0.25]), array([0., 0.]), (2, 3))
    >>> list(clashes[clashes.converged & (clashes.depth > clashes.faceting + 0.3)]) == [clashes[0]]
    True
    """

    _records: Records
    _setup: Setup

    def __init__(self) -> None:
        raise TypeError(f"Get a {type(self).__name__} from check() or load_report().")

    @classmethod
    def _of(cls, records: Records, setup: Setup) -> Self:
        self = object.__new__(cls)
        self._records, self._setup = _read_only(records), setup
        return self

    @cached_property
    def a(self) -> NDArray[np.object_]:
        """The name of each finding's first part."""
        return _read_only(self._setup.name_array.take(self._records["a"]))

    @cached_property
    def b(self) -> NDArray[np.object_]:
        """The name of each finding's second part."""
        return _read_only(self._setup.name_array.take(self._records["b"]))

    @cached_property
    def id_a(self) -> NDArray[np.object_]:
        """The id of each finding's first part, or None."""
        return _read_only(self._setup.id_array.take(self._records["a"]))

    @cached_property
    def id_b(self) -> NDArray[np.object_]:
        """The id of each finding's second part, or None."""
        return _read_only(self._setup.id_array.take(self._records["b"]))

    @property
    def pose(self) -> Integers:
        """The poses: -1 where neither part moves."""
        return self._records["pose"]

    @property
    def time(self) -> Floats:
        """The poses, plus any fraction of the next step: NaN where neither part moves."""
        return self._records["time"]

    @cached_property
    def kind(self) -> NDArray[np.object_]:
        """The kinds, as strings."""
        return _read_only(np.array(KINDS, object).take(self._records["kind"]))

    @property
    def depth(self) -> Floats:
        """The depths."""
        return self._records["depth"]

    @property
    def distance(self) -> Floats:
        """The gaps."""
        return self._records["distance"]

    @property
    def point(self) -> Floats:
        """The (N, 3) places, in the world."""
        return self._records["point"]

    @property
    def faceting(self) -> Floats:
        """How much of each depth the facets of curved surfaces could explain."""
        return self._records["faceting"]

    @property
    def volume(self) -> Floats:
        """The shared volumes: NaN where they were not measured."""
        return self._records["volume"]

    @property
    def converged(self) -> Mask:
        """False where a depth may be short."""
        return self._records["converged"]

    @cached_property
    def inner(self) -> NDArray[np.object_]:
        """Which part is inside the other: "a", "b", or None unless the pair is contained."""
        return _read_only(np.array(SIDES, object).take(self._records["inner"]))

    @property
    def units(self) -> str | None:
        """The unit of all lengths, or None if it is not known."""
        return self._setup.units

    @property
    def intervals(self) -> list[Interval]:
        """Each pair's runs of consecutive poses, the earliest first.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> path = oc.transform([[x, 0, 0] for x in (3, 1.75, 1.5, 3, 2)])
        >>> [(i.first, i.last, i.worst.kind) for i in oc.check(cube.at(path), cube).intervals]
        [(1, 2, 'overlap'), (4, 4, 'touch')]
        """
        ranked = Findings._of(worst_first(self._records), self._setup)
        firsts, lasts, rows = runs(ranked._records, self._setup)
        order = np.argsort(firsts, kind="stable")
        ends = zip(firsts[order].tolist(), lasts[order].tolist(), strict=True)
        return [
            Interval(a=worst.a, b=worst.b, first=first, last=last, worst=worst)
            for (first, last), worst in zip(ends, ranked[rows[order]], strict=True)
        ]

    def to_pandas(self) -> pandas.DataFrame:
        """Make a table with a row for each finding. `point` becomes the columns x, y and z.

        Examples
        --------
        >>> import octcollide as oc
        >>> cube = oc.Mesh(*oc.shapes.box(0, 2))
        >>> oc.check(cube.at(oc.transform([1.5, 0, 0])), cube).to_pandas()[["kind", "depth"]]
              kind  depth
        0  overlap    0.5
        """
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas() needs pandas: pip install pandas") from error
        table = pandas.DataFrame(self._flat_columns())
        table.attrs["units"] = self.units
        return table

    def _flat_columns(self) -> dict[str, NDArray[Any]]:
        columns: dict[str, NDArray[Any]] = {}
        for field in dataclasses.fields(Finding):
            if field.name == "point":
                columns.update(zip("xyz", self.point.T, strict=True))
            else:
                columns[field.name] = getattr(self, field.name)
        return columns

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int | np.integer) -> Finding: ...

    @overload
    def __getitem__(self, index: slice | NDArray[Any] | list[int]) -> Findings: ...

    def __getitem__(self, index: Any) -> Finding | Findings:
        if isinstance(index, slice) or (not isinstance(index, tuple) and np.ndim(index) == 1):
            return Findings._of(self._records[index], self._setup)
        if not isinstance(index, SupportsIndex):
            raise TypeError(
                f"index is {index!r}; it must be an integer, a slice, a mask or an array of rows. "
                "Columns are attributes, such as .depth."
            )
        row = operator.index(index)
        if not -len(self) <= row < len(self):
            raise IndexError(f"index is {row}, but the number of findings is {len(self)}.")
        return self._finding(self._records[row])

    def __iter__(self) -> Iterator[Finding]:
        return map(self._finding, self._records)

    def _finding(self, record: np.void) -> Finding:
        return Finding(
            a=self._setup.names[record["a"]],
            b=self._setup.names[record["b"]],
            pose=int(record["pose"]),
            kind=KINDS[record["kind"]],
            depth=float(record["depth"]),
            distance=float(record["distance"]),
            point=_read_only(record["point"].copy()),
            faceting=float(record["faceting"]),
            converged=bool(record["converged"]),
            inner=SIDES[record["inner"]],
            time=float(record["time"]),
            id_a=self._setup.id_array[record["a"]],
            id_b=self._setup.id_array[record["b"]],
            volume=float(record["volume"]),
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Findings):
            return NotImplemented
        ours, theirs = self._records, other._records
        return self._setup == other._setup and all(
            np.array_equal(ours[field], theirs[field], equal_nan=True) for field in FIELDS
        )

    def _summary(self) -> text_format.Summary:
        return summary.of_findings(worst_first(self._records), self._setup)

    def __repr__(self) -> str:
        return text_format.as_text(self._summary())

    def _repr_html_(self) -> str:
        return text_format.as_html(self._summary())

    def __getstate__(self) -> dict[str, Any]:
        setup = {f.name: getattr(self._setup, f.name) for f in dataclasses.fields(Setup)}
        columns = {field: self._records[field] for field in FIELDS}
        later = {field: setup.pop(field) for field in _LATER_FIELDS}
        later["effects"] = tuple(map(tuple, later["effects"]))
        version = self._setup.format_version
        return {"version": version, "setup": setup, "columns": columns, **later}

    def __setstate__(self, state: dict[str, Any]) -> None:
        refuse_newer_pickle(self, state["version"], _PICKLE_VERSION)
        records = records_of(
            {key: state["columns"][key] for key in FIELDS if key in state["columns"]}
        )
        later = {field: state[field] for field in _LATER_FIELDS if field in state}
        later["effects"] = tuple(map(RuleEffect._make, later.get("effects", ())))
        self._records, self._setup = _read_only(records), Setup(**state["setup"], **later)


def _read_only(array: _Array) -> _Array:
    array.flags.writeable = False
    return array
