"""The table of findings, its controls, and what table.js needs to filter and group it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.analysis.formats import tables
from octcollide.analysis.formats.text_format import escaped
from octcollide.analysis.records import CONTAINED, KINDS, is_between_poses
from octcollide.analysis.rules.accepting import accepting_rules
from octcollide.view import moments
from octcollide.view.page import subassemblies
from octcollide.view.page.listing import STATES

if TYPE_CHECKING:
    from collections.abc import Iterable

    from octcollide.analysis.records import Setup
    from octcollide.analysis.report import Report
    from octcollide.view.page.listing import Listing

_NUMERIC = ("depth", "gap", "volume", "pose")
_LARGEST_FIRST = ("depth", "volume")
_MOST_TAGS_OFFERED = 500  # Others can still be typed.
_COPY_BUTTON = '<button title="Copy the rule that would accept this pair">copy</button>'


def as_html(listing: Listing, has_subassemblies: bool) -> str:
    records, setup = listing.records, listing.setup
    texts = tables.in_full(records, setup)
    places = texts.pop("where")
    if not (records["distance"] > 0)[listing.fails].any():  # Those of mere touches are noise.
        texts.pop("gap", None)
    keys = {
        "kind": records["kind"],
        "depth": records["depth"],
        "gap": records["distance"],
        "volume": records["volume"],
        "pose": moments.of(records),
    }
    if listing.states is not None:
        texts = {"state": [STATES[state] for state in listing.states], **texts}
        keys["state"] = listing.states
    names, between = setup.name_array[listing.pairs], is_between_poses(records)
    rows = []
    for i, (record, fails) in enumerate(zip(records, listing.fails, strict=True)):
        measures = {heading: cells[i] for heading, cells in texts.items()}
        cells = [
            _cell(heading, text, keys[heading][i].item()) for heading, text in measures.items()
        ]
        cells += [
            f'<td class="part" title="{escaped(name)}">{escaped(setup.labels[name])}</td>'
            for name in names[i]
        ]
        cells.append(f'<td class="where">{places[i]}</td>')
        cells.append(f'<td class="rule">{_COPY_BUTTON if fails else ""}</td>')
        caption = escaped(_caption(record, measures, places[i], between[i]))
        opening = '<tr class="fails"' if fails else "<tr"
        tokens = " ".join(filter(None, [measures["kind"], measures.get("state")]))
        rows.append(
            f'{opening} data-is="{tokens}" data-caption="{caption}">{"".join(cells)}</tr>\n'
        )
    headings = "".join(map(_heading, [*texts, "part", "other part"]))
    return f"""\
<section id="findings">
{_controls(listing, has_subassemblies)}
<div class="scrolling"><table>
<thead><tr>{headings}<th class="where">where</th><th class="rule">rule</th></tr></thead>
<tbody>
{"".join(rows)}</tbody>
</table></div>
<div id="copied" role="status" hidden><p></p><pre></pre></div>
</section>"""


def as_data(listing: Listing, report: Report) -> dict[str, Any]:
    setup, pairs, background = listing.setup, listing.pairs, report._background
    rules = iter(accepting_rules(report, listing.records[listing.fails]))
    headings = subassemblies.headings(background.hierarchies, pairs) if background else []
    number_of = {heading: number for number, heading in enumerate(dict.fromkeys(headings))}
    return {
        "pairs": pairs.tolist(),
        "parts": {
            part: {"mesh": setup.meshes[part], "tags": _tags(setup, part)}
            for part in np.unique(pairs).tolist()
        },
        "rules": [next(rules) if fails else None for fails in listing.fails],
        "subassemblies": list(number_of),
        "subassemblyOf": [number_of[heading] for heading in headings],
    }


def _tags(setup: Setup, part: int) -> list[str]:
    return [
        f"{key}={value}"
        for key, values in (setup.tags[part] if setup.tags else {}).items()
        for value in ([values] if isinstance(values, str) else values)
    ]


def _controls(listing: Listing, has_subassemblies: bool) -> str:
    """The browser must not restore these by itself, since it tells no script when it does."""
    kinds = [KINDS[kind] for kind in np.unique(listing.records["kind"])]
    if listing.fails.any() and not listing.fails.all():
        kinds.insert(0, "failing")
    parts = np.unique(listing.pairs).tolist()
    tags = sorted({tag for part in parts for tag in _tags(listing.setup, part)})
    groupings = ["by part", "by repeated pair", *["by subassembly"] * has_subassemblies]
    menus = [
        _menu("state", "Filter by state", "all states", [] if listing.states is None else STATES),
        _menu("kind", "Filter by kind", "all kinds", kinds),
        _menu("tag", "Filter by tag", "all tags", tags[:_MOST_TAGS_OFFERED]),
        _menu("grouping", "Group", "ungrouped", groupings),
    ]
    return f"""\
<div id="filters" hidden>
<input id="name" type="search" autocomplete="off" aria-label="Filter by part name"
 placeholder="Filter: a name, bolt*{" or key=value" if tags else ""}">
{"".join(menus)}
<output id="count"></output>
</div>"""


def _menu(name: str, label: str, neutral: str, choices: Iterable[str]) -> str:
    options = "".join(f'<option value="{text}">{text}</option>' for text in map(escaped, choices))
    hidden = "" if options else " hidden"
    return (
        f'<select id="{name}" autocomplete="off" aria-label="{label}"{hidden}>'
        f'<option value="">{neutral}</option>{options}</select>'
    )


def _heading(heading: str) -> str:
    order = "descending" if heading in _LARGEST_FIRST else "ascending"
    style = "numeric" if heading in _NUMERIC else heading
    return f'<th class="{style}" data-first-order="{order}"><button>{heading}</button></th>'


def _cell(heading: str, text: str, value: float) -> str:
    key = "Infinity" if np.isnan(value) else value  # What has no depth outranks any.
    classes = f"{heading} numeric" if heading in _NUMERIC else heading
    return f'<td class="{classes}" data-key="{key}">{escaped(text)}</td>'


def _caption(record: np.void, measures: dict[str, str], place: str, is_between: bool) -> str:
    told = [f"{heading} {measures[heading]}" for heading in _NUMERIC if measures.get(heading)]
    kind = "the first inside the second" if record["kind"] == CONTAINED else measures["kind"]
    if is_between:
        kind, told = "contact between poses", [f"pose {measures['pose']}"]
    caption = ", ".join([kind, *told, f"at {place}"])
    if state := measures.get("state"):
        return f"{state}: {'it was ' * (state == 'resolved')}{caption}"
    return caption
