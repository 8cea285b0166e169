"""What a 3MF build places, with components and the sub-models of the production extension."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from octcollide._base.units import canonical
from octcollide._base.wording import some_of
from octcollide.io import bodies, hierarchy, limits, markup
from octcollide.io.errors import ContentError
from octcollide.io.formats.threemf.document import PRODUCTION, Document
from octcollide.io.formats.threemf.slicers import Settings, read_settings
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model, Surface
from octcollide.io.package import Package, normal
from octcollide.matrices import IDENTITY
from octcollide.scene.metadata import Metadata, Provenance

if TYPE_CHECKING:
    from octcollide.io.file import File
    from octcollide.io.markup import Element
    from octcollide.matrices import Floats

# CAD programs wrap each part's body, named like this, in an object with the part's name.
_BODY = re.compile(r"(body\d*)?", re.IGNORECASE)
_NOT_SUBTRACTED = "Larger than they would be printed, since negative volumes are not subtracted"
_NO_SHAPE = "Placed, but with no triangles or components that could be read"


def read(file: File) -> Model:
    package = Package(file.data)
    return _Reader(package, _root_path(package), file).model()


def _root_path(package: Package) -> str:
    if "_rels/.rels" in package:
        for link in markup.parse_xml(package["_rels/.rels"]).iter("{*}Relationship"):
            if link.get("Type", "").endswith("/3dmodel"):
                return normal(link.attrib["Target"])
    return "3D/3dmodel.model"


class _Reference(NamedTuple):
    """An item or a component, in the model at `path`. `name` is the slicer's."""

    element: Element
    path: str
    name: str = ""


@dataclass
class _Object:
    """What all placements of an object share."""

    element: Element
    name: str  # the slicer's
    components: list[_Reference] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)
    mesh: Surface | None = None
    losses: tuple[str, ...] = ()


class _Reader:
    def __init__(self, package: Package, root_path: str, file: File) -> None:
        self._package, self._root_path, self._file = package, root_path, file
        self._documents = {root_path: Document(package[root_path])}
        self._units = canonical(self._documents[root_path].root.get("unit", "millimeter"))
        self._settings = read_settings(package)
        self._objects: dict[Element, _Object] = {}
        self._unfilled: list[_Object] = []
        self._references = 0
        self._stated_bodies: dict[int, bodies.Bodies] = {}
        self._modifiers: list[str] = []

    def model(self) -> Model:
        document = self._documents[self._root_path]
        items = document.children(document.root, "build", "item")
        roots = self._nodes([_Reference(item, self._root_path) for item in items])
        while self._unfilled:
            whole = self._unfilled.pop()
            whole.children += self._nodes(whole.components)
        rows = hierarchy.expand(roots)
        if self._file.options.split_bodies:
            rows = bodies.split(rows, self._stated_bodies)
        notes = (
            [f"A slicer's modifiers are left out: {some_of(self._modifiers)}."]
            if self._modifiers
            else []
        )
        return Model(
            rows, frozenset([self._units]), Provenance(left_out=tuple(notes)), knows_bodies=True
        )

    def _nodes(self, references: list[_Reference]) -> list[Node]:
        self._references += len(references)
        limits.check_objects(self._references)
        return [self._node(reference) for reference in references]

    def _node(self, reference: _Reference) -> Node:
        """Its children are filled in later."""
        whole = self._object(reference)
        name = whole.element.get("name") or reference.element.get("partnumber")
        slicer_name, losses = reference.name or whole.name, whole.losses
        matrix = _matrix(reference.element)
        if len(whole.components) == 1 and whole.mesh is None:
            component = whole.components[0]
            body = self._object(component)
            if not body.components and _BODY.fullmatch(body.element.get("name", "")):
                whole, matrix = body, matrix @ _matrix(component.element)
                name = name or body.element.get("name")
                slicer_name = slicer_name or component.name or body.name
                losses = tuple(dict.fromkeys(losses + body.losses))
        fallback = f"object {whole.element.get('id')}" if whole.mesh is None else self._file.stem
        is_unsplit = id(whole.mesh) in self._stated_bodies and not self._file.options.split_bodies
        metadata = Metadata(
            former_name=fallback if slicer_name and not name else None,
            losses=losses,
            doubts=(bodies.SEVERAL_BODIES,) if is_unsplit else (),
        )
        name = name or slicer_name or fallback
        return Node(name, whole.mesh, matrix, whole.children, metadata=metadata)

    def _object(self, reference: _Reference) -> _Object:
        path = normal(reference.element.get(f"{{{PRODUCTION}}}path") or reference.path)
        document, number = self._document(path), _object_id(reference.element)
        if number not in document.objects:
            raise ContentError(f"it places object {number!r}, which is not in {path!r}.")
        element = document.objects[number]
        if element not in self._objects:
            settings = self._settings.get(number) if path == self._root_path else None
            self._objects[element] = self._read_object(path, element, settings or Settings())
            self._unfilled.append(self._objects[element])
        return self._objects[element]

    def _read_object(self, path: str, element: Element, settings: Settings) -> _Object:
        document = self._documents[path]
        whole = _Object(element, settings.name, mesh=document.surface(element))
        components = document.components(element)
        if whole.mesh is None and not components:
            whole.losses = (_NO_SHAPE,)
        if any(volume.role == "negative" for volume in settings.volumes):
            whole.losses += (_NOT_SUBTRACTED,)
        self._modifiers += [
            v.name or "one without a name" for v in settings.volumes if v.role == "modifier"
        ]

        volumes = settings.of_components([_object_id(component) for component in components])
        whole.components = [
            _Reference(component, path, volume.name)
            for component, volume in zip(components, volumes, strict=True)
            if volume.role == "body"
        ]
        if whole.mesh is not None and settings.volumes:
            stated = settings.bodies(whole.mesh)
            whole.mesh = stated.surface if stated.names else None
            if len(stated.names) > 1:
                self._stated_bodies[id(whole.mesh)] = stated
        return whole

    def _document(self, path: str) -> Document:
        if path not in self._documents:
            document = self._documents[path] = Document(self._package[path])
            if canonical(document.root.get("unit", self._units)) != self._units:
                raise ContentError(
                    f"its sub-model {path!r} is not in {self._units}, as the rest is."
                )
        return self._documents[path]


def _object_id(reference: Element) -> str:
    return str(reference.get("objectid", "")).strip()


def _matrix(reference: Element) -> Floats:
    text = reference.get("transform", "").strip()
    return markup.affine(text.replace(",", ".")) if text else IDENTITY
