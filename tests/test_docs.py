"""The examples and links in the README and in every page of docs/.

A page's fenced blocks run in order, in one namespace and a temporary folder. A `python` block must
run, and a `pycon` or `console` block must print what it shows. Of a `sh` block, the lines that call
`octcollide` run.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest
import trimesh
from ifc_files import Building
from oracles import cad_files, pairs
from oracles.placement import Part
from peers import require_module

from octcollide import cli, samples, shapes

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))
each_page = pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)

# The optional modules that a block needs, by a pattern in its text.
OPTIONAL = {r"\bdask\b": "distributed", r"\bshow\(": "k3d", r"\.png\b|\.plot\(": "matplotlib"}


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    """Yield the language of each fenced block, the number of lines above it, and its text."""
    text = text_of(page)
    for block in re.finditer(r"(?ms)^( *)```(\w*)\n(.*?)^\1```$", text):
        indent, language, code = block.groups()
        yield language, text.count("\n", 0, block.start(3)), re.sub(f"(?m)^{indent}", "", code)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """Work in a folder that holds the files which examples name."""
    monkeypatch.chdir(tmp_path)
    samples.gearbox().to_trimesh().export("gearbox.glb")
    trimesh.Trimesh(*shapes.level()).export("level.glb")
    trimesh.Trimesh(*shapes.box(0, 1)).export("base.stl")
    trimesh.Trimesh(*shapes.box(1, 2)).export("arm.stl")


def write_pump():
    require_module("OCP")
    hub = cad_files.cut(cad_files.cylinder(20), cad_files.cylinder(10))
    parts = {
        "base": (cad_files.box(size=50), cad_files.at(-25, -25, -50)),
        "hub": (hub, cad_files.at()),
        "shaft": (cad_files.cylinder(10.05, 30), cad_files.at(z=2)),
    }
    text = cad_files.step([(name, name, *part) for name, part in parts.items()])
    Path("pump.step").write_text(text, encoding="utf-8")


def write_building():
    require_module("ifcopenshell")
    structure, services = Building(), Building()
    structure.element("slab", [structure.box((5, 5, 0.2))], kind="Slab")
    structure.element("wall", [structure.box((5, 0.2, 3))], at=(0, 2, 0.1))
    services.element("duct", [services.box((0.3, 5, 0.3))], at=(1, 0, 2), kind="DuctSegment")
    structure.save(Path("structure.ifc"))
    services.save(Path("services.ifc"))


# The files that only one page names, and that need an extra.
WRITERS = {"cad.md": write_pump, "buildings.md": write_building}


def run_session(code, names, page, line):
    # A blank line within output is shown as such, where doctest wants a marker.
    marked = re.sub(r"(?m)^\n(?!\n*>>>)", "<BLANKLINE>\n", code)
    session = doctest.DocTestParser().get_doctest(marked, names, page.name, str(page), line)
    report = []
    # The reference is made of docstrings, in whose output pytest lets "..." stand for any text.
    flags = doctest.ELLIPSIS if page.name == "api.md" else 0
    runner = doctest.DocTestRunner(verbose=False, optionflags=flags)
    failed, _ = runner.run(session, out=report.append, clear_globs=False)
    assert session.examples, f"{page.name}:{line} has no >>>"
    assert not failed, "".join(report)
    names.update(session.globs)


def run_command(command, capsys):
    capsys.readouterr()
    status = cli.main(shlex.split(command, comments=True))
    output = capsys.readouterr()
    assert status in (0, 1), output.err  # 1 is a check that found clashes
    return output.out


@each_page
@pytest.mark.usefixtures("example_files")
def test_examples_run_and_print_what_the_page_shows(page, capsys):
    names = {"__name__": "__main__"}
    if page.name in WRITERS:
        WRITERS[page.name]()
    if page.name == "api.md":
        exec("import octcollide as oc", names)  # which the page says that its examples assume
    for language, line, code in blocks_of(page):
        if page.name == "api.md" and language == "python":
            continue  # a signature
        for pattern, module in OPTIONAL.items():
            if re.search(pattern, code):
                require_module(module)
        if language == "python":
            exec(compile("\n" * line + code, str(page), "exec"), names)
        elif language == "pycon":
            run_session(code, names, page, line)
        elif language == "console":
            for command, shown in re.findall(r"(?ms)^\$ octcollide (.*?)\n(.*?)(?=^\$ |\Z)", code):
                printed = run_command(command, capsys)
                matches = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
                assert matches, f"{page.name}:{line} printed:\n{printed}"
        elif language == "sh":
            for command in re.findall(r"(?m)(?:^|&& )octcollide (.*)", code):
                run_command(command, capsys)


@each_page
def test_every_fenced_block_is_found(page):
    assert 2 * len(list(blocks_of(page))) == len(re.findall(r"(?m)^ *```", text_of(page)))


@each_page
def test_no_page_installs_the_package_from_an_index(page):
    assert not re.search(r"""pip install ["']?octcollide""", text_of(page))


def near(triangles, others, margin):
    return triangles[pairs.box_gaps(triangles, others.reshape(1, -1, 3))[:, 0] <= margin]


def test_example_in_the_readme_prints_the_first_colliding_pose_and_the_clearance(capsys):
    (example,) = re.findall(r"(?s)```python\n(.*?)```", text_of(README))
    names = {}
    exec(example, names)
    first, clearance = capsys.readouterr().out.split()[-1], names["clearance"][0]
    level = Part(names["level"].vertices, names["level"].faces).triangles()
    ring = Part(names["ring"].vertices, names["ring"].faces, names["path"].matrix)
    start, before, after = (ring.at_pose(i).triangles() for i in (0, int(first) - 1, int(first)))
    least = pairs.surface_distance(start, near(level, start, float(clearance) + 0.01))
    assert least == pytest.approx(float(clearance))
    assert pairs.surface_distance(before, near(level, before, 0.1)) > 1e-9
    assert pairs.surface_distance(after, near(level, after, 0.1)) < 1e-9


def test_readme_lists_every_page():
    assert {*re.findall(r"\(docs/([\w-]+\.md)\)", text_of(README))} == {page.name for page in PAGES}


@each_page
def test_links_lead_to_pages_and_headings_that_exist(page):
    for path, anchor in re.findall(r"\]\(([\w/.-]+\.md)?(?:#([\w-]+))?\)", text_of(page)):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(page.parent / path if path else page))
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors, f"{path}#{anchor}"
