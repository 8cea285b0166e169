"""Generated URDF files, and the real ones of example-robot-data."""

import importlib.metadata
from pathlib import Path

from peers import missing

CUBE = '<box size="1 1 1"/>'


def example_robots():
    """Give the folder of example-robot-data's robots, from inside a test or a fixture."""
    try:
        installed = importlib.metadata.distribution("example-robot-data")
    except importlib.metadata.PackageNotFoundError:
        missing("needs the package example-robot-data")
    return Path(installed.locate_file("cmeel.prefix/share/example-robot-data/robots"))


def element(shape, origin="", kind="collision"):
    """A <collision> or <visual>. `origin` holds the attributes of its <origin>."""
    return f"<{kind}><origin {origin}/><geometry>{shape}</geometry></{kind}>"


def link(name, *elements):
    return f'<link name="{name}">{"".join(elements)}</link>'


def cubes(names):
    """A link with a unit cube for each name."""
    return "\n".join(link(name, element(CUBE)) for name in names)


def joint(name, parent, child, kind="revolute", content=""):
    ends = f'<parent link="{parent}"/><child link="{child}"/>'
    return f'<joint name="{name}" type="{kind}">{ends}{content}</joint>'


def write(path, *content):
    """Write a URDF or an SRDF, and give its path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(['<robot name="generated">', *content, "</robot>"]), "utf-8")
    return path
