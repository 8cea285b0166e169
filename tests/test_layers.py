"""Imports and includes run one way, through the layers that docs/architecture.md lists."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# Each part uses only its own line and those above it.
PYTHON_LAYERS = [
    "_base _core _extension errors matrices runtime",
    "mesh",
    "scene shapes",
    "queries",
    "io",
    "analysis",
    "robots",
    "samples",
    "view",
    "collision witnesses",
    "__init__",
    "__main__ cli",
]
C_LAYERS = [
    "base",
    "geometry",
    "octree",
    "mesh",
    "scene",
    "traversal",
    "solid",
    "query",
    "character",
    "depth",
    "motion",
    "clash",
    "separation",
    "python",
]

# `.show()`, `.plot()` and saving a page import the pictures, but only once they are called.
MAY_IMPORT_VIEW = {
    "mesh",
    "scene.objects",
    "analysis.report",
    "analysis.formats.files",
    "analysis.formats.bcf_format",
}


def name_of(path):
    name = ".".join(path.relative_to(ROOT / "octcollide").with_suffix("").parts)
    return name.removesuffix(".__init__")


SOURCES = [*ROOT.glob("octcollide/**/*.py"), *ROOT.glob("octcollide/*.pyi")]
MODULES = {name_of(path): path for path in SOURCES}


def imports_in(node, when="loaded"):
    """Yield each of our modules that is imported, and when: "loaded", "called" or "typed"."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        assert not getattr(node, "level", 0), "imports are absolute"
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            package, _, name = (prefix + alias.name).partition(".")
            if package == "octcollide":
                yield name if name in MODULES else name.rpartition(".")[0] or "__init__", when
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        when = "typed"
    elif isinstance(node, ast.FunctionDef):
        when = "called"
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from imports_in(child, when)


@pytest.fixture(scope="module")
def imports():
    """(importer, imported, when), less the documented ways up to the pictures."""
    return [
        (name, imported, when)
        for name, path in MODULES.items()
        for imported, when in imports_in(ast.parse(path.read_bytes()))
        if not (name in MAY_IMPORT_VIEW and imported.startswith("view") and when != "loaded")
    ]


@pytest.fixture(scope="module")
def includes():
    """(includer, included), with the system's headers in their angle brackets."""
    return [
        (path.relative_to(ROOT / "csrc").as_posix(), included.strip('"'))
        for path in (ROOT / "csrc").rglob("*.[ch]")
        for included in re.findall(r'(?m)^\s*#\s*include\s*([<"]\S+)', path.read_text("utf-8"))
    ]


def upward(edges, layers):
    """List the edges that lead to a later layer. A part that is in no layer is a KeyError."""
    level = {part: i for i, layer in enumerate(layers) for part in layer.split()}
    assert edges
    return [(a, b) for a, b in edges if level[top_of(a)] < level[top_of(b)]]


def top_of(name):
    return re.split(r"[./]", name)[0]


def require_no_cycle(edges):
    sorter = graphlib.TopologicalSorter()
    for user, used in edges:
        sorter.add(user, used)
    sorter.prepare()


def test_python_imports_only_from_its_own_layer_and_earlier_ones(imports):
    assert upward([edge[:2] for edge in imports], PYTHON_LAYERS) == []


def test_no_module_needs_itself_to_run(imports):
    require_no_cycle(edge[:2] for edge in imports if edge[2] != "typed")


def test_only_the_modules_that_draw_reports_import_the_analysis(imports):
    users = {
        user for user, used, _ in imports if (top_of(user), top_of(used)) == ("view", "analysis")
    }
    users = {user for user in users if not user.startswith("view.page.")}
    assert users == {"view.chart", "view.close_up", "view.moments", "view.reports", "view.showing"}


def test_c_includes_only_from_its_own_folder_and_earlier_ones(includes):
    own = [edge for edge in includes if not edge[1].startswith("<")]
    assert upward(own, C_LAYERS) == []
    require_no_cycle(own)


def test_only_the_binding_includes_python_or_numpy(includes):
    users = {top_of(user) for user, used in includes if re.match(r"<(Python|numpy)", used)}
    assert users == {"python"}
