"""Write api.md from the docstrings: run ``python docs/make_api.py`` after changing one."""

from __future__ import annotations

import ast
import functools
import inspect
import itertools
import re
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

import octcollide
from octcollide import collision, samples, shapes

PAGE = Path(__file__).with_name("api.md")

SUBMODULES = {"shapes": shapes, "samples": samples, "collision": collision}

# Each topic's modules, in the order of the page.
TOPICS = {
    "Meshes and scenes": ["mesh", "matrices", "scene.objects", "scene.patterns", "scene.targets"],
    "Loading": ["io.loading", "errors"],
    "Pairs": ["queries.pairs", "queries.depth", "queries.overlap", "queries.vertex_rays"],
    "Motion and robots": ["queries.motion", "robots.robot", "robots.results"],
    "Probes": [
        "queries.rays",
        "queries.points",
        "queries.capsules",
        "queries.boxes",
        "queries.sweeps",
    ],
    "Characters": ["queries.characters"],
    "Clash reports": [
        "analysis.checking",
        "analysis.rules.rule",
        "analysis.report",
        "analysis.findings",
        "analysis.comparison",
    ],
    "Views": ["view.showing"],
    "Threads and version": ["runtime"],
    "Generated shapes": ["shapes"],
    "Generated samples": ["samples"],
    "The stand-in for trimesh": ["collision.data", "collision.manager"],
}

SECTION_ORDER = ["", "Parameters", "Attributes", "Returns", "Warns", "Raises"]

INTRODUCTION = """\
# API reference

<!-- Generated from the docstrings by docs/make_api.py. Edit those, and run it. -->

[Queries](queries.md) has the conventions that all queries share. The examples assume
`import octcollide as oc`, and the tests run them."""


class Entry(NamedTuple):
    """A public name as it is written after ``oc.``, with its docstring and its members."""

    name: str
    value: Any
    doc: str
    members: list[Entry]

    @property
    def heading(self) -> str:
        # Anchors have no case, so the word keeps `Distance` apart from `distance`.
        return f"class {self.name}" if inspect.isclass(self.value) else self.name

    @property
    def link(self) -> str:
        anchor = re.sub(r"[^\w ]", "", self.heading.lower()).replace(" ", "-")
        return f"[`{self.name}`](#{anchor})"

    @property
    def is_property(self) -> bool:
        return isinstance(self.value, property | functools.cached_property)


@functools.cache
def entries_by_topic() -> dict[str, list[Entry]]:
    """List all that is public, in the order of its source."""
    public = {
        name: (f"{package.__name__}.{name}".removeprefix("octcollide."), getattr(package, name))
        for package in (octcollide, *SUBMODULES.values())
        for name in package.__all__
    }
    del public["shapes"]
    topics = {
        topic: [
            _entry(*public.pop(name), doc)
            for module in modules
            for name, doc in _definitions(module).items()
            if name in public
        ]
        for topic, modules in TOPICS.items()
    }
    if public:
        raise LookupError(f"No module in TOPICS defines {', '.join(public)}.")
    return topics


def _definitions(module: str) -> dict[str, str]:
    """Give a module's docstrings by name. That of a variable is the string that follows it."""
    source = Path(octcollide.__path__[0], *module.split(".")).with_suffix(".py")
    statements = ast.parse(source.read_bytes()).body
    found = {}
    for statement, following in itertools.pairwise([*statements, None]):
        match statement, following:
            case ast.FunctionDef(name) | ast.ClassDef(name) as definition, _:
                found[name] = ast.get_docstring(definition) or ""
            case (
                ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)),
                ast.Expr(ast.Constant(str(doc))),
            ):
                found[name] = inspect.cleandoc(doc)
    return found


def _entry(name: str, value: Any, doc: str) -> Entry:
    # The default of a field is no member: the class describes it under Attributes.
    fields = getattr(value, "__dataclass_fields__", ())
    members = [
        Entry(f"{name}.{key}", member, inspect.cleandoc(member.__doc__ or ""), [])
        for key, member in (vars(value) if inspect.isclass(value) else {}).items()
        if not key.startswith("_") and key not in fields
    ]
    return Entry(name, value, doc, members)


def _sections(doc: str) -> dict[str, str]:
    """Cut a docstring at its underlined titles. What comes before the first has the title ""."""
    lead, *rest = re.split(r"(?m)^(\w+)\n-{3,}\n", doc)
    return {"": lead.strip(), **dict(zip(rest[::2], map(str.strip, rest[1::2]), strict=True))}


def render() -> str:
    topics = entries_by_topic()
    index = [
        f"| {topic} | {', '.join(entry.link for entry in entries)} |"
        for topic, entries in topics.items()
    ]
    blocks = [INTRODUCTION, "\n".join(["| Topic | Names |", "| --- | --- |", *index])]
    for topic, entries in topics.items():
        blocks.append(f"## {topic}")
        if submodule := SUBMODULES.get(TOPICS[topic][0].partition(".")[0]):
            blocks.append(_prose(inspect.cleandoc(submodule.__doc__), set()))
        for entry in entries:
            blocks += _blocks(entry, "###")
    return "\n\n".join(filter(None, blocks)) + "\n"


def _blocks(entry: Entry, level: str) -> list[str]:
    parts = _sections(entry.doc)
    example = parts.pop("Examples", "").replace(">>> import octcollide as oc\n", "")
    brief = [member for member in entry.members if member.is_property and "\n" not in member.doc]
    if inspect.isfunction(entry.value):
        returned = entry.value.__annotations__["return"]
        if returned in _links():
            parts.setdefault("Returns", returned)
    rows = {
        title: _items(parts[title]) for title in sorted(parts, key=SECTION_ORDER.index) if title
    }
    for member in brief:
        rows.setdefault("Attributes", []).append((member.name.rpartition(".")[2], "", member.doc))
    signature = _signature(entry)
    # Within an entry, `distance` means its own field or parameter, and not the function.
    own = " ".join(name for items in rows.values() for name, _, _ in items)
    own += " ".join([signature, *map(_signature, entry.members)])
    prose = functools.partial(_prose, own={entry.name, *re.findall(r"\b[a-z]\w*\b(?![(.])", own)})

    blocks = [f"{level} `{entry.heading}`", signature and f"```python\n{signature}\n```"]
    blocks.append(prose(parts[""]))
    for title, items in rows.items():
        blocks += [f"**{title}**", "\n".join(prose(_bullet(*item)) for item in items)]
    blocks.append(example and f"```pycon\n{example}\n```")
    for member in entry.members:
        blocks += [] if member in brief else _blocks(member, "####")
    return blocks


def _signature(entry: Entry) -> str:
    """Write a call without its annotations. A class that only the package makes has none."""
    is_made_by_users = inspect.isclass(entry.value) and f"{entry.value.__name__}(" in entry.doc
    if not (inspect.isfunction(entry.value) or is_made_by_users):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(entry.value).parameters.values()
        if parameter.name != "self"
    ]
    call = entry.name + str(inspect.Signature(parameters)).replace("'", '"')
    return textwrap.fill(call, 100, subsequent_indent=" " * (len(entry.name) + 1))


def _items(text: str) -> list[tuple[str, str, str]]:
    """Read "names : type" lines, each with the indented lines below it."""
    items = []
    for head, body in re.findall(r"(?m)^(\S.*)((?:\n .*)*)", text):
        names, _, kind = head.partition(" : ")
        items.append((names, kind, " ".join(body.split())))
    return items


def _bullet(names: str, kind: str, meaning: str) -> str:
    if re.fullmatch(r"\*?\w+(, \w+)*", names):
        names = ", ".join(f"`{name}`" for name in names.split(", "))
    kind = re.sub(r"(?<![`.\w])[A-Z]\w+", lambda word: _links().get(word[0], word[0]), kind)
    head = " \N{EN DASH} ".join(filter(None, [names, kind]))
    return f"- {': '.join(filter(None, [head, meaning]))}"


def _prose(text: str, own: set[str]) -> str:
    """Make ``literals`` code, and `names` links where they are public."""

    def code(found: re.Match[str]) -> str:
        name = found[2].removeprefix("octcollide.")
        is_name = found[1] == "`" and found[2] not in own and name in _links()
        return _links()[name] if is_name else f"`{found[2]}`"

    return re.sub(
        r"\[`.+?`\]|(``?)(.+?)\1", lambda found: code(found) if found[1] else found[0], text
    )


@functools.cache
def _links() -> dict[str, str]:
    links = {}
    for entry in itertools.chain(*entries_by_topic().values()):
        links[entry.name] = links[entry.name.rpartition(".")[2]] = entry.link
        links |= {member.name: member.link for member in entry.members if not member.is_property}
    return links


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8", newline="\n")
