"""A summary as plain text or as HTML. All text that goes into HTML passes through `escaped`."""

from __future__ import annotations

import html
import textwrap
import unicodedata
from typing import NamedTuple, TypeAlias

_TEXT_WIDTH = 100
_CELL_STYLE = "padding:0.2em 0.7em;text-align:"


class Table(NamedTuple):
    """Rows of text. `hints` has a line for each row, which a browser shows under the pointer."""

    headings: list[str]
    rows: list[list[str]]
    numeric: set[str]
    hints: list[str]


class Caution(str):
    """A paragraph that a page sets off from the rest."""

    __slots__ = ()


class Summary(NamedTuple):
    """A verdict, then paragraphs and tables."""

    verdict: str
    blocks: list[Block]


Block: TypeAlias = str | Table


def as_text(summary: Summary) -> str:
    lines = _wrapped(summary.verdict)
    for block in summary.blocks:
        if isinstance(block, Table):
            lines += ["", *_aligned(block), ""] if lines[-1] else [*_aligned(block), ""]
        else:
            lines += _wrapped(block)
    return "\n".join(lines).rstrip()


def as_html(summary: Summary) -> str:
    blocks = map(block_as_html, summary.blocks)
    verdict = f"<p><strong>{escaped(summary.verdict)}</strong></p>"
    # The classes keep a notebook from reading the dollar signs in names as mathematics.
    return "\n".join(['<div class="tex2jax_ignore mathjax_ignore">', verdict, *blocks, "</div>"])


def block_as_html(block: Block) -> str:
    if isinstance(block, Caution):
        return f'<p class="warning">{escaped(block)}</p>'
    return _html_table(block) if isinstance(block, Table) else f"<p>{escaped(block)}</p>"


def printable(text: str) -> str:
    """Spell out line breaks, terminal codes and the like, which a name may hold."""
    if text.isprintable():
        return text
    return "".join(each if _is_harmless(each) else ascii(each)[1:-1] for each in text)


def _is_harmless(character: str) -> bool:
    """Python counts only the ASCII space as printable, but names in other scripts hold others."""
    return character.isprintable() or unicodedata.category(character) == "Zs"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(
        printable(text), _TEXT_WIDTH, break_long_words=False, break_on_hyphens=False
    )


def _aligned(table: Table) -> list[str]:
    columns = []
    for cells in zip(table.headings, *table.rows, strict=True):
        texts = [printable(cell) for cell in cells]
        width = max(map(len, texts))
        pad = str.rjust if cells[0] in table.numeric else str.ljust
        columns.append([pad(text, width) for text in texts])
    return [f"  {'  '.join(row)}".rstrip() for row in zip(*columns, strict=True)]


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _html_table(table: Table) -> str:
    sides = ["right" if heading in table.numeric else "left" for heading in table.headings]

    def cells(tag: str, texts: list[str]) -> str:
        return "".join(
            f'<{tag} style="{_CELL_STYLE}{side}">{escaped(text)}</{tag}>'
            for side, text in zip(sides, texts, strict=True)
        )

    rows = [
        f'<tr title="{escaped(hint)}">{cells("td", row)}</tr>'
        for row, hint in zip(table.rows, table.hints, strict=True)
    ]
    head = f"<thead><tr>{cells('th', table.headings)}</tr></thead>"
    return "\n".join(["<table>", head, "<tbody>", *rows, "</tbody>", "</table>"])
