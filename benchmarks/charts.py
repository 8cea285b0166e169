"""A chart of how costs grow with the number of triangles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from pathlib import Path
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

_MARKERS = "osD^vPX"


class Panel(NamedTuple):
    title: str
    unit: str
    lines: Mapping[str, Sequence[float]]


@dataclass(frozen=True)
class Chart:
    """Four panels with logarithmic axes. Each line has a value for each of `triangles`."""

    file_name: str
    description: str
    triangles: Sequence[int]
    panels: Sequence[Panel]

    def markdown(self) -> str:
        return f"![{self.description}]({self.file_name})"

    def save(self, folder: Path) -> None:
        figure = Figure(figsize=(10, 8), layout="constrained")
        for axes, panel in zip(figure.subplots(2, 2).flat, self.panels, strict=True):
            self._draw(axes, panel)
        # Text stays text, and the same figures give the same file.
        with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "octcollide"}):
            figure.savefig(folder / self.file_name, metadata={"Date": None})

    def _draw(self, axes: Axes, panel: Panel) -> None:
        for i, (name, values) in enumerate(panel.lines.items()):
            axes.loglog(self.triangles, values, marker=_MARKERS[i], markersize=4, label=name)
        axes.set(title=panel.title, xlabel="Triangles")
        axes.set_ylim(*_whole_decades(panel))
        for axis, unit in ((axes.xaxis, ""), (axes.yaxis, panel.unit)):
            axis.set_major_formatter(EngFormatter(unit))
        axes.minorticks_off()
        axes.grid(color="0.9")
        axes.legend(loc="upper left", fontsize="small", frameon=False)


def _whole_decades(panel: Panel) -> tuple[float, float]:
    """Limits around the panel's values, with room above them for the legend."""
    powers = [log10(value) for values in panel.lines.values() for value in values]
    return 10.0 ** floor(min(powers)), 10.0 ** ceil(max(powers) + 0.5)
