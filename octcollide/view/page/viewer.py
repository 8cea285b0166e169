"""The view on a report's page: its controls, its geometry and the library that draws it."""

from __future__ import annotations

import functools
from importlib import resources
from string import Template
from typing import TYPE_CHECKING

from octcollide._base.sources import AXES
from octcollide._base.units import readable
from octcollide.view import palette
from octcollide.view.extra import INSTALL_COMMAND, require
from octcollide.view.page import packing
from octcollide.view.page.model import model_of

if TYPE_CHECKING:
    from octcollide.analysis.report import Report
    from octcollide.view.page.listing import Listing

COLORS = {
    name: f"#{palette.packed(color):06x}"
    for name, color in {
        "clash": palette.VERMILION,
        "touch": palette.GREEN,
        "near": palette.AMBER,
        "larger": palette.SKY,
        "both": palette.PURPLE,
        "shared": palette.MAGENTA,
        "ghost": palette.GHOST,
        "plain": palette.PARTS[0],
        "resolved": palette.SLATE,
        "ink": palette.INK,
    }.items()
}

_WITHOUT_PARTS = (
    "There is no 3D view, since a report that was loaded or unpickled holds no meshes. "
    "To get one, run the check again and save that report as .html."
)
_WITHOUT_EXTRA = f"For a 3D view here, run {INSTALL_COMMAND} and save the page again."

# The powers of ten that a scale bar may measure, in the scene's unit.
_SCALE_EXPONENTS = range(-12, 10)


def source(name: str) -> str:
    """Read one of the page's templates, styles or scripts."""
    return resources.files("octcollide.view.page").joinpath(name).read_text("utf-8")


def as_html(report: Report, listing: Listing) -> tuple[str, list[str]]:
    """Give the view's section, if there can be one, and sentences on what is missing."""
    if report._snapshot is None or report._background is None:
        return "", [_WITHOUT_PARTS]
    if report.pose_count == 0:
        return "", []
    try:
        require("k3d")
    except ImportError:
        return "", [_WITHOUT_EXTRA]
    description, arrays, notes = model_of(report, listing)
    if not description["parts"]:
        return "", notes
    description |= {"colors": COLORS, "scaleBars": _scale_bars(report.units)}
    up = report._background.up
    section = Template(source("viewer.html")).substitute(
        axes="".join(f"<option{' selected' * (axis == up)}>{axis}</option>" for axis in AXES),
        hint="Click a finding to see it close up. " * bool(len(listing.records)),
        model=packing.json_element("model", description),
        arrays=packing.compressed_element("arrays", arrays.buffer),
        library=_library(),
    )
    return section, notes


@functools.cache
def _library() -> str:
    """Give k3d's bundle, for the three.js in it."""
    bundle = resources.files("k3d").joinpath("static", "standalone.js").read_bytes()
    return packing.compressed_element("library", bundle)


def _scale_bars(units: str | None) -> list[tuple[float, str]]:
    """List round lengths in increasing order, each in the scene's unit and as text."""
    bars = {}
    for exponent in _SCALE_EXPONENTS:
        for step in 1, 2, 5:
            length = step * 10.0**exponent
            value, unit = readable(length, units) if units and "*" not in units else (length, "")
            rounded = float(f"{value:.1g}")
            bars[f"{rounded:g} {unit}".strip()] = length * rounded / value
    return sorted((length, text) for text, length in bars.items())
