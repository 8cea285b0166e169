"""The 3D view on a report's page: the report's own view, and a script that isolates findings."""

from __future__ import annotations

from importlib import resources
from typing import TYPE_CHECKING

from octcollide.view import moments, palette, widget
from octcollide.view.extra import require
from octcollide.view.showing import show

if TYPE_CHECKING:
    from octcollide.analysis.records import Records
    from octcollide.analysis.report import Report
    from octcollide.matrices import Floats, Integers


def _code(color: Floats) -> str:
    return f"#{widget.packed(color):06x}"


COLORS = {
    "clashing": _code(palette.VERMILION),
    "close": _code(palette.AMBER),
    "larger": _code(palette.SKY),
    "both": _code(palette.PURPLE),
    "point": _code(palette.INK),
}


def document(report: Report, records: Records, pairs: Integers) -> str:
    """Give a whole HTML document, to be shown in a frame. It holds no names.

    It isolates the two parts in any row of `pairs`, at the time and point of that row of
    `records`. inspector.js describes the messages that it takes.
    """
    k3d = require("k3d")
    with widget.closing(show(report)._plot()) as plot:
        plot += k3d.points(
            [[0.0, 0.0, 0.0]],
            shader="mesh",
            color=widget.packed(palette.INK),
            visible=False,
            custom_data={"pointer": True},
        )
        for each in plot.objects:
            each.name = None
        plot.menu_visibility = False
        plot.custom_data = {
            "colors": COLORS,
            "pairs": pairs.tolist(),
            "poses": moments.of(records).tolist(),
            "points": (records["point"] - plot.custom_data["origin"]).tolist(),
        }
        script = resources.files("octcollide.view.page").joinpath("inspector.js").read_text("utf-8")
        return widget.plot_as_html(plot, script)
