"""From a URDF, and perhaps an SRDF, to a robot's description."""

from __future__ import annotations

import contextlib
import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from octcollide._base.wording import some_of
from octcollide.errors import LoadWarning
from octcollide.io import limits
from octcollide.io.errors import ContentError, cannot_load
from octcollide.io.file import read_file
from octcollide.robots import elements, spelling, xacro
from octcollide.robots.description import Description, Link
from octcollide.robots.geometry import Geometry
from octcollide.robots.joints import read_tree
from octcollide.robots.packages import Finder, Packages
from octcollide.robots.srdf import read_disabled

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.io.file import PathName
    from octcollide.io.markup import Element


def read_description(
    path: PathName,
    *,
    srdf: PathName | None = None,
    packages: Packages = None,
    geometry: Literal["collision", "visual"] = "collision",
) -> Description:
    """Do the reading for `load_robot`. Each warning is also issued, at that function's caller."""
    if geometry not in ("collision", "visual"):
        raise ValueError(f"geometry is {geometry!r}; it must be 'collision' or 'visual'.")
    path = _path(path, "path")
    srdf = None if srdf is None else _path(srdf, "srdf")
    finder = Finder(path, packages)
    with _document(path, finder) as root:
        description = _describe(root, path, finder, geometry)
    if srdf is not None:
        with _document(srdf, finder) as root:
            description = _with_srdf(description, root, srdf)
    for sentence in description.warnings:
        warnings.warn(sentence, LoadWarning, stacklevel=3)
    return description


def _path(value: object, name: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} is of type {type(value).__name__}; it must be the path of a file.")
    if isinstance(value, str) and value.lstrip().startswith("<"):
        raise ValueError(f"{name} is XML text; it must be the path of a file.")
    return Path(os.path.expanduser(value))


@contextlib.contextmanager
def _document(path: Path, finder: Finder) -> Iterator[Element]:
    """Give a file's <robot>, and name the file in any error about its content."""
    try:
        if path.is_dir():
            raise ContentError("it is a folder, not a file.")
        root = elements.parse(read_file(path, None).data)
        elements.require_robot(root)
        if path.suffix.lower() == ".xacro" or xacro.is_used_in(root):
            root = elements.parse(xacro.expand(path, finder))
        yield root
    except ContentError as error:
        raise cannot_load(f"'{path}'", error) from error.__cause__


def _describe(root: Element, path: Path, finder: Finder, kind: str) -> Description:
    stated = _by_name(root, "link")
    if not stated:
        raise ContentError("it has no <link>. An SRDF goes beside its URDF, not in its place.")
    limits.check_objects(sum(1 + len(link) for link in stated.values()))
    tree = read_tree(_by_name(root, "joint"), stated)
    geometry = Geometry(finder, kind)
    other = "visual" if kind == "collision" else "collision"
    links, only_other, without_area = [], [], []
    for name, element in stated.items():
        with elements.within("link", name):
            mesh, has_left_out = geometry.of(element)
        links.append(Link(name, tree.joint_of.get(name), mesh))
        if has_left_out:
            without_area.append(name)
        elif mesh is None and elements.children(element, other):
            only_other.append(name)
    if all(link.mesh is None for link in links):
        option = f'geometry="{other}"'
        advice = (
            f"Load its {other} geometry with {option}."
            if only_other
            else f"There is nothing for {option} either."
        )
        raise ContentError(f"no link has {kind} geometry. {advice}")
    notes = [*tree.warnings, *geometry.losses]
    if unread := spelling.unread(root, kind):
        notes.append(
            f"These are not URDF where they stand, and are not read: {some_of(unread, 8)}."
        )
    if only_other:
        notes.append(
            f"Links with only {other} geometry are not tested: {elements.listed(only_other)}."
        )
    if without_area:
        notes.append(f"Shapes of size 0 are left out of the links {elements.listed(without_area)}.")
    tree.limits.flags.writeable = False
    name = root.get("name") or path.stem
    return Description(name, tuple(links), tree.columns, tree.limits, None, tuple(notes))


def _by_name(root: Element, tag: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in elements.children(root, tag):
        name = elements.attribute(element, "name")
        if name in found:
            raise ContentError(
                f"two {tag}s are named {name!r}, on lines {found[name].sourceline} and "
                f"{element.sourceline}."
            )
        found[name] = element
    return found


def _with_srdf(description: Description, root: Element, path: Path) -> Description:
    """An unknown link is only a warning, since one SRDF often serves a robot's variants."""
    disabled, unknown = read_disabled(root, [link.name for link in description.links])
    notes = description.warnings
    if unknown:
        notes += (f"'{path.name}' names links that the robot lacks: {elements.listed(unknown)}.",)
    return replace(description, disabled=disabled, warnings=notes)
