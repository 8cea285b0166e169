"""Which geometry stands for a product, and which products share it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from octcollide.io import limits
from octcollide.matrices import IDENTITY

if TYPE_CHECKING:
    from collections.abc import Iterator

    from octcollide.io.formats.ifc.document import Document, Entity
    from octcollide.io.formats.ifc.frames import Placer
    from octcollide.io.formats.ifc.structure import Structure
    from octcollide.matrices import Floats

# Representations by their identifier, best first. Any that is not named comes after these.
_RANKS = {"body": 0, "body-fallback": 1, "facetation": 1}
_NOT_BODIES = frozenset(
    {"annotation", "axis", "box", "clearance", "cog", "footprint", "lighting", "plan", "profile"}
)
_STANDARD = _NOT_BODIES | {*_RANKS, "reference", "surface"}
# Items that have no faces to give.
_DRAWINGS = (
    *("IfcCurve", "IfcPoint", "IfcGeometricCurveSet", "IfcBoundingBox", "IfcTextLiteral"),
    *("IfcAnnotationFillArea", "IfcEdge", "IfcVertex", "IfcLightSource", "IfcStyledItem"),
)


@dataclass(eq=False)
class Body:
    """Geometry to be meshed once. `product` is the first that has it."""

    product: Entity
    items: list[Entity]
    openings: list[tuple[Entity, list[Entity]]]  # each with the items that it takes away
    solids: list[Entity]  # the items that have faces, with mapped items resolved
    is_uncut: bool = False  # It has openings, which must not be cut.


def _leaves(items: list[Entity]) -> Iterator[Entity]:
    """Give the items, with what each mapped item stands for in its place."""
    pending = items[::-1]
    while pending:
        item = pending.pop()
        if item.is_a("IfcMappedItem"):
            pending += reversed(_mapped_items(item))
        else:
            yield item


def _is_stretched(items: list[Entity]) -> bool:
    """Tell whether any item is scaled more along one axis than along another."""
    for item in items:
        if item.is_a("IfcMappedItem"):
            scale = getattr(item.MappingTarget, "Scale", None) or 1.0
            others = (getattr(item.MappingTarget, name, None) for name in ("Scale2", "Scale3"))
            if not all(each is None or math.isclose(each, scale, rel_tol=1e-6) for each in others):
                return True
            if _is_stretched(_mapped_items(item)):
                return True
    return False


def _mapped_items(item: Entity) -> list[Entity]:
    return list(item.MappingSource.MappedRepresentation.Items or ())


class Finder:
    def __init__(self, document: Document, structure: Structure, placer: Placer) -> None:
        self._structure, self._placer = structure, placer
        self._shared: dict[tuple[object, ...], Body] = {}
        self._solid_count = 0
        self._drawings: dict[str, bool] = {}
        self._maps_with_faces: dict[int, bool] = {}
        self._for_plans = {
            context.id()
            for context in document.all_of("IfcGeometricRepresentationContext")
            if _is_for_plans(context)
        }
        self._openings: dict[int | None, list[tuple[Entity, list[Entity]]]] = {}
        for relation in document.all_of("IfcRelVoidsElement"):
            host, opening = relation.RelatingBuildingElement, relation.RelatedOpeningElement
            if host is not None and opening is not None:
                # A "Reference" shape says where an opening is that has been cut already.
                cut = opening, self._items_of(opening, but="reference")
                self._openings.setdefault(host.id(), []).append(cut)

    def body_of(self, product: Entity) -> tuple[Body, Floats | None] | None:
        """Give a product's body, if it has one, and any matrix that comes before its placement."""
        if not (items := self._items_of(product)):
            return None
        openings: list[tuple[Entity, list[Entity]]] = []
        number = product.id()
        while number is not None:  # An aggregate's openings cut its parts.
            openings += self._openings.get(number, ())
            number = self._structure.aggregate_of.get(number)
        if any(cutters for _, cutters in openings):
            body = self._body(product, self._unwrapped(items), openings)
            # To cut, IfcOpenShell replaces unequal scales by their mean, without a word.
            if _is_stretched([*items, *(item for _, cutters in openings for item in cutters)]):
                body.openings, body.is_uncut = [], True
            return body, None

        matrix = None
        while len(items) == 1 and items[0].is_a("IfcMappedItem"):
            if (motion := self._placer.motion_of(items[0])) is None:
                break
            matrix = motion if matrix is None else matrix @ motion
            items = self._with_faces(_mapped_items(items[0]))
        key = tuple(map(_identity, items))
        if key not in self._shared:
            self._shared[key] = self._body(product, items, [])
        return self._shared[key], matrix

    def has_other_solids(self, product: Entity) -> bool:
        """Tell whether a shape that IFC does not define, such as lagging, is beside its body."""
        shapes = product.Representation.Representations
        if len(shapes) < 2:
            return False
        identifiers = {
            (each.RepresentationIdentifier or "body").lower()
            for each in shapes
            if self._with_faces(each.Items or ())
        }
        return not identifiers.isdisjoint(_RANKS) and not identifiers <= _STANDARD

    def _unwrapped(self, items: list[Entity]) -> list[Entity]:
        """The iterator would pass over a lone mapped item that is not moved, as a mere copy."""
        while len(items) == 1 and items[0].is_a("IfcMappedItem"):
            motion = self._placer.motion_of(items[0])
            if motion is None or not np.allclose(motion, IDENTITY, rtol=0, atol=1e-9):
                break
            items = self._with_faces(_mapped_items(items[0]))
        return items

    def _body(
        self, product: Entity, items: list[Entity], openings: list[tuple[Entity, list[Entity]]]
    ) -> Body:
        solids = self._with_faces(list(_leaves(items)))
        self._solid_count += len(solids)
        limits.check_objects(self._solid_count)
        return Body(product, items, openings, solids)

    def _items_of(self, product: Entity, but: str = "") -> list[Entity]:
        by_rank: dict[tuple[bool, int], list[Entity]] = {}
        shape = product.Representation
        for each in (shape.Representations or ()) if shape else ():
            identifier = (each.RepresentationIdentifier or "body").lower()
            if identifier in _NOT_BODIES or identifier == but:
                continue
            if items := self._with_faces(each.Items or ()):
                context = each.ContextOfItems
                is_for_plans = context is not None and context.id() in self._for_plans
                by_rank.setdefault((is_for_plans, _RANKS.get(identifier, 2)), []).extend(items)
        return by_rank[min(by_rank)] if by_rank else []

    def _with_faces(self, items: list[Entity] | tuple[Entity, ...]) -> list[Entity]:
        return [item for item in items if self._has_faces(item)]

    def _has_faces(self, item: Entity) -> bool:
        if item.is_a("IfcMappedItem"):
            if (source := item.MappingSource.id()) not in self._maps_with_faces:
                self._maps_with_faces[source] = any(map(self._has_faces, _leaves([item])))
            return self._maps_with_faces[source]
        if (kind := item.is_a()) == "IfcGeometricSet":
            return any(element.is_a("IfcSurface") for element in item.Elements)
        if kind not in self._drawings:
            self._drawings[kind] = any(map(item.is_a, _DRAWINGS))
        return not self._drawings[kind]


def _identity(item: Entity) -> object:
    if item.is_a("IfcMappedItem") and item.MappingTarget is not None:
        return item.MappingSource.id(), item.MappingTarget.id()
    return item.id()


def _is_for_plans(context: Entity) -> bool:
    view = getattr(context, "TargetView", None) or ""
    is_drawing = any(word in view for word in ("PLAN", "SECTION", "ELEVATION", "SKETCH", "GRAPH"))
    return is_drawing or (context.ContextType or "").lower() in ("plan", "annotation")
