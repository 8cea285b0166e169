"""The generated sections of the pages in docs/, each between two comments that name it."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .tables import Table

if TYPE_CHECKING:
    from .charts import Chart

FOLDER = Path(__file__).resolve().parents[1] / "docs"


def write(name: str, blocks: "Sequence[Table | Chart]", machine: str) -> None:
    """Replace the section `name`, if a page has one, and save its charts beside the page."""
    begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    section = re.compile(f"{begin}.*?{end}", re.DOTALL)
    text = "\n\n".join([*(block.markdown() for block in blocks), machine])
    for path in FOLDER.glob("*.md"):
        page, found = section.subn(lambda _: f"{begin}\n{text}\n{end}", path.read_text("utf-8"))
        if not found:
            continue
        path.write_text(page, encoding="utf-8")
        for block in blocks:
            if not isinstance(block, Table):
                block.save(FOLDER)
