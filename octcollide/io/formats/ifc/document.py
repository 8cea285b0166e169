"""Parsing an IFC file. IfcOpenShell skips what it cannot parse, so its log is read too."""

from __future__ import annotations

import math
import re
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from octcollide._base.wording import counted
from octcollide.io.errors import ContentError
from octcollide.io.text import decode

if TYPE_CHECKING:
    from octcollide.io.file import File

Entity: TypeAlias = Any  # an ifcopenshell.entity_instance

_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|/\*.*?\*/", re.DOTALL)
# The escapes of ISO 10303-21, and then what exporters write without the escape that it needs.
_ESCAPED_OR_NOT = re.compile(
    r"\\(?:\\|S\\.|P[A-I]\\|X\\[0-9A-Fa-f]{2}|X[24]\\[0-9A-Fa-f\s]*\\X0\\)|(\\|[^\0-\x7f])"
)
_VECTOR = r"IFC(?:CARTESIANPOINT|DIRECTION)\s*\(\s*\("
# IfcOpenShell puts a point of whole numbers at the origin. One real among them is enough.
_FIRST_WHOLE = re.compile(_VECTOR + r"\s*[-+]?\d+(?=\s*[,)])", re.IGNORECASE)
# It skips a coordinate that is missing, and takes the first three of those with decimal commas.
_BAD_VECTOR = re.compile(_VECTOR + r"(?:[^()$]*\$|(?:[^,()]*,){3})[^;]*", re.IGNORECASE)
_SCHEMA = re.compile(r"(FILE_SCHEMA\s*\(\s*\(\s*')([^']*)", re.IGNORECASE)
# IfcOpenShell has the last edition of each schema, and knows it by no other name.
_LAST_EDITIONS = {
    "IFC2X3_TC1": "IFC2X3",
    **dict.fromkeys(["IFC4_ADD1", "IFC4_ADD2", "IFC4_ADD2_TC1"], "IFC4"),
    **dict.fromkeys(["IFC4X3", "IFC4X3_TC1", "IFC4X3_ADD1"], "IFC4X3_ADD2"),
}
# A fault in one of these would change a shape, its place or its size.
_GEOMETRY = (
    *("IfcGeometricRepresentationItem", "IfcTopologicalRepresentationItem", "IfcMappedItem"),
    *("IfcShapeRepresentation", "IfcProductDefinitionShape", "IfcRepresentationMap"),
    *("IfcProfileDef", "IfcObjectPlacement", "IfcProduct", "IfcRelVoidsElement"),
    "IfcUnitAssignment",
)
# The code of the mere warning with which IfcOpenShell puts a placement at the origin.
NO_LOCATION = "GEO234"
_DANGLING = re.compile(r"reference #(\d+) used by instance #(\d+)")
_MISCOUNTED = re.compile(r"Expected (\d+) attribute values, found (\d+) for instance #(\d+)")


@dataclass
class Document:
    model: Any  # an ifcopenshell.file
    log: Any  # which the model writes to for as long as it lives
    label: str
    metres: float = 1.0  # in the file's unit of length
    warnings: list[str] = field(default_factory=list)

    def all_of(self, kind: str) -> list[Entity]:
        """List the entities of a class, in the file's order. Its schema may lack the class."""
        try:
            return sorted(self.model.by_type(kind), key=lambda entity: entity.id())
        except RuntimeError:
            return []


def parse(file: File) -> Document:
    import ifcopenshell

    text = decode(file.data)
    count = _count_entities(text)
    log = ifcopenshell.logger()
    log.output_format(log.FMT_INMEMORY)
    log.verbosity(log.LOG_WARNING)
    with tempfile.TemporaryDirectory() as folder:  # Only a path can be parsed with our own log.
        path = Path(folder, "model.ifc")
        path.write_bytes(_standard(text))
        del text
        try:
            model = ifcopenshell.open(path, logger=log)
        except ifcopenshell.SchemaError as error:
            schema = str(error).rpartition(" ")[2]
            raise ContentError(
                f"its schema is {schema!r}. Export it as IFC 2x3, 4 or 4.3."
            ) from None
        except ifcopenshell.Error as error:
            raise _damaged(next((each.message for each in log.log_messages()), error)) from None
    document = Document(model, log, file.label)
    _judge_faults(document, [each.message for each in log.log_messages()], count)
    _read_unit(document)
    _judge_angles(document)
    return document


def _damaged(cause: object) -> ContentError:
    return ContentError(f"it is not valid IFC ({str(cause)[:200]}). Export it again.")


def _count_entities(text: str) -> int:
    code = _STRINGS_AND_COMMENTS.sub("", text)
    if not code.lstrip().startswith("ISO-10303-21"):
        raise ContentError("it does not begin with ISO-10303-21, as IFC does.")
    if "END-ISO-10303-21" not in code:
        if "END-ISO-10303-21" in text:
            raise _damaged("a string or a comment is not closed")
        raise ContentError("it is cut short: END-ISO-10303-21 is missing. Copy or export it again.")
    if found := _BAD_VECTOR.search(code):
        raise _damaged(f"{found[0][:100]} must have two or three numbers")
    return code.count("=")


def _standard(text: str) -> bytes:
    """IfcOpenShell would drop the letters beyond ASCII, and refuse a lone backslash."""

    def escaped(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        return "\\\\" if match[1] == "\\" else f"\\X4\\{ord(match[1]):08X}\\X0\\"

    text = _SCHEMA.sub(lambda m: m[1] + _LAST_EDITIONS.get(m[2].upper(), m[2]), text, count=1)
    if "\\" in text or not text.isascii():
        text = _ESCAPED_OR_NOT.sub(escaped, text)
    return _FIRST_WHOLE.sub(r"\g<0>.", text).encode()


def _judge_faults(document: Document, faults: list[str], count: int) -> None:
    """Refuse a file in which an entity was lost or a shape misread, and warn of lesser faults."""

    def is_geometry(number: str) -> bool:
        return any(map(document.model.by_id(int(number)).is_a, _GEOMETRY))

    if (parsed := len(document.model.entity_names())) != count:
        raise _damaged(faults[0] if faults else f"{parsed:,} of its {count:,} entities were read")
    for fault in faults:
        if "IfcSIPrefix" in fault:  # The unit would be read without it.
            raise _damaged(fault)
        if (found := _DANGLING.search(fault)) and is_geometry(found[2]):
            raise ContentError(f"it refers to #{found[1]}, which is not in it. Export it again.")
        found = _MISCOUNTED.search(fault)
        if found and int(found[2]) > int(found[1]) and is_geometry(found[3]):
            raise _damaged(fault)
    if faults:
        document.warnings.append(
            f"{document.label} breaks the rules of IFC in {counted(len(faults), 'place')}, which "
            f"may have been misread. The first: {faults[0][:200]}."
        )


def _read_unit(document: Document) -> None:
    projects = document.all_of("IfcProject")
    if len(projects) != 1:
        raise ContentError(f"it holds {len(projects)} projects, where IFC has one in each file.")
    # With a library beside the project, IfcOpenShell would find no unit and take metres.
    for library in document.all_of("IfcProjectLibrary"):
        document.model.remove(library)
    assigned = projects[0].UnitsInContext
    units = assigned.Units if assigned else ()
    lengths = {metres_in(unit) for unit in units if getattr(unit, "UnitType", "") == "LENGTHUNIT"}
    if len(lengths) > 1:
        raise _damaged("it states several units of length")
    if lengths:
        document.metres = lengths.pop()
    else:
        document.warnings.append(
            f"{document.label} states no unit of length, so metres were taken."
        )


def _judge_angles(document: Document) -> None:
    """Without a unit, angles are radians. Those past a full turn were meant as degrees."""
    assigned = document.all_of("IfcProject")[0].UnitsInContext
    if any(
        getattr(unit, "UnitType", "") == "PLANEANGLEUNIT" and unit.is_a("IfcConversionBasedUnit")
        for unit in (assigned.Units if assigned else ())
    ):
        return
    for solid in document.all_of("IfcRevolvedAreaSolid"):
        if isinstance(solid.Angle, float) and abs(solid.Angle) > 7:  # 2 pi, however it is rounded
            document.warnings.append(
                f"{document.label} has angles in radians, yet #{solid.id()} turns by "
                f"{solid.Angle:g}. If degrees were meant, its curved shapes are wrong."
            )
            return


def number_in(text: str) -> int | None:
    """Give the number of an entity as the log shows it."""
    found = re.match(r"#(\d+)=", text)
    return int(found[1]) if found else None


def metres_in(unit: Entity) -> float:
    from ifcopenshell.util.unit import get_prefix_multiplier

    metres, seen = 1.0, set()
    while unit.is_a("IfcConversionBasedUnit") and unit.id() not in seen:
        seen.add(unit.id())
        metres *= unit.ConversionFactor.ValueComponent.wrappedValue
        unit = unit.ConversionFactor.UnitComponent
    if not unit.is_a("IfcSIUnit") or unit.Name != "METRE" or not 0 < metres < math.inf:
        raise _damaged("its unit of length is no multiple of the metre")
    return float(metres * get_prefix_multiplier(unit.Prefix))
