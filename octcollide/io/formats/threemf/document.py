"""One model part of a 3MF package. Elements of other namespaces are passed over."""

from __future__ import annotations

import itertools
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io import markup
from octcollide.io.errors import ContentError
from octcollide.io.model import Surface

if TYPE_CHECKING:
    from octcollide.io.markup import Element

_SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing/"
PRODUCTION = f"{_SCHEMAS}production/2015/06"
_SLICES = f"{_SCHEMAS}slice/2015/07"
# The extensions that are applied, or that leave the triangles as they are.
_UNDERSTOOD = (
    PRODUCTION,
    _SLICES,
    f"{_SCHEMAS}material/2015/02",
    f"{_SCHEMAS}trianglesets/2021/07",
)
_SHAPES_NOT_READ = ("beamlattice", "booleanshape", "displacementmesh", "levelset")


class Document:
    def __init__(self, data: bytes) -> None:
        self.root = markup.parse_xml(data)
        if markup.tag(self.root) != "model":
            raise ContentError(f"it holds XML of the kind <{markup.tag(self.root)}>, not <model>.")
        # Early versions of the format had another namespace, so the root's is taken for the core's.
        self._namespace = self.root.nsmap.get(self.root.prefix)
        for prefix in self.root.get("requiredextensions", "").split():
            extension = self.root.nsmap.get(prefix, prefix)
            if extension != self._namespace and extension not in _UNDERSTOOD:
                raise ContentError(f"it needs the extension {extension}; export it as triangles.")
        elements = self.children(self.root, "resources", "object")
        self.objects = {element.get("id", "").strip(): element for element in elements}
        if len(self.objects) < len(elements):
            raise ContentError("two of its objects have the same id.")

    def children(self, element: Element, *path: str) -> list[Element]:
        """Give the core's elements at a path of names below `element`."""
        found = [element]
        for name in path:
            tag = f"{{{self._namespace or ''}}}{name}"
            found = list(itertools.chain.from_iterable(one.iterchildren(tag) for one in found))
        return found

    def components(self, element: Element) -> list[Element]:
        return self.children(element, "components", "component")

    def surface(self, element: Element) -> Surface | None:
        for shape in element.iter(*(f"{{*}}{name}" for name in _SHAPES_NOT_READ)):
            namespace = shape.nsmap.get(shape.prefix)
            if namespace == self._namespace or "/3dmanufacturing/" in (namespace or ""):
                raise ContentError(f"it holds a <{markup.tag(shape)}>; export it as triangles.")
        if element.get(f"{{{_SLICES}}}meshresolution") == "lowres":
            raise ContentError("its mesh only stands in for slices; export it as triangles.")
        return Surface.joined(map(self._arrays, self.children(element, "mesh")))

    def _arrays(self, mesh: Element) -> tuple[Any, list[Any]]:
        coordinates = _columns(self.children(mesh, "vertices", "vertex"), "x", "y", "z")
        corners = _columns(self.children(mesh, "triangles", "triangle"), "v1", "v2", "v3")
        vertices = markup.local_floats(" ".join(coordinates)).reshape(-1, 3)
        return vertices, [np.fromiter(map(int, corners), np.int64).reshape(-1, 3)]


def _columns(elements: list[Element], *names: str) -> Any:
    """Give the named attributes of every element, one after another."""
    attributes = map(operator.attrgetter("attrib"), elements)
    return itertools.chain.from_iterable(map(operator.itemgetter(*names), attributes))
