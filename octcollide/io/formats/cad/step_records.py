"""Comparing a STEP file's records with the shapes that were made of them.

OpenCASCADE leaves out whatever it cannot read, and reports success all the same.
"""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from octcollide.io.errors import ContentError
from octcollide.io.formats.cad import step_text
from octcollide.io.formats.cad.assembly import face_keys
from octcollide.io.formats.cad.kernel import Shape, has_faces, occ, outcomes_of

if TYPE_CHECKING:
    from collections.abc import Iterator

# Many exporters write $ for a name or a description, which changes no shape.
_HARMLESS = "not a quoted String"


class Records:
    """Raises `ContentError` for a body or a placement that is lost, and notes lesser faults."""

    def __init__(self, session: Any, text: str) -> None:
        self.body_names: dict[Any, str] = {}  # by the key of each body's first face
        self.damaged: set[Any] = set()  # the keys of the faces of bodies that lack others
        self.absent_products: list[str] = []  # components of which nothing at all was made
        self.stray_solids: list[str] = []
        self.doubtful: list[str] = []  # damaged records that bear on a shape
        self.unitless: list[str] = []  # shapes, which OpenCASCADE then takes for millimetres
        self.suspects: list[str] = []  # damaged records that could be why a product has no shape

        self._text, self._model = text, session.Model()
        self._process = session.TransferReader().TransientProcess()
        self._outcomes = outcomes_of(session)
        self._bodies = (
            occ.StepShape_SolidModel,
            occ.StepShape_ShellBasedSurfaceModel,
            occ.StepShape_FaceBasedSurfaceModel,
        )
        self._placements = (
            occ.StepRepr_ItemDefinedTransformation,
            occ.StepRepr_MappedItem,
            occ.StepRepr_RepresentationMap,
            occ.StepRepr_RepresentationRelationshipWithTransformation,
            occ.StepRepr_NextAssemblyUsageOccurrence,
            occ.StepShape_ContextDependentShapeRepresentation,
        )
        checks = {
            (*self._bodies, *_csg_records()): self._check_body,
            (occ.StepVisual_TessellatedSolid, occ.StepVisual_TessellatedShell): self._check_mesh,
            (occ.StepShape_ShapeRepresentation,): self._check_unit,
            (
                occ.StepRepr_ItemDefinedTransformation,
                occ.StepRepr_FunctionallyDefinedTransformation,
                occ.StepGeom_CartesianTransformationOperator,
            ): self._check_transformation,
            (occ.StepShape_Face,): self._check_face,
            (occ.StepRepr_NextAssemblyUsageOccurrence,): self._check_component,
        }
        by_type: dict[type, Any] = {}
        for number in range(1, self._model.NbEntities() + 1):
            record = self._model.Value(number)
            if self._model.IsErrorEntity(number) and self._is_harmful(number):
                self._trace(record)
            if (kind := type(record)) not in by_type:
                by_type[kind] = next(
                    (do for of, do in checks.items() if issubclass(kind, of)), None
                )
            if by_type[kind] is not None:
                by_type[kind](record)

    def _is_harmful(self, number: int) -> bool:
        check = self._model.Check(number, True)
        return any(_HARMLESS not in check.CFail(i + 1) for i in range(check.NbFails()))

    def _check_body(self, body: Any) -> None:
        if has_faces(shape := self._shape(body)):
            self.body_names[next(face_keys(shape))] = _text(body.Name())
            return
        users = [each for each in self._users(body) if _is_shape_representation(each)]
        if any(each in self._outcomes for each in (body, *users)):
            raise self._unreadable("a part's shape", body)
        if users and isinstance(body, occ.StepShape_ManifoldSolidBrep):
            owners = (owner for each in users for owner in self._users(each))
            if any(isinstance(o, occ.StepShape_ShapeDefinitionRepresentation) for o in owners):
                raise self._unreadable("the placement of a part", body)
            self.stray_solids.append(f"{self._label(body)} {_text(body.Name())}".strip())

    def _check_mesh(self, body: Any) -> None:
        """AP242 may give a body as triangles. If they are linked to an exact body, that counts."""
        is_solid = isinstance(body, occ.StepVisual_TessellatedSolid)
        if (body.GeometricLink() if is_solid else body.TopologicalLink()) is None:
            self._check_body(body)

    def _check_unit(self, representation: Any) -> None:
        if representation in self._outcomes and not _has_length_unit(representation):
            items = (representation.ItemsValue(i + 1) for i in range(representation.NbItems()))
            if any(item is not None and has_faces(self._shape(item)) for item in items):
                self.unitless.append(self._label(representation))

    def _check_face(self, face: Any) -> None:
        if not has_faces(self._shape(face)):
            for record in self._with_users(face):
                self._mark_if_body(record)

    def _check_component(self, usage: Any) -> None:
        definition = usage.RelatedProductDefinition()
        made = self._outcomes.get(usage)
        if definition is not None and (made is None or not made.HasResult()):
            formation = definition.Formation()
            product = formation and formation.OfProduct()
            name = product and (_text(product.Name()) or _text(product.Id()))
            self.absent_products.append(name or self._label(definition))

    def _check_transformation(self, record: Any) -> None:
        if not _is_rigid(record) and self._places_a_part(record):
            raise ContentError(
                f"a part's placement, at its record {self._label(record)}, is not a mere turn and "
                "move. Export it again, with scaled or mirrored copies as parts of their own."
            )

    def _trace(self, damaged: Any) -> None:
        """Find what a damaged record is a piece of. Colours and notes are a piece of nothing."""
        label = self._label(damaged)
        if isinstance(damaged, (*self._bodies, *_product_records())):
            self.suspects.append(label)
        for record in self._with_users(damaged):
            self._mark_if_body(record)
            if isinstance(record, self._placements) and self._places_a_part(record):
                raise self._unreadable("a part's placement", damaged)
            if _is_shape_representation(record):
                self.suspects.append(label)
                is_mesh = isinstance(damaged, occ.StepVisual_TessellatedItem)
                is_its_own = record is damaged or is_mesh or _is_unit(damaged)
                if is_its_own and record in self._outcomes and label not in self.doubtful:
                    self.doubtful.append(label)

    def _places_a_part(self, placement: Any) -> bool:
        """Annotations and saved views are placed by the same kinds of record."""
        return any(
            record in self._outcomes or isinstance(record, self._placements[-2:])
            for record in self._with_users(placement)
        )

    def _mark_if_body(self, record: Any) -> None:
        if isinstance(record, self._bodies) and has_faces(shape := self._shape(record)):
            self.damaged.update(face_keys(shape))

    def _with_users(self, record: Any) -> Iterator[Any]:
        """Give a record and all that is made of it, as far as a body or a representation."""
        last = (*self._bodies, occ.StepRepr_Representation, occ.StepBasic_ProductDefinition)
        seen, pending = {record}, [record]
        while pending:
            yield (record := pending.pop())
            if not isinstance(record, last):
                new = [user for user in dict.fromkeys(self._users(record)) if user not in seen]
                pending += new
                seen.update(new)

    @cached_property
    def _graph(self) -> tuple[dict[Any, int], dict[int, list[Any]]]:
        """Give each record's id, and each id's users. Only a file with a fault needs them.

        They come from the text, since the bindings' own look-ups of a record find nothing.
        """
        references = step_text.references(self._text)
        if len(references) != self._model.NbEntities():
            raise ContentError("some of its records cannot be parsed. Export it again.")
        ids, users = {}, defaultdict(list)
        for number, (own, used) in enumerate(references.items(), 1):
            ids[record := self._model.Value(number)] = own
            for each in used:
                users[each].append(record)
        return ids, users

    def _users(self, record: Any) -> list[Any]:
        ids, users = self._graph
        return users[ids[record]]

    def _shape(self, item: Any) -> Shape:
        return occ.STEPConstruct.FindShape_s(self._process, item)

    def _label(self, record: Any) -> str:
        return f"#{self._graph[0][record]}"

    def _unreadable(self, what: str, record: Any) -> ContentError:
        return ContentError(
            f"{what} cannot be read, at its record {self._label(record)}. Export it again."
        )


def _csg_records() -> tuple[type, ...]:
    """OpenCASCADE makes no shape of these, and a part may list one without a CSG_SOLID."""
    return (
        occ.StepShape_Block,
        occ.StepShape_BooleanResult,
        occ.StepShape_HalfSpaceSolid,
        occ.StepShape_RightAngularWedge,
        occ.StepShape_RightCircularCone,
        occ.StepShape_RightCircularCylinder,
        occ.StepShape_Sphere,
        occ.StepShape_Torus,
    )


def _product_records() -> tuple[type, ...]:
    return (
        occ.StepBasic_ProductDefinition,
        occ.StepRepr_ProductDefinitionShape,
        occ.StepRepr_ShapeRepresentationRelationship,
        occ.StepShape_ShapeDefinitionRepresentation,
    )


def _is_shape_representation(record: Any) -> bool:
    return isinstance(record, occ.StepShape_ShapeRepresentation)


def _is_rigid(transformation: Any) -> bool:
    """OpenCASCADE inverts a scale, takes a mirroring for a turn, and ignores any other kind."""
    if isinstance(transformation, occ.StepRepr_ItemDefinedTransformation):
        frames = transformation.TransformItem1(), transformation.TransformItem2()
        return all(isinstance(frame, occ.StepGeom_Axis2Placement3d) for frame in frames)
    if not isinstance(transformation, occ.StepGeom_CartesianTransformationOperator3d):
        return False
    if transformation.HasScale() and not math.isclose(transformation.Scale(), 1):
        return False
    given = transformation.Axis1(), transformation.Axis2(), transformation.Axis3()
    axes = np.eye(3)
    for row, axis in zip(axes, given, strict=True):
        for i in range(0 if axis is None else axis.NbDirectionRatios()):
            row[i] = axis.DirectionRatiosValue(i + 1)
    return bool(np.linalg.det(axes) >= 0)


def _has_length_unit(representation: Any) -> bool:
    context = representation.ContextOfItems()
    if hasattr(context, "GlobalUnitAssignedContext"):  # It is one of several kinds at once.
        context = context.GlobalUnitAssignedContext()
    if not isinstance(context, occ.StepRepr_GlobalUnitAssignedContext):
        return False
    units = (context.UnitsValue(i + 1) for i in range(context.NbUnits()))
    # Classes such as StepBasic_SiUnitAndLengthUnit have no common base that says so.
    return any(type(unit).__name__.endswith("LengthUnit") for unit in units)


def _is_unit(record: Any) -> bool:
    if isinstance(record, occ.StepBasic_UncertaintyMeasureWithUnit):
        return False
    kinds = occ.StepBasic_NamedUnit, occ.StepBasic_MeasureWithUnit
    return isinstance(record, (*kinds, occ.StepRepr_RepresentationContext))


def _text(string: Any) -> str:
    try:
        return "" if string is None else str(string.ToCString()).strip()
    except UnicodeDecodeError:
        return ""
