"""All that is public has a docstring and an example, and docs/api.md is made of them.

pytest runs the examples themselves, as doctests of the package.
"""

import ast
import builtins
import doctest
import inspect
import re
import runpy
from pathlib import Path

import pytest

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_api.py"))
ENTRIES = [entry for entries in SCRIPT["entries_by_topic"]().values() for entry in entries]
each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


def example_of(entry):
    """The code that runs, which leaves out what is marked to be skipped."""
    examples = doctest.DocTestParser().get_examples(entry.doc)
    return "".join(each.source for each in examples if not each.options.get(doctest.SKIP))


def test_the_page_is_current():
    is_current = SCRIPT["PAGE"].read_text("utf-8") == SCRIPT["render"]()
    assert is_current, "docs/api.md is stale: run python docs/make_api.py"


def test_no_two_headings_share_an_anchor():
    headings = re.findall(r"(?m)^#+ (.*)", SCRIPT["PAGE"].read_text("utf-8"))
    assert len({re.sub(r"[^\w -]", "", heading.lower()) for heading in headings}) == len(headings)


@each_entry
def test_a_name_and_its_members_have_docstrings(entry):
    assert [each.name for each in (entry, *entry.members) if not each.doc] == []


@each_entry
def test_a_name_has_an_example_and_each_member_is_in_one(entry):
    example = example_of(entry)
    assert example
    if inspect.isfunction(entry.value):
        assert f"{entry.value.__name__}(" in example
    unshown = [
        member.name
        for member in entry.members
        if not re.search(rf"\.{member.name.split('.')[-1]}\b", example + example_of(member))
    ]
    assert unshown == []


@each_entry
def test_examples_need_nothing_from_the_module_that_they_stand_in(entry):
    for each in entry, *entry.members:
        nodes = list(ast.walk(ast.parse(example_of(each))))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        known = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        known |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        known |= {n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ExceptHandler)}
        known |= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        assert {name.id for name in names} - known - set(dir(builtins)) == set(), each.name
