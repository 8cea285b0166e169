"""Refusing geometry that contains itself or multiplies past the limit, before it is meshed.

IfcOpenShell follows references by recursion, and would crash on a cycle or a very long chain.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from octcollide.io import limits
from octcollide.io.errors import ContentError

if TYPE_CHECKING:
    from octcollide.io.formats.ifc.document import Document

# The classes through which geometry can lead back to itself.
_NESTING = (
    *("IfcObjectPlacement", "IfcShapeRepresentation", "IfcRepresentationMap", "IfcMappedItem"),
    *("IfcBooleanResult", "IfcCsgSolid", "IfcHalfSpaceSolid", "IfcGeometricSet"),
    *("IfcCompositeCurve", "IfcCompositeCurveSegment", "IfcCurveSegment", "IfcTrimmedCurve"),
    *("IfcOffsetCurve", "IfcOffsetCurve2D", "IfcOffsetCurve3D", "IfcSurfaceCurve", "IfcPcurve"),
    *("IfcDerivedProfileDef", "IfcCompositeProfileDef", "IfcSubedge"),
    *("IfcRectangularTrimmedSurface", "IfcCurveBoundedSurface"),
)
# Real files chain a few hundred cuts at most. A thread's stack may be as small as 512 kB.
_MAX_DEPTH = 1000


def check(document: Document) -> None:
    entities = {entity.id(): entity for kind in _NESTING for entity in document.all_of(kind)}
    inside = {
        number: [each for each in _references(tuple(entity)) if each in entities]
        for number, entity in entities.items()
    }
    sizes: dict[int, tuple[int, int]] = {}  # the number of leaves, and the depth
    entered: set[int] = set()
    pending = [(number, False) for number in entities]
    while pending:
        number, is_leaving = pending.pop()
        if is_leaving:
            below = [sizes[each] for each in inside[number]] or [(1, 0)]
            sizes[number] = sum(size[0] for size in below), 1 + max(size[1] for size in below)
            limits.check_objects(sizes[number][0])
            if sizes[number][1] > _MAX_DEPTH:
                raise ContentError(f"#{number} is nested deeper than the limit of {_MAX_DEPTH:,}.")
        elif number not in sizes:
            if number in entered:
                raise ContentError(f"its geometry forms a cycle: #{number} depends on itself.")
            entered.add(number)
            pending += [(number, True), *((each, False) for each in inside[number])]


def _references(values: tuple[object, ...]) -> list[int]:
    numbers = []
    for value in values:
        if isinstance(value, tuple):
            numbers += _references(value)
        elif identify := getattr(value, "id", None):
            numbers.append(identify())
    return numbers
