"""A chart of a report's depths and gaps over its poses."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.analysis.records import OVERLAP, worst_of_each_pair
from octcollide.scene.snapshot import STILL
from octcollide.view import palette
from octcollide.view.drawing import printable
from octcollide.view.extra import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from octcollide.analysis.records import Records
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats

_DASHES = ("-", "--", "-.", ":")
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def plot(report: Report) -> Figure:
    """Draw a line for each of the worst pairs that move, and one for the worst of the rest."""
    pyplot = require("matplotlib.pyplot")
    setup, count = report._setup, report.pose_count
    if not count:
        raise ValueError(
            "Nothing moves in this report, so there are no poses to plot over. Use report.show()."
        )
    moving = report._records[report.pose != STILL]
    pairs = worst_of_each_pair(moving, setup)[: len(palette.SERIES)]
    keys = setup.pair_keys(moving)

    figure: Figure = pyplot.figure(figsize=(9, 4), layout="constrained")
    pyplot.close(figure)  # Or a notebook would display it twice, and a script would pile them up.
    axes = figure.add_subplot()
    for i, (pair, key) in enumerate(zip(pairs, setup.pair_keys(pairs), strict=True)):
        label = " / ".join(setup.pair_labels(pair))
        style = {"color": palette.SERIES[i], "linestyle": _DASHES[i % len(_DASHES)]}
        _draw(axes, _gaps(moving[keys == key], count), label=label, **style)
    if len(rest := moving[~np.isin(keys, setup.pair_keys(pairs))]):
        _draw(axes, _gaps(rest, count), label="worst of the other pairs", color="0.6", zorder=1.5)
    if setup.clearance:
        axes.axhline(setup.clearance, label="clearance asked for", color="0.4", linestyle=":")
    _shade_clashes(axes, moving, count)
    named = [*axes.lines, *axes.collections]
    axes.axhline(0, color=palette.INK, linewidth=0.8)
    units = f" ({setup.units})" if setup.units else ""
    axes.set(xlabel="pose", ylabel=f"depth (below 0) and gap{units}", xlim=(-0.5, count - 0.5))
    axes.locator_params(axis="x", integer=True)
    verdict = textwrap.fill(printable(report._summary().verdict), 75)
    axes.set_title(verdict, loc="left", size=11, **_LITERAL)
    axes.spines[["top", "right"]].set_visible(False)
    # Left to itself, the legend would drop a name that starts with an underscore.
    if named:
        legend = figure.legend(named, ["-"] * len(named), loc="outside right center", frameon=False)
        for text, each in zip(legend.get_texts(), named, strict=True):
            text.set(text=printable(str(each.get_label())), **_LITERAL)
    return figure


def _gaps(records: Records, count: int) -> Floats:
    """Give the least gap at each pose: negative for a depth, and NaN where none is known."""
    gaps = np.full(count, np.nan)
    np.fmin.at(gaps, records["pose"], records["distance"] - records["depth"])
    return gaps


def _draw(axes: Any, gaps: Floats, **style: Any) -> None:
    is_known = np.pad(np.isfinite(gaps), 1)
    is_alone = ~is_known[:-2] & ~is_known[2:]  # A line needs two points to be seen.
    axes.plot(gaps, marker="o", markersize=4, markevery=is_alone.tolist(), **style)


def _shade_clashes(axes: Any, records: Records, count: int) -> None:
    clashes = np.bincount(records["pose"][records["kind"] <= OVERLAP], minlength=count) > 0
    edges = np.flatnonzero(np.diff(np.pad(clashes, 1))).reshape(-1, 2)
    if len(edges):
        axes.broken_barh(
            [(first - 0.5, end - first) for first, end in edges.tolist()],
            (0, 1),
            transform=axes.get_xaxis_transform(),
            facecolor=palette.faded(palette.VERMILION, 0.1),
            label="poses with a clash",
        )
