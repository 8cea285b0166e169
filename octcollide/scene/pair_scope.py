"""The pairs that a query is about: those between two targets or within one, less `ignore`."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from octcollide.mesh import Body, Mesh
from octcollide.scene.graph import lock
from octcollide.scene.ignoring import IgnoredPairs, read_ignore
from octcollide.scene.objects import Scene, SceneObject
from octcollide.scene.part_finder import PartFinder
from octcollide.scene.subtree_index import SubtreeIndex
from octcollide.scene.targets import require_disjoint, resolve, snapshot_of

if TYPE_CHECKING:
    from octcollide import _core
    from octcollide._base.names import NameList
    from octcollide.scene.ignoring import Ignore
    from octcollide.scene.snapshot import Snapshot
    from octcollide.scene.targets import Resolved, Target

_MOST_FILTERS_KEPT = 8


class _KeptFilter(NamedTuple):
    native: _core.PairFilter | None
    warning: str
    other_names: NameList | None  # held so that no other list gets its id


def resolve_scope(a: Target, b: Target | None) -> tuple[Resolved, Resolved | None]:
    first = resolve(a, "a")
    if b is None and isinstance(first, Mesh | Body):
        raise ValueError(
            "a is one mesh and b is not given, so there is no pair to test. "
            "self_intersections(mesh) tests a mesh against itself."
        )
    return first, None if b is None else resolve(b, "b")


def snapshots_of(a: Resolved, b: Resolved | None) -> tuple[Snapshot[str], Snapshot[str] | None]:
    """Hold the graph's lock, so that both are of one moment."""
    first, second = snapshot_of(a, "a"), None if b is None else snapshot_of(b, "b")
    if second is not None:
        require_disjoint(first, second)
    return first, second


def native_scope(
    a: Target, b: Target | None, ignore: Ignore
) -> tuple[_core.Target, _core.Target | None, _core.PairFilter | None]:
    """Give the first three arguments of a native query. Call it from the public function."""
    a, b = resolve_scope(a, b)
    with lock:
        first, second = snapshots_of(a, b)
        pair_filter = native_filter(a, b, ignore, stacklevel=4)
    return first.native(), None if second is None else second.native(), pair_filter


def index_of(a: Resolved, b: Resolved | None, lone_name: str = "b") -> SubtreeIndex:
    """Hold the graph's lock."""
    index = SubtreeIndex()
    index.add(a, snapshot_of(a, "a"))
    if b is not None:
        index.add(b, snapshot_of(b, lone_name))
    return index


def native_filter(
    a: Resolved, b: Resolved | None, ignore: Ignore, *, lone_name: str = "b", stacklevel: int = 3
) -> _core.PairFilter | None:
    """Give the filter for `ignore`, and warn if it leaves out more than it names. Hold the lock.

    Filters are kept with a target's list of names, which lasts while its objects only move.
    """
    is_list = isinstance(ignore, Iterable) and not isinstance(ignore, str)
    rules = tuple(ignore if is_list else read_ignore(ignore))
    if not rules:
        return None
    try:
        key = frozenset(rules)
    except TypeError:  # The pairs are lists.
        key = frozenset(read_ignore(rules))
    names = [_names_of(a), _names_of(b)]
    owner, other = names if names[0] is not None else names[::-1]
    kept: dict[object, _KeptFilter] = {} if owner is None else owner.derived
    whole_key = key, id(other), b is None, names[0] is None, lone_name
    if (found := kept.get(whole_key)) is None:
        index = index_of(a, b, lone_name)
        ignored = IgnoredPairs(read_ignore(rules), PartFinder(index))
        split = None if b is None else snapshot_of(a, "a").size
        found = _KeptFilter(
            ignored.filter.native, _descendants_left_out(ignored, index, split), other
        )
        if len(kept) >= _MOST_FILTERS_KEPT:
            del kept[next(iter(kept))]
        kept[whole_key] = found
    if found.warning:
        warnings.warn(found.warning, stacklevel=stacklevel)
    return found.native


def _names_of(target: Resolved | None) -> NameList | None:
    top = target._root if isinstance(target, Scene) else target
    return top._owner()._names_under(top) if isinstance(top, SceneObject) else None


def _descendants_left_out(ignored: IgnoredPairs, index: SubtreeIndex, split: int | None) -> str:
    if (pair := ignored.pair_covered_by_descent(split)) is None:
        return ""
    first, second = (index.names[part] for part in sorted(pair))
    return (
        f"Ignoring a part also leaves out its descendants, so {first!r} is not tested against "
        f"{second!r}. Wrap a name in only() to ignore that part alone."
    )
