"""COLLADA (DAE): one object per node. Materials are never looked at, and no axis is turned."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import unquote

import numpy as np

from octcollide._base.units import canonical
from octcollide.io import hierarchy, limits, markup
from octcollide.io.errors import ContentError
from octcollide.io.formats.collada_meshes import read_geometry
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model, Surface
from octcollide.matrices import IDENTITY, transform

if TYPE_CHECKING:
    from octcollide._base.sources import Axis
    from octcollide.io.file import File
    from octcollide.io.markup import Element
    from octcollide.matrices import Floats

# How many numbers each kind of transform holds.
_TRANSFORMS = {"matrix": 16, "translate": 3, "rotate": 4, "scale": 3, "lookat": 9, "skew": 7}
_UP_AXES: dict[str, Axis] = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}


def read(file: File) -> Model:
    root = markup.parse_xml(file.data)
    if markup.tag(root) != "COLLADA":
        raise ContentError(f"it is XML of the kind <{markup.tag(root)}>, not <COLLADA>.")
    rows = hierarchy.expand(_Reader(root, file.stem).roots())
    up = _UP_AXES.get(root.findtext("{*}asset/{*}up_axis", "Y_UP").strip())
    return Model(rows, frozenset([_units(root)]), up=up)


def _units(root: Element) -> str:
    def stated(unit: Element) -> str:
        metres = "1" if unit is None else unit.get("meter", "1").replace(",", ".")
        return canonical(f"{metres} * m")

    units = stated(root.find("{*}asset/{*}unit"))
    for library in ("geometries", "nodes", "visual_scenes"):
        for unit in root.iterfind(f"{{*}}library_{library}//{{*}}asset/{{*}}unit"):
            if stated(unit) != units:
                raise ContentError(f"it is in {units}, but a part of it is in {stated(unit)}.")
    return units


class _Reader:
    def __init__(self, root: Element, stem: str) -> None:
        self._root, self._stem = root, stem
        limits.check_objects(sum(1 for _ in root.iter("{*}node")))
        self._named: dict[tuple[str, str], list[Element]] = {}
        for element in root.iter("{*}geometry", "{*}node", "{*}visual_scene"):
            self._named.setdefault((markup.tag(element), element.get("id")), []).append(element)
        self._surfaces: dict[tuple[Element, ...], Surface | None] = {}
        self._nodes: dict[Element, Node] = {}
        self._unfilled: list[Element] = []

    def roots(self) -> list[Node]:
        chosen = self._root.find("{*}scene/{*}instance_visual_scene")
        scene = self._root.find(".//{*}visual_scene") if chosen is None else self._target(chosen)
        if scene is None:
            geometries = self._root.iter("{*}geometry")
            return [Node(_name(one) or self._stem, read_geometry(one)) for one in geometries]
        roots = self._children(scene)
        while self._unfilled:
            element = self._unfilled.pop()
            self._nodes[element].children = self._children(element)
        return roots

    def _children(self, element: Element) -> list[Node]:
        return [
            self._node(child if markup.tag(child) == "node" else self._target(child))
            for child in element.iterchildren("{*}node", "{*}instance_node")
        ]

    def _node(self, element: Element) -> Node:
        """Its children are filled in later."""
        if element not in self._nodes:
            if element.find("{*}instance_controller") is not None:
                raise ContentError(
                    f"{_name(element)!r} is skinned or morphed; export it as glTF, or with the "
                    "pose applied."
                )
            shapes = tuple(map(self._target, element.iterfind("{*}instance_geometry")))
            if shapes not in self._surfaces:
                surfaces = filter(None, map(read_geometry, shapes))
                self._surfaces[shapes] = Surface.joined((v, [f]) for v, f, *_ in surfaces)
            fallback = (_name(shapes[0]) or self._stem) if shapes else "node"
            name = _name(element) or fallback
            self._nodes[element] = Node(name, self._surfaces[shapes], _matrix(element))
            self._unfilled.append(element)
        return self._nodes[element]

    def _target(self, instance: Element) -> Element:
        kind, url = markup.tag(instance).removeprefix("instance_"), instance.get("url", "")
        name = url.removeprefix("#")
        found = self._named.get((kind, name)) or self._named.get((kind, unquote(name)))
        if not found:
            raise ContentError(f"it places the {kind} {url!r}, which is not in the file.")
        if len(found) > 1:
            raise ContentError(f"it places the {kind} {url!r}, and {len(found)} have that id.")
        return found[0]


def _name(element: Element) -> str:
    return str(element.get("name") or element.get("id") or "")


def _matrix(node: Element) -> Floats:
    matrix = IDENTITY
    for step in node.iterchildren(*(f"{{*}}{kind}" for kind in _TRANSFORMS)):
        kind, values = markup.tag(step), markup.local_floats(step.text)
        if len(values) != _TRANSFORMS[kind]:
            raise ContentError(
                f"a <{kind}> has {len(values)} numbers, but needs {_TRANSFORMS[kind]}."
            )
        matrix = matrix @ _transform(kind, values)
    return matrix


def _transform(kind: str, values: Floats) -> Floats:
    if kind == "matrix":
        return hierarchy.snap_last_row(values.reshape(4, 4))
    if kind == "translate":
        return transform(values)
    if kind == "scale":
        return np.diag([*values, 1.0])
    if kind == "rotate":
        if not values[:3].any():
            return IDENTITY
        half = np.radians(values[3]) / 2
        return transform(quaternion_xyzw=[*_unit(values[:3]) * np.sin(half), np.cos(half)])
    if kind == "lookat":
        eye, interest, up = values.reshape(3, 3)
        back = _unit(eye - interest)
        right = _unit(np.cross(up, back))
        return transform(eye, rotation=np.column_stack([right, np.cross(back, right), back]))
    if values[0]:
        raise ContentError("it has a <skew>; export it with transforms as matrices.")
    return IDENTITY


def _unit(vector: Floats) -> Floats:
    return vector / (np.linalg.norm(vector) or 1.0)
