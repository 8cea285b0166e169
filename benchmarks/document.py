"""The generated sections of docs/performance.md: one per suite, between two comments."""

import re
from pathlib import Path

PATH = Path(__file__).resolve().parents[1] / "docs" / "performance.md"


def section(suite: str, text: str) -> str:
    return f"<!-- begin {suite} -->\n{text}\n<!-- end {suite} -->"


def has_section(suite: str) -> bool:
    return bool(_pattern(suite).search(PATH.read_text(encoding="utf-8")))


def replace_section(suite: str, text: str) -> None:
    page = _pattern(suite).sub(lambda _: section(suite, text), PATH.read_text(encoding="utf-8"))
    PATH.write_text(page, encoding="utf-8")


def _pattern(suite: str) -> re.Pattern[str]:
    return re.compile(f"<!-- begin {suite} -->.*?<!-- end {suite} -->", re.DOTALL)
