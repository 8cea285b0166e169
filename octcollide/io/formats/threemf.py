"""3MF: what its build places, with components and the sub-models of the production extension."""

from __future__ import annotations

import itertools
import operator
import re
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide._base.units import canonical
from octcollide.io import hierarchy, markup
from octcollide.io.errors import ContentError
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model, Surface
from octcollide.io.package import Package, normal
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from octcollide.io.file import File
    from octcollide.io.markup import Element

# CAD programs wrap each part's body, named like this, in an object with the part's name.
_BODY = re.compile(r"(body\d*)?", re.IGNORECASE)
_SHAPES_NOT_READ = ("beamlattice", "booleanshape", "displacementmesh", "levelset")


def read(file: File) -> Model:
    package = Package(file.data)
    return _Reader(package, _root_path(package), file.stem).model()


def _root_path(package: Package) -> str:
    if "_rels/.rels" in package:
        for link in markup.parse_xml(package["_rels/.rels"]).iter("{*}Relationship"):
            if link.get("Type", "").endswith("/3dmodel"):
                return normal(link.attrib["Target"])
    return "3D/3dmodel.model"


class _Reader:
    def __init__(self, package: Package, root_path: str, stem: str) -> None:
        self._package, self._root_path, self._stem = package, root_path, stem
        self._root = markup.parse_xml(package[root_path])
        self._units = canonical(self._root.get("unit", "millimeter"))
        self._objects = {root_path: _objects_of(self._root)}
        self._contents: dict[Element, tuple[Surface | None, list[Node]]] = {}
        self._unfilled: list[tuple[str, Element]] = []

    def model(self) -> Model:
        items = self._root.iterfind("{*}build/{*}item")
        roots = [self._placed(item, self._root_path) for item in items]
        while self._unfilled:
            path, element = self._unfilled.pop()
            children = self._contents[element][1]
            children += [self._placed(component, path) for component in _components(element)]
        return Model(hierarchy.expand(roots), frozenset([self._units]))

    def _placed(self, reference: Element, path: str) -> Node:
        """Make the node of an item or a component. Its children are filled in later."""
        path, element = self._target(reference, path)
        name, matrix = element.get("name") or reference.get("partnumber"), _matrix(reference)
        if len(components := _components(element)) == 1:
            body_path, body = self._target(components[0], path)
            if not _components(body) and _BODY.fullmatch(body.get("name", "")):
                path, element, matrix = body_path, body, matrix @ _matrix(components[0])
                name = name or body.get("name")
        if element not in self._contents:
            self._contents[element] = _surface(element), []
            self._unfilled.append((path, element))
        mesh, children = self._contents[element]
        fallback = f"object {element.get('id')}" if mesh is None else self._stem
        return Node(name or fallback, mesh, matrix, children)

    def _target(self, reference: Element, path: str) -> tuple[str, Element]:
        path = next((normal(v) for k, v in reference.items() if k.endswith("}path")), path)
        if path not in self._objects:
            model = markup.parse_xml(self._package[path])
            if canonical(model.get("unit", self._units)) != self._units:
                raise ContentError(
                    f"its sub-model {path!r} is not in {self._units}, as the rest is."
                )
            self._objects[path] = _objects_of(model)
        number = reference.get("objectid", "").strip()
        if number not in self._objects[path]:
            raise ContentError(f"it places object {number!r}, which is not in {path!r}.")
        return path, self._objects[path][number]


def _objects_of(model: Element) -> dict[str, Element]:
    elements = model.findall("{*}resources/{*}object")
    objects = {element.get("id", "").strip(): element for element in elements}
    if len(objects) < len(elements):
        raise ContentError("two of its objects have the same id.")
    return objects


def _components(element: Element) -> list[Element]:
    return list(element.iterfind("{*}components/{*}component"))


def _matrix(reference: Element) -> NDArray[np.float64]:
    text = reference.get("transform", "").strip()
    return markup.affine(text.replace(",", ".")) if text else IDENTITY


def _surface(element: Element) -> Surface | None:
    for shape in element.iter(*(f"{{*}}{name}" for name in _SHAPES_NOT_READ)):
        raise ContentError(f"it holds a <{markup.tag(shape)}>; export it as triangles.")
    mesh = element.find("{*}mesh")
    if mesh is None:
        return None
    coordinates = " ".join(_columns(mesh, "vertex", "x", "y", "z"))
    vertices = markup.local_floats(coordinates).reshape(-1, 3)
    faces = np.fromiter(map(int, _columns(mesh, "triangle", "v1", "v2", "v3")), np.int64)
    return Surface.joined([(vertices, [faces.reshape(-1, 3)])])


def _columns(mesh: Element, tag: str, *names: str) -> Any:
    """Give the named attributes of every such element, one after another."""
    attributes = map(operator.attrgetter("attrib"), mesh.iter(f"{{*}}{tag}"))
    return itertools.chain.from_iterable(map(operator.itemgetter(*names), attributes))
