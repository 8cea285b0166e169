"""A report as a page that needs no other file: the summary, the findings and the 3D view.

Whatever comes from the user passes through `escaped`, and the view is given no names.
"""

from __future__ import annotations

import itertools
import json
from importlib import resources
from string import Template
from typing import TYPE_CHECKING

import numpy as np

from octcollide.analysis.formats import tables, text_format
from octcollide.analysis.formats.text_format import escaped
from octcollide.analysis.records import CONTAINED, KINDS, OVERLAP, Records, Setup, is_between_poses
from octcollide.matrices import Integers
from octcollide.view import moments
from octcollide.view.extra import INSTALL_COMMAND
from octcollide.view.page import inspector

if TYPE_CHECKING:
    from octcollide.analysis.report import Report

# Browsers take seconds over a longer table.
_MOST_ROWS = 5000

# The view holds a copy of the mesh for each part, so a small file of instances can ask too much.
_MOST_PARTS = 5000
_MOST_TRIANGLES = 5_000_000

_WITHOUT_PARTS = (
    "There is no 3D view, since a report that was loaded or unpickled holds no meshes. "
    "To get one, run the check again and save that report as .html."
)
_TOO_LARGE = (
    f"There is no 3D view, since a page has room for {_MOST_PARTS:,} parts and "
    f"{_MOST_TRIANGLES:,} triangles. To get one, check fewer parts at a time."
)
_WITHOUT_EXTRA = f"For a 3D view here, run {INSTALL_COMMAND} and save the page again."


def render(report: Report) -> str:
    summary, setup = report._summary(), report._setup
    records = report._records[:_MOST_ROWS]
    lead = list(itertools.takewhile(lambda block: isinstance(block, str), summary.blocks))
    details = summary.blocks[len(lead) :]
    view, why_no_view = _view(report, records)
    notes = [why_no_view] if why_no_view else []
    if len(records) < len(report):
        notes.append(
            f"The table has the worst {len(records):,} of {len(report):,} findings. "
            "CSV and JSON files have all."
        )
    paragraphs = [*map(text_format.block_as_html, lead)]
    paragraphs += [f'<p class="note">{escaped(note)}</p>' for note in notes]
    return Template(_source("page.html")).substitute(
        style=_source("page.css"),
        script=_source("page.js"),
        outcome="passed" if report.ok else "failed",
        verdict=escaped(summary.verdict),
        lead="\n".join(paragraphs),
        findings=_findings(records, setup) if len(records) else "",
        view=view,
        details=_details(details) if details else "",
    )


def _source(name: str) -> str:
    return resources.files("octcollide.view.page").joinpath(name).read_text("utf-8")


def _details(blocks: list[text_format.Block]) -> str:
    content = "\n".join(map(text_format.block_as_html, blocks))
    return f'<section id="summary" class="scrolling">\n<h2>Summary</h2>\n{content}\n</section>'


def _pairs(records: Records) -> Integers:
    """Give each finding's two parts, with the inner one first if it is contained."""
    pairs = np.column_stack([records["a"], records["b"]])
    return np.where(records["inner"][:, None] == 1, pairs[:, ::-1], pairs)


def _findings(records: Records, setup: Setup) -> str:
    texts = tables.in_full(records, setup)
    places = texts.pop("where")
    names = setup.name_array[_pairs(records)]
    between = is_between_poses(records)
    keys = {"kind": records["kind"], "depth": records["depth"], "gap": records["distance"]}
    keys["pose"] = moments.of(records) if setup.continuous else records["pose"]
    rows = []
    for i, (record, fails) in enumerate(zip(records, setup.fails(records), strict=True)):
        measures = {heading: cells[i] for heading, cells in texts.items()}
        cells = [
            _measure_cell(heading, text, keys[heading][i].item())
            for heading, text in measures.items()
        ]
        cells += [
            f'<td class="part" title="{escaped(name)}">{escaped(setup.labels[name])}</td>'
            for name in names[i]
        ]
        caption = escaped(_caption(record, measures, places[i], between[i]))
        opening = '<tr class="fails"' if fails else "<tr"
        rows.append(
            f'{opening} data-caption="{caption}">{"".join(cells)}<td>{places[i]}</td></tr>\n'
        )
    headings = "".join(map(_heading, [*texts, "part", "other part"]))
    kinds = "".join(f"<option>{KINDS[kind]}</option>" for kind in np.unique(records["kind"]))
    return f"""\
<section id="findings">
<div id="filters" hidden>
<input id="name" type="search" placeholder="Filter by part name" aria-label="Filter by part name">
<select id="kind" aria-label="Filter by kind"><option value="">all kinds</option>{kinds}</select>
<output id="count"></output>
</div>
<div class="scrolling"><table>
<thead><tr>{headings}<th>where</th></tr></thead>
<tbody>
{"".join(rows)}</tbody>
</table></div>
</section>"""


def _heading(heading: str) -> str:
    order = "descending" if heading == "depth" else "ascending"
    return f'<th{_alignment(heading)} data-first-order="{order}"><button>{heading}</button></th>'


def _measure_cell(heading: str, text: str, value: float) -> str:
    key = "Infinity" if np.isnan(value) else value  # What has no depth outranks any.
    return f'<td{_alignment(heading)} data-key="{key}">{escaped(text)}</td>'


def _alignment(heading: str) -> str:
    return ' class="numeric"' if heading in ("depth", "gap", "pose") else ""


def _caption(record: np.void, measures: dict[str, str], place: str, is_between: bool) -> str:
    if is_between:
        return f"contact between poses, pose {measures['pose']}, at {place}"
    kind = "the first inside the second" if record["kind"] == CONTAINED else measures["kind"]
    told = [f"{heading} {text}" for heading, text in measures.items() if text and heading != "kind"]
    return ", ".join([kind, *told, f"at {place}"])


def _view(report: Report, records: Records) -> tuple[str, str]:
    """Give the view's section, or else a sentence on how to get it."""
    snapshot = report._snapshot
    if snapshot is None:
        return "", _WITHOUT_PARTS
    triangles = sum(len(mesh.faces) for mesh in snapshot.meshes)
    if triangles == 0 or report.pose_count == 0:
        return "", ""
    if triangles > _MOST_TRIANGLES or len(snapshot.meshes) > _MOST_PARTS:
        return "", _TOO_LARGE
    try:
        document = inspector.document(report, records, _pairs(records))
    except ImportError:
        return "", _WITHOUT_EXTRA
    # Without a "<", nothing in the document can end the element that holds it.
    source = json.dumps(document).replace("<", "\\u003c")
    colors = inspector.COLORS
    hint = "Click a finding to see its two parts alone. " if len(records) else ""
    section = f"""\
<section id="view" aria-busy="true">
<div id="caption">
<div id="whole">
{_legend(report, colors)}
<p class="note">{hint}Drag to turn, scroll to zoom.</p>
{_slider(report)}
</div>
<div id="pair" hidden>
<button id="show-all">Show all parts</button>
<p>{_swatch(colors["clashing"])}<span id="first"></span></p>
<p>{_swatch(colors["larger"])}<span id="second"></span></p>
<p>{_swatch(colors["point"], "dot")}<span id="point"></span></p>
</div>
</div>
<iframe title="3D view"></iframe>
<script id="view-source" type="application/json">{source}</script>
</section>"""
    return section, ""


def _legend(report: Report, colors: dict[str, str]) -> str:
    kinds = report._records["kind"][report._setup.fails(report._records)]
    if not len(kinds):
        return ""
    has_close_pairs = (kinds > OVERLAP).any()
    may_have_chains = len(report.clashes) > 1
    keys = [
        f"{_swatch(colors['clashing'])}clashing" if len(report.clashes) else "",
        f"{_swatch(colors['close'])}too close" if has_close_pairs else "",
        f"{_swatch(colors['larger'])}the larger of the two",
        f"{_swatch(colors['both'])}larger in one, smaller in another" if may_have_chains else "",
        f"{_swatch(colors['point'], 'dot')}contact",
    ]
    return f'<p id="legend">{"".join(f"<span>{key}</span>" for key in keys if key)}</p>'


def _slider(report: Report) -> str:
    if report.pose_count is None:
        return ""
    stops = f'max="{report.pose_count - 1}"'
    if moments.has_steps(report):
        times = moments.to_show(report).tolist()
        stops = f'max="{len(times) - 1}" data-times="{json.dumps(times)}"'
    return (
        f'<label id="motion">Pose <input id="pose" type="range" {stops} disabled>'
        '<output id="pose-number"></output></label>'
    )


def _swatch(color: str, shape: str = "square") -> str:
    return f'<span class="swatch {shape}" style="background:{color}"></span>'
