"""The rule that would accept a finding, and as little else as can be."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide import _core
from octcollide._base.units import readable
from octcollide.analysis.records import ACCURACY, NEAR, OVERLAP, TOUCH
from octcollide.analysis.rules.files import as_toml
from octcollide.analysis.rules.rule import Rule
from octcollide.scene.patterns import Only

if TYPE_CHECKING:
    from collections.abc import Callable

    from octcollide.analysis.records import Mask, Records, Setup
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers
    from octcollide.scene.part_finder import Side

# Room for a length that is measured again, after the parts were moved together.
_MARGIN = 2 * ACCURACY

# Trying a tolerance costs as much as the check did, so only a pair's deepest poses are tried.
_MOST_POSES_TRIED = 64

_IF_TOO_DEEP = "# No tolerance forgives over half a part's thickness: that needs ignore = true.\n"
_IF_NUMBERED = "# A name that ends in # and a number may go to another part when parts are added.\n"
_NUMBERED = re.compile(r"#\d+$")
_IF_NAMESAKES = "# Both names are in both sets, so this also covers the pair of their namesakes.\n"


def accepting_rules(report: Report, records: Records) -> list[str]:
    """Give, as TOML, the rule for each of some of a report's findings.

    A rule covers its pair at every pose. It is "" for a pair that passes.
    """
    setup = report._setup
    wanted = setup.pair_keys(records)
    failing = report._faults()
    failing = failing[np.isin(setup.pair_keys(failing), wanted)]
    keys, firsts, pair_of, pose_counts = np.unique(setup.pair_keys(failing), True, True, True)

    depths, gaps = np.zeros(len(keys)), np.full(len(keys), np.inf)
    np.fmax.at(depths, pair_of, np.where(failing["kind"] <= OVERLAP, failing["depth"], 0))
    np.minimum.at(gaps, pair_of, np.where(failing["kind"] == NEAR, failing["distance"], 0))
    depths, gaps = depths * (1 + _MARGIN), gaps * (1 - _MARGIN)
    needs_ignoring = np.bincount(pair_of, _is_unforgivable(report, failing, pair_of, depths))

    texts, uses = {}, Counter(setup.names)
    has_clearance = setup.clearances(failing[firsts]) > 0
    for pair, (key, record) in enumerate(zip(keys.tolist(), failing[firsts], strict=True)):
        settings: dict[str, Any] = {}
        if needs_ignoring[pair]:
            settings["ignore"] = True
        elif depths[pair] > 0:
            settings["tolerance"] = _length(depths[pair], math.ceil, setup)
        if has_clearance[pair] and not needs_ignoring[pair]:
            settings["clearance"] = gaps[pair] and _length(gaps[pair], math.floor, setup)
        a, b = (_side(record[side], setup, uses) for side in "ab")
        is_untried = report._snapshot is None or int(pose_counts[pair]) > _MOST_POSES_TRIED
        patterns = [str(getattr(side, "pattern", side)) for side in (a, b)]
        texts[key] = (
            as_toml(Rule(a, b, **settings))
            + _IF_TOO_DEEP * (is_untried and "tolerance" in settings)
            + _IF_NAMESAKES * (a != b and all(uses[pattern] > 1 for pattern in patterns))
            + _IF_NUMBERED * any(map(_NUMBERED.search, patterns))
        )
    return [texts.get(key, "") for key in wanted.tolist()]


def _is_unforgivable(
    report: Report, failing: Records, pair_of: Integers, tolerances: Floats
) -> Mask:
    """Tell which findings no tolerance or clearance would pass.

    With the meshes, each pair's tolerance is tried.
    """
    kind = failing["kind"]
    is_measured = (kind == OVERLAP) & failing["converged"] & (failing["depth"] > 0)
    lasts: Mask = ((kind <= OVERLAP) & ~is_measured) | (failing["must_stay_apart"] & (kind < NEAR))
    if report._snapshot is not None:
        rows = np.flatnonzero(is_measured & ~lasts)
        rows = rows[np.argsort(pair_of[rows], kind="stable")]
        place_in_pair = np.arange(len(rows)) - np.searchsorted(pair_of[rows], pair_of[rows])
        rows = rows[place_in_pair < _MOST_POSES_TRIED]
        pose, a, b = (failing[field][rows] for field in ("pose", "a", "b"))
        parts = report._snapshot.native()
        again = _core.findings(parts, None, pose, a, b, tolerances[pair_of[rows]], False, 0)
        lasts[rows] = again["kind"] != TOUCH
    return lasts


def _side(part: int, setup: Setup, uses: Counter[str]) -> Side:
    """An id is better than a name that two parts have, or that was numbered to make it unique."""
    name, identifier = setup.names[part], setup.unique_ids[part]
    is_unsure = uses[name] > 1 or _NUMBERED.search(name)
    pattern = f"id={identifier}" if identifier and is_unsure else name
    return Only(pattern) if part in setup.parents else pattern


def _length(value: float, rounded: Callable[[float], int], setup: Setup) -> float | str:
    """Write two digits, with a unit if the parts have one that can be named."""
    unit = None
    if setup.units and "*" not in setup.units:
        value, unit = readable(value, setup.units)
    exponent = math.floor(math.log10(value)) - 1
    number = float(f"{rounded(value / 10.0**exponent)}e{exponent}")
    return f"{number:g} {unit}" if unit else number
