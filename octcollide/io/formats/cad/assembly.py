"""From OpenCASCADE's shapes and documents, which are in millimetres, to a model."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from octcollide import _core
from octcollide._base.units import factor
from octcollide.io import hierarchy
from octcollide.io.bodies import SEVERAL_BODIES
from octcollide.io.errors import ContentError
from octcollide.io.formats.cad import meshing
from octcollide.io.formats.cad.kernel import (
    Shape,
    all_of,
    children_of,
    compound_of,
    has_faces,
    matrix_of,
    occ,
)
from octcollide.io.hierarchy import Node
from octcollide.io.model import Model, Surface
from octcollide.mesh import placed_deflection
from octcollide.scene.metadata import Metadata, Provenance

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from octcollide.matrices import Floats

Tell: TypeAlias = "Callable[[int, int], object]"  # bodies done, and bodies in all

UNMESHED = "Some faces could not be meshed, so a clash there may be missed"
UNREAD = "Some faces could not be read, so a clash there may be missed"
EMPTY = "Some components were saved without any faces, and are left out"
CURVES = "Points and curves, such as sketches, are left out."

_PLACEHOLDER = re.compile(
    r"\s*(|\d+|NAUO\s*\d*|=>\s*\[[\d:]*\]|none|next assembly (relationship|usage occurrence))\s*",
    re.IGNORECASE,
)
# What OpenCASCADE calls a shape that is no product, such as a body that lies among components.
_SHAPE_TYPES = ("ASSEMBLY", "COMPOUND", "COMPSOLID", "SOLID", "SHELL", "FACE", "WIRE", "EDGE")


class Settings(NamedTuple):
    stem: str
    deflection: float | None  # in millimetres
    split_bodies: bool
    units: str  # of the model
    in_parallel: bool = False

    def with_threads(self) -> Settings:
        return self._replace(in_parallel=_core.thread_count() > 1)


class Index(str):
    """Such as "[0]": the name of an object that is called after its parent."""

    __slots__ = ()


@dataclass(eq=False)
class Product:
    """A part, which has a shape, or an assembly. It may be placed many times."""

    name: str
    shape: Shape | None = None
    components: list[Occurrence] = field(default_factory=list)


class Occurrence(NamedTuple):
    name: str
    product: Product
    location: Any
    former_name: str | None = None


def new_document() -> Any:
    document = occ.TDocStd_Document(occ.TCollection_ExtendedString("XmlXCAF"))
    occ.XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    return document


def occurrences_in(document: Any, stem: str) -> list[Occurrence]:
    """Give the roots. A former name is the one that OpenCASCADE's glTF writer gives."""
    tool = occ.XCAFDoc_ShapeTool
    products: dict[int, Product] = {}

    def product_at(label: Any) -> Product:
        if (product := products.get(label.Tag())) is None:
            product = products[label.Tag()] = Product(name_at(label))
            if tool.IsAssembly_s(label):
                tool.GetComponents_s(label, components := occ.TDF_LabelSequence())
                product.components = _called(components, occurrence_at)
            else:
                product.shape = tool.GetShape_s(label)
        return product

    def occurrence_at(label: Any, otherwise: str) -> Occurrence:
        referred = occ.TDF_Label()
        is_reference = tool.GetReferredShape_s(label, referred)
        product = product_at(referred if is_reference else label)
        location = tool.GetLocation_s(label) if is_reference else occ.TopLoc_Location()
        given = name = name_at(label)
        is_invented = not is_reference or given.startswith("=>")
        if is_invented and (product.name in _SHAPE_TYPES or not product.name.strip()):
            name = otherwise
        elif is_placeholder(given) and product.name.strip():
            name = product.name
        former = given or product.name
        return Occurrence(name or otherwise, product, location, former if former != name else None)

    roots = occ.TDF_LabelSequence()
    occ.XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)
    return [occurrence_at(label, stem) for label in roots]


def _called(labels: Any, occurrence_at: Callable[[Any, str], Occurrence]) -> list[Occurrence]:
    """Number the components that have no name, counting only those."""
    occurrences, count = [], 0
    for label in labels:
        occurrences.append(occurrence_at(label, Index(f"[{count}]")))
        count += isinstance(occurrences[-1].name, Index)
    return occurrences


def name_at(label: Any) -> str:
    name, kind = occ.TDataStd_Name(), occ.TDataStd_Name.GetID_s()
    is_named = label.IsAttribute(kind) and label.FindAttribute(kind, name)
    return str(name.Get().ToExtString()) if is_named else ""


def is_placeholder(name: str) -> bool:
    return _PLACEHOLDER.fullmatch(name) is not None


def products_in(roots: list[Occurrence]) -> dict[Product, Occurrence]:
    """Give each product once, with its first occurrence."""
    found: dict[Product, Occurrence] = {}
    pending = roots[::-1]
    while pending:
        if (occurrence := pending.pop()).product not in found:
            found[occurrence.product] = occurrence
            pending += occurrence.product.components[::-1]
    return found


def without_faces(roots: list[Occurrence]) -> tuple[list[str], bool]:
    """Name the products that have no faces, and tell whether any shape is only curves."""
    empty, has_curves = [], False
    for product, first in products_in(roots).items():
        if product.components or (product.shape is not None and has_faces(product.shape)):
            continue
        has_curves |= product.shape is not None and any(True for _ in all_of("Edge", product.shape))
        if not isinstance(first.name, Index):
            empty.append(product.name.strip() or first.name)
    return empty, has_curves


def face_keys(shape: Shape) -> Iterator[Any]:
    """Give what tells each face, however the body that has it was placed or put together."""
    return (face.TShape() for face in all_of("Face", shape))


def bodies_in(shape: Shape, gather: Callable[[list[Shape]], list[Shape]]) -> list[Shape]:
    """Give the solids, and what `gather` makes of the shells and faces of each compound."""
    if shape.ShapeType() == occ.TopAbs_SOLID:
        return [shape] if has_faces(shape) else []
    if shape.ShapeType() not in (occ.TopAbs_COMPOUND, occ.TopAbs_COMPSOLID):
        return gather([shape]) if has_faces(shape) else []
    bodies, sheets = [], []
    for child in children_of(shape):
        if child.ShapeType() in (occ.TopAbs_SHELL, occ.TopAbs_FACE):
            sheets += [child] if has_faces(child) else []
        else:
            bodies += bodies_in(child, gather)
    return bodies + (gather(sheets) if sheets else [])


def closed_apart(sheets: list[Shape]) -> list[Shape]:
    """Take each closed shell for a body, and all the open sheets together for one more."""
    closed: list[Shape] = []
    rest: list[Shape] = []
    for sheet in sheets:
        is_closed = sheet.ShapeType() == occ.TopAbs_SHELL and occ.BRep_Tool.IsClosed_s(sheet)
        (closed if is_closed else rest).append(sheet)
    return closed + (rest if len(rest) < 2 else [compound_of(rest)])


@dataclass
class Builder:
    """Meshes each body once. `body_names` and `damaged` go by `face_keys`."""

    settings: Settings
    tell: Tell
    body_names: dict[Any, str] = field(default_factory=dict)
    damaged: set[Any] = field(default_factory=set)
    gather: Callable[[list[Shape]], list[Shape]] = closed_apart
    _meshed: dict[tuple[Any, Any], meshing.Meshed] = field(default_factory=dict)
    _nodes: dict[Product, Node | None] = field(default_factory=dict)
    _bodies: dict[Product, list[Shape]] = field(default_factory=dict)
    _total: int = 0

    def model(self, roots: list[Occurrence], provenance: Provenance) -> Model:
        for product in products_in(roots):
            if product.shape is not None and not product.shape.IsNull():
                self._bodies[product] = bodies_in(product.shape, self.gather)
        self._total = len({_key(body) for each in self._bodies.values() for body in each})
        rows = hierarchy.expand(self._placed(roots))
        for i, row in enumerate(rows):
            if isinstance(row.name, Index) and row.parent is not None:
                rows[i] = row._replace(name=rows[row.parent].name + row.name)
        return Model(rows, frozenset([self.settings.units]), provenance, knows_bodies=True)

    def _placed(self, occurrences: list[Occurrence]) -> list[Node]:
        """What has no faces in it or below it is left out."""
        nodes = []
        for name, product, location, former_name in occurrences:
            if product not in self._nodes:
                self._nodes[product] = self._node_of(product, name)
            if (node := self._nodes[product]) is not None:
                matrix = self._matrix(location) @ node.matrix
                metadata = node.metadata._replace(former_name=former_name)
                nodes.append(dataclasses.replace(node, name=name, matrix=matrix, metadata=metadata))
        return nodes

    def _node_of(self, product: Product, name: str) -> Node | None:
        bodies = self._bodies.get(product, [])
        nodes = [self._body(body, index) for index, body in enumerate(bodies)]
        if bare := [node.name for node in nodes if node.mesh is None]:
            # A sheet or a sliver beside other bodies is a loss. A whole part is too much to lose.
            if len(bare) == len(nodes):
                called = product.name if isinstance(name, Index) else name
                raise ContentError(f"no face of its part {called!r} could be meshed.")
            nodes = [node for node in nodes if node.mesh is not None]
        children = self._placed(product.components)
        losses: tuple[str, ...] = (UNMESHED,) if bare else ()
        if len(nodes) > 1 and self.settings.split_bodies:
            return Node(name, children=nodes + children, metadata=Metadata(losses=losses))
        if not nodes:
            return Node(name, children=children) if children else None
        losses += tuple(loss for node in nodes for loss in node.metadata.losses)
        doubts = (SEVERAL_BODIES,) if len(nodes) > 1 else ()
        metadata = Metadata(losses=tuple(dict.fromkeys(losses)), doubts=doubts)
        if len(nodes) == 1 and not children:
            return Node(name, nodes[0].mesh, nodes[0].matrix, metadata=metadata)
        return Node(name, _joined(nodes), children=children, metadata=metadata)

    def _body(self, body: Shape, index: int) -> Node:
        if (meshed := self._meshed.get(_key(body))) is None:
            self.tell(len(self._meshed), self._total)
            meshed = self._meshed[_key(body)] = self._mesh(body.Located(occ.TopLoc_Location()))
        losses: tuple[str, ...] = (UNMESHED,) if meshed.failed else ()
        if self.damaged and not self.damaged.isdisjoint(face_keys(body)):
            losses += (UNREAD,)
        name = self.body_names.get(next(face_keys(body)), "")
        name = Index(f"[{index}]") if is_placeholder(name) else name
        matrix = self._matrix(body.Location())
        return Node(name, meshed.surface, matrix, metadata=Metadata(losses=losses))

    def _mesh(self, body: Shape) -> meshing.Meshed:
        meshed = meshing.mesh(body, self.settings.deflection, in_parallel=self.settings.in_parallel)
        if (surface := meshed.surface) is None:
            return meshed
        per_unit = factor(self.settings.units, "mm")
        deflection = surface.exact_within and surface.exact_within / per_unit
        scaled = surface._replace(vertices=surface.vertices / per_unit, exact_within=deflection)
        return meshed._replace(surface=scaled)

    def _matrix(self, location: Any) -> Floats:
        matrix = matrix_of(location)
        matrix[:3, 3] /= factor(self.settings.units, "mm")
        return matrix


def _key(body: Shape) -> tuple[Any, Any]:
    return body.TShape(), body.Orientation()


def _joined(nodes: list[Node]) -> Surface | None:
    pieces, deflections = [], []
    for node in nodes:
        assert isinstance(node.mesh, Surface)
        faces = node.mesh.faces[:, :: 1 if np.linalg.det(node.matrix) > 0 else -1]
        pieces.append((node.mesh.vertices @ node.matrix[:3, :3].T + node.matrix[:3, 3], [faces]))
        deflections.append((node.mesh.exact_within, node.matrix))
    joined = Surface.joined(pieces)
    return joined and joined._replace(exact_within=placed_deflection(deflections))
