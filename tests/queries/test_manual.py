"""The examples and links in the README and the manual's pages about queries."""

import doctest
import re
from pathlib import Path

import pytest
from oracles import pairs
from oracles.placement import Part

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", ["pairs.md", "probes.md", "vertex-rays.md", "threejs.md"])
def test_examples_print_what_the_page_says(page):
    without_fences = re.sub(r"(?m)^```.*$", "", text_of(ROOT / "docs" / page))
    examples = doctest.DocTestParser().get_doctest(without_fences, {}, page, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted > 0
    assert failed == 0


def near(triangles, others, reach):
    return triangles[pairs.box_gaps(triangles, others.reshape(1, -1, 3))[:, 0] <= reach]


def test_example_in_the_readme_prints_the_first_colliding_pose_and_the_clearance(capsys):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", text_of(README))
    names = {}
    exec(example, names)
    first, clearance = capsys.readouterr().out, names["clearance"][0]
    level = Part(names["level"].vertices, names["level"].faces).triangles()
    ring = Part(names["ring"].vertices, names["ring"].faces, names["path"].matrix)
    start, before, after = (ring.at_pose(i).triangles() for i in (0, int(first) - 1, int(first)))
    least = pairs.surface_distance(start, near(level, start, float(clearance) + 0.01))
    assert least == pytest.approx(float(clearance))
    assert pairs.surface_distance(before, near(level, before, 0.1)) > 1e-9
    assert pairs.surface_distance(after, near(level, after, 0.1)) < 1e-9


def test_readme_lists_every_page():
    assert {*re.findall(r"\(docs/([\w-]+\.md)\)", text_of(README))} == {page.name for page in PAGES}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings_that_exist(page):
    for path, anchor in re.findall(r"\]\(([\w/.-]+\.md)?(?:#([\w-]+))?\)", text_of(page)):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(page.parent / path if path else page))
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors, f"{path}#{anchor}"
