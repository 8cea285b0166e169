"""The examples in the manual's pages about queries."""

import doctest
import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["queries.md", "threejs.md"])
def test_examples_print_what_the_page_says(page):
    without_fences = re.sub(r"(?m)^```.*$", "", (DOCS / page).read_text(encoding="utf-8"))
    examples = doctest.DocTestParser().get_doctest(without_fences, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted > 0
    assert failed == 0
