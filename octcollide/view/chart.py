"""A chart of a report's depths and gaps over its poses."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.analysis.records import OVERLAP, is_between_poses, worst_of_each_pair
from octcollide.queries.pairs import distance
from octcollide.scene.snapshot import STILL
from octcollide.view import moments, palette
from octcollide.view.drawing import printable
from octcollide.view.extra import require

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from octcollide.analysis.records import Records
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats

_DASHES = ("-", "--", "-.", ":")
_SAMPLES = 401  # along a continuous motion: about one for every other pixel
_UNNAMED = "unnamed"  # the id of what the legend leaves out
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
    is_of_step = (moving["time"] > moving["pose"]) | is_between_poses(moving)
    edge = min(0.5, max(count - 1, 1) / 40) if report.continuous else 0.5  # half a pose's width
    grid = np.linspace(0, count - 1, _SAMPLES)
    for i, (pair, key) in enumerate(zip(pairs, setup.pair_keys(pairs), strict=True)):
        label = " / ".join(setup.pair_labels(pair))
        style: dict[str, Any] = {"color": palette.SERIES[i], "linestyle": _DASHES[i % len(_DASHES)]}
        gaps = _gaps(moving[(keys == key) & ~is_of_step], count)
        if moments.has_steps(report):
            axes.plot(*_measured_gaps(report, moving[keys == key], grid), label=label, **style)
            _draw(axes, np.where(gaps < 0, gaps, np.nan), gid=_UNNAMED, **style)
        else:
            _draw(axes, gaps, label=label, **style)
        _mark_steps(axes, moving[(keys == key) & is_of_step], palette.SERIES[i])
    if (is_rest := ~np.isin(keys, setup.pair_keys(pairs))).any():
        gaps = _gaps(moving[is_rest & ~is_of_step], count)
        _draw(axes, gaps, label="worst of the other pairs", color="0.6", zorder=1.5)
        _mark_steps(axes, moving[is_rest & is_of_step], "0.6")
    for kind in np.unique(moving["kind"][is_of_step]):
        marker, label = _step_style(kind)
        axes.plot([], [], marker, color=palette.INK, label=label)
    if setup.clearance:
        axes.axhline(setup.clearance, label="clearance asked for", color="0.4", linestyle=":")
    if setup.self_clearance:
        label = "self-clearance asked for"
        axes.axhline(setup.self_clearance, label=label, color="0.4", linestyle=(0, (6, 3)))
    _shade_clashes(axes, moving[~is_of_step], count, edge)
    named = [each for each in (*axes.lines, *axes.collections) if each.get_gid() != _UNNAMED]
    if not len(moving):
        told = "No pair that moves has a finding. A larger clearance brings more to chart."
        axes.text(0.5, 0.7, told, transform=axes.transAxes, ha="center", color="0.4")
    axes.axhline(0, color=palette.INK, linewidth=0.8)
    units = f" ({setup.units})" if setup.units else ""
    axes.set(
        xlabel="pose", ylabel=f"depth (below 0) and gap{units}", xlim=(-edge, count - 1 + edge)
    )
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


def _measured_gaps(report: Report, records: Records, grid: Floats) -> tuple[Floats, Floats]:
    """Give times and one pair's gaps then: those of its findings, and measured ones on `grid`."""
    snapshot, found = report._snapshot, moments.of(records)
    assert snapshot is not None
    grid = np.setdiff1d(grid, found)
    times, gaps = found, records["distance"]
    if len(grid):
        stacks = moments.matrices_at(report, grid)
        a, b = (
            snapshot.meshes[part].at(stacks.get(part, snapshot.matrices[part]))
            for part in (records["a"][0], records["b"][0])
        )
        times, gaps = np.r_[times, grid], np.r_[gaps, distance(a, b).distance]
    order = np.argsort(times)
    return times[order], gaps[order]


def _step_style(kind: int) -> tuple[str, str]:
    return ("X", "contact between poses") if kind <= OVERLAP else ("v", "too close between poses")


def _mark_steps(axes: Any, records: Records, color: object) -> None:
    for kind in np.unique(records["kind"]):
        alike = records[records["kind"] == kind]
        style = {"color": color, "markersize": 9, "markeredgecolor": "white", "zorder": 3}
        axes.plot(alike["time"], alike["distance"], _step_style(kind)[0], gid=_UNNAMED, **style)


def _draw(axes: Any, gaps: Floats, **style: Any) -> None:
    is_known = np.pad(np.isfinite(gaps), 1)
    is_alone = ~is_known[:-2] & ~is_known[2:]  # A line needs two points to be seen.
    axes.plot(gaps, marker="o", markersize=4, markevery=is_alone.tolist(), **style)


def _shade_clashes(axes: Any, records: Records, count: int, edge: float) -> None:
    clashes = np.bincount(records["pose"][records["kind"] <= OVERLAP], minlength=count) > 0
    edges = np.flatnonzero(np.diff(np.pad(clashes, 1))).reshape(-1, 2)
    if len(edges):
        axes.broken_barh(
            [(first - edge, end - 1 - first + 2 * edge) for first, end in edges.tolist()],
            (0, 1),
            transform=axes.get_xaxis_transform(),
            facecolor=palette.faded(palette.VERMILION, 0.1),
            label="poses with a clash",
        )
