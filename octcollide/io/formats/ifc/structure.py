"""What the products of an IFC file are, and what each belongs to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.io import limits
from octcollide.io.errors import ContentError
from octcollide.scene.metadata import Metadata

if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator

    from octcollide.io.formats.ifc.document import Document, Entity

# What is not matter, by its nearest class here. A site's body is its terrain, so it is loaded.
_LEFT_OUT = {
    "IfcSite": "",
    "IfcSpatialStructureElement": "space",
    "IfcSpatialElement": "space",
    "IfcFeatureElementSubtraction": "opening",
    "IfcVirtualElement": "virtual element",
    "IfcPort": "port",
    "IfcAnnotation": "annotation",
    "IfcGrid": "annotation",
    "IfcPositioningElement": "annotation",
    "IfcLinearElement": "annotation",
    "IfcStructuralItem": "analytical element",
    "IfcStructuralActivity": "analytical element",
}
_SPATIAL = frozenset({"IfcSpatialStructureElement", "IfcSpatialElement"})
_ROOMS = frozenset({"IfcSpace", "IfcSpatialZone"})


class Structure:
    """Products are known by their numbers in the file."""

    def __init__(self, document: Document, file_name: str | None) -> None:
        products = document.all_of("IfcProduct")
        limits.check_objects(len(products))
        self.products: dict[int, Entity] = {product.id(): product for product in products}
        self.parent_of: dict[int, int | None] = {}  # in the scene; `with_ancestors` fills it
        self._file_name = file_name
        self._classes: dict[str, tuple[str, ...]] = {}

        def related(kind: str, one: str, many: str) -> Iterator[tuple[int, Entity]]:
            for relation in document.all_of(kind):
                if (relating := getattr(relation, one)) is not None:
                    yield from ((each.id(), relating) for each in getattr(relation, many) or ())

        def wholes(kind: str, one: str, many: str) -> dict[int, int]:
            pairs = ((part, whole.id()) for part, whole in related(kind, one, many))
            return {part: whole for part, whole in pairs if whole in self.products}

        self.aggregate_of = wholes("IfcRelAggregates", "RelatingObject", "RelatedObjects")
        self._above = (
            wholes("IfcRelNests", "RelatingObject", "RelatedObjects")
            | wholes("IfcRelContainedInSpatialStructure", "RelatingStructure", "RelatedElements")
            | self.aggregate_of
        )
        self._wholes = set(self.aggregate_of.values())
        self._refuse_cycles()
        self._type_of = dict(related("IfcRelDefinesByType", "RelatingType", "RelatedObjects"))
        self._systems_of: dict[int, list[str]] = {}
        for number, group in related("IfcRelAssignsToGroup", "RelatingGroup", "RelatedObjects"):
            if group.is_a("IfcSystem") and not group.is_a("IfcZone"):
                self._systems_of.setdefault(number, []).append(self.name_of(group))
        self._inherited: dict[int | None, dict[str, str | tuple[str, ...]]] = {None: {}}

    def _refuse_cycles(self) -> None:
        first_seen_from: dict[int, int] = {}
        for start in self._above:
            number = start
            while number in self._above and number not in first_seen_from:
                first_seen_from[number] = start
                number = self._above[number]
                if first_seen_from.get(number) == start:
                    name = self.name_of(self.products[number])
                    raise ContentError(f"its elements form a cycle: {name!r} contains itself.")

    def classes_of(self, product: Entity) -> tuple[str, ...]:
        """Give its class, and then the supertypes up to IfcProduct."""
        if (name := product.is_a()) not in self._classes:
            names, declaration = [name], product.declaration
            while names[-1] != "IfcProduct":
                declaration = declaration.supertype()
                names.append(declaration.name())
            self._classes[name] = tuple(names)
        return self._classes[name]

    def kind_left_out(self, product: Entity) -> str:
        """Give what to call a product that is never loaded, or else ""."""
        return next((_LEFT_OUT[name] for name in self.classes_of(product) if name in _LEFT_OUT), "")

    def has_parts(self, number: int) -> bool:
        return number in self._wholes

    @staticmethod
    def name_of(entity: Entity) -> str:
        name = entity.Name
        return name if isinstance(name, str) and name.strip() else str(entity.is_a())

    def with_ancestors(self, numbers: Iterable[int], having_shapes: Container[int]) -> list[int]:
        """Add the aggregates and storeys of some products, each before what it holds."""
        for number in numbers:
            lineage = []
            above: int | None = number
            while above is not None and above not in self.parent_of:
                lineage.append((above, parent := self._parent(above, having_shapes)))
                above = parent
            self.parent_of.update(reversed(lineage))
        return list(self.parent_of)

    def _parent(self, number: int, having_shapes: Container[int]) -> int | None:
        """Rooms are passed over. So is terrain, or to ignore it would be to ignore all on it."""
        if not _SPATIAL.isdisjoint(self.classes_of(self.products[number])):
            return None
        above = self._above.get(number)
        while above is not None:
            classes = self.classes_of(self.products[above])
            is_terrain = "IfcSite" in classes and above in having_shapes
            if _ROOMS.isdisjoint(classes) and not is_terrain:
                break
            above = self._above.get(above)
        return above

    def metadata_of(self, product: Entity) -> Metadata:
        """Ask in the order of `with_ancestors`, since a part has its whole's storey and systems."""
        number = product.id()
        inherited = self._inherited[self.parent_of[number]]
        if product.is_a("IfcBuildingStorey"):
            inherited = {"storey": self.name_of(product)}
        if systems := self._systems_of.get(number):
            known = (*systems, *inherited.get("system", ()))
            inherited = inherited | {"system": tuple(dict.fromkeys(known))}
        self._inherited[number] = inherited

        tags: dict[str, str | tuple[str, ...]] = {"class": self.classes_of(product), **inherited}
        kind = (number in self._type_of and self._type_of[number].Name) or product.ObjectType
        if kind and isinstance(kind, str):
            tags["type"] = kind
        if self._file_name is not None:
            tags["file"] = self._file_name
        guid = product.GlobalId
        return Metadata(guid if guid and isinstance(guid, str) else None, tags)
