"""A report or a comparison as a page that needs no other file.

Whatever comes from the user passes through `escaped` or is JSON, which scripts only use as text.
"""

from __future__ import annotations

from string import Template
from typing import TYPE_CHECKING

import numpy as np

from octcollide._base.wording import some_of
from octcollide.analysis.comparison import Comparison
from octcollide.analysis.formats import text_format
from octcollide.analysis.formats.text_format import Block, Table, escaped
from octcollide.analysis.records import worst_first
from octcollide.analysis.report import Report
from octcollide.view.page import listing, packing, table, viewer
from octcollide.view.page.viewer import source

if TYPE_CHECKING:
    from octcollide.analysis.background import Background

_TABLE_SCRIPTS = ("filters.js", "grouping.js", "table.js")
_VIEW_SCRIPTS = (
    "unpacking.js",
    "gestures.js",
    "slicing.js",
    "section.js",
    "stage.js",
    "close_up.js",
    "viewer.js",
)
_MOST_FILES_NAMED = 8


def render(subject: Report | Comparison) -> str:
    if isinstance(subject, Comparison):
        report, rows = _later_report(subject), listing.of_comparison(subject)
    else:
        report, rows = subject, listing.of_report(subject)
    summary, files = subject._summary(), _files(report._background)
    lead, details = _split(summary.blocks)
    sections = {"Summary": details}
    if subject is not report:
        own = report._summary()
        unsaid = [block for block in own.blocks if block not in lead]
        sections["The later report alone"] = [own.verdict, *unsaid]
    view, notes = viewer.as_html(report, rows)
    if len(rows.records) < rows.total:
        notes.append(
            f"The page has {len(rows.records):,} of {rows.total:,} findings, starting with the "
            "worst of each pair that fails. CSV and JSON files have all."
        )
    paragraphs = [*map(text_format.block_as_html, lead)]
    paragraphs += [f'<p class="note">{escaped(note)}</p>' for note in notes]
    findings = ""
    if len(rows.records):
        data = table.as_data(rows, report)
        findings = table.as_html(rows, len(data["subassemblies"]) > 1)
        findings += packing.json_element("table-data", data)
    scripts = [*_TABLE_SCRIPTS, *_VIEW_SCRIPTS * bool(view), "page.js"]
    return Template(source("page.html")).substitute(
        title=escaped(f"Clash report: {files}" if files else "Clash report"),
        colors=" ".join(f"--{name}: {code};" for name, code in viewer.COLORS.items()),
        style=source("page.css"),
        script="\n".join(map(source, scripts)),
        outcome="passed" if subject.ok else "failed",
        files=f'<p id="files">{escaped(files)}</p>' if files else "",
        verdict=escaped(summary.verdict),
        lead="\n".join(paragraphs),
        findings=findings,
        view=view,
        details="\n".join(_section(*each) for each in sections.items() if each[1]),
    )


def _later_report(changes: Comparison) -> Report:
    """A comparison that was unpickled has that report's findings, but not its parts."""
    if changes._later is not None:
        return changes._later
    records = np.concatenate(
        [changes.new._records, changes.worse._records, changes.unchanged._records]
    )
    return Report._of(worst_first(records), changes.new._setup)


def _files(background: Background | None) -> str:
    targets = [] if background is None else background.sources
    names = [list(dict.fromkeys(name for name, _ in sources if name)) for sources in targets]
    if not any(names):
        return ""
    return " against ".join(
        some_of(each, _MOST_FILES_NAMED) if each else "parts from no file" for each in names
    )


def _split(blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """Part the sentences that go under the verdict from the first table and all after it."""
    start = next((i for i, block in enumerate(blocks) if isinstance(block, Table)), len(blocks))
    is_introduced = 0 < start < len(blocks) and str(blocks[start - 1]).endswith(":")
    return blocks[: start - is_introduced], blocks[start - is_introduced :]


def _section(heading: str, blocks: list[Block]) -> str:
    content = "\n".join(map(text_format.block_as_html, blocks))
    return f'<section class="scrolling">\n<h2>{heading}</h2>\n{content}\n</section>'
