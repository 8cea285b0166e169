"""The generated sections of docs/performance.md, each between two comments."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .tables import Table

if TYPE_CHECKING:
    from .charts import Chart

PATH = Path(__file__).resolve().parents[1] / "docs" / "performance.md"


def section(suite: str, text: str) -> str:
    return f"<!-- begin {suite} -->\n{text}\n<!-- end {suite} -->"


def has_section(suite: str) -> bool:
    return bool(_pattern(suite).search(PATH.read_text(encoding="utf-8")))


def write(suite: str, blocks: "Sequence[Table | Chart]", machine: str) -> None:
    """Replace a section, and save its charts beside the page."""
    for block in blocks:
        if not isinstance(block, Table):
            block.save(PATH.parent)
    text = "\n\n".join([*(block.markdown() for block in blocks), machine])
    page = _pattern(suite).sub(lambda _: section(suite, text), PATH.read_text(encoding="utf-8"))
    PATH.write_text(page, encoding="utf-8")


def _pattern(suite: str) -> re.Pattern[str]:
    return re.compile(f"<!-- begin {suite} -->.*?<!-- end {suite} -->", re.DOTALL)
